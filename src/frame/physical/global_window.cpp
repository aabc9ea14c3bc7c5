#include "frame/physical/global_window.hpp"

#include <set>

#include "faro/exec/gather.hpp"
#include "frame/physical/stored_blocks.hpp"
#include "frame/window/window_evaluator.hpp"
#include "shuffle/exchange.hpp"

// Each rank keeps its own rows. All learn each block's summary and totals, and from those each can tell which of its
// blocks the others' frames start or end in. Only those are sent, however wide the frames are.

namespace faro::detail {
namespace {

class GlobalWindow {
 public:
  GlobalWindow(std::shared_ptr<const WindowSpec> spec, Dictionaries dictionaries)
      : spec_(std::move(spec)), dictionaries_(std::move(dictionaries)) {}

  /// Collective.
  void prepare(Node& node) {
    std::vector<BlockSummary> summaries;
    BlockTotals totals(spec_->accumulators());
    storeOwnBlocks(node, summaries, totals);
    shareSummaries(node.runtime().comm(), summaries, totals);
    if (!spec_->frames.empty())
      borrowed_ =
          Exchange::run(node.runtime(), [&](Exchange& exchange) { lendBlocks(node.runtime().comm(), exchange); });
  }

  void compute(const Task& task) const {
    const std::size_t first = rankStarts_[task.comm().rank()];
    const std::size_t index = task.partition - task.node.owned().first;
    evaluateWindow(*spec_, sorted_.value(), first + partitionStarts_[index], first + partitionStarts_[index + 1],
                   totals_, [&](const Chunk& chunk) {
                     passChunk(task.out, chunk);
                     task.comm().poll(Clock::now());
                   });
  }

 private:
  void storeOwnBlocks(Node& node, std::vector<BlockSummary>& summaries, BlockTotals& totals) {
    BlockMarker marker(*spec_);
    marker.continuePartition();
    partitionStarts_ = {0};
    own_ = Store::filledBy(node.runtime().storage(), [&](Store& store) {
      for (auto [partition, end] = node.owned(); partition < end; ++partition) {
        const auto source = [&](ChunkSink sink) {
          scanChunks(node.input(), {.first = partition, .end = partition + 1}, node.step(), sink);
        };
        cutIntoBlocks(node.runtime(), *spec_, marker, source, [&](const Chunk& block, const BlockSummary& summary) {
          addTotals(*spec_, block, totals);
          ChunkEncoder(block, dictionaries_).putInto(store, summaries.size());
          summaries.push_back(summary);
        });
        partitionStarts_.push_back(summaries.size());
      }
    });
  }

  void shareSummaries(Comm& comm, const std::vector<BlockSummary>& mine, const BlockTotals& totals) {
    std::vector<BlockSummary> all;
    rankStarts_ = {0};
    comm.allGather({reinterpret_cast<const char*>(mine.data()), std::span(mine).size_bytes()},
                   [&](int /*rank*/, std::string_view theirs) {
                     for (; !theirs.empty(); theirs.remove_prefix(sizeof(BlockSummary)))
                       all.push_back(loadRaw<BlockSummary>(theirs.data()));
                     rankStarts_.push_back(all.size());
                   });
    const auto load = [this, first = rankStarts_[comm.rank()], end = rankStarts_[comm.rank() + 1],
                       own = BlockLoader(dictionaries_),
                       others = BlockLoader(dictionaries_)](std::size_t block) mutable {
      return block >= first && block < end ? own.load(*own_, block - first) : others.load(*borrowed_, block);
    };
    sorted_.emplace(std::move(all), load);
    totals_.assign(totals.size(), {});
    gatherEach(comm, totals, [&](const BlockTotals& theirs) {
      for (std::size_t i = 0; i < theirs.size(); ++i) totals_[i].append_range(theirs[i]);
    });
  }

  /// Those of the blocks [first, end) that a rank needs.
  std::set<std::size_t> blocksFor(int rank, std::size_t first, std::size_t end) const {
    std::set<std::size_t> blocks;
    if (rankStarts_[rank] == rankStarts_[rank + 1]) return blocks;
    for (const FrameCalls& calls : spec_->frames) {
      for (const FrameEdge& edge : calls.edges) {
        if (edge.kind == FrameEdge::Kind::partition && !calls.readsEnds) continue;
        const auto [least, most] =
            EdgeFinder(*spec_, sorted_.value(), edge).reach(rankStarts_[rank], rankStarts_[rank + 1] - 1);
        for (std::size_t block = std::max(least, first); block < std::min(most + 1, end); ++block) blocks.insert(block);
      }
    }
    return blocks;
  }

  void lendBlocks(Comm& comm, Exchange& exchange) const {
    const std::size_t first = rankStarts_[comm.rank()];
    for (int rank = 0; rank < comm.size(); ++rank) {
      if (rank == comm.rank()) continue;
      for (const std::size_t block : blocksFor(rank, first, rankStarts_[comm.rank() + 1])) {
        RunReader reader({.store = own_.get(), .first = block - first, .end = block - first + 1});
        exchange.send(rank, block, reader.next().value());
      }
    }
  }

  std::shared_ptr<const WindowSpec> spec_;
  Dictionaries dictionaries_;
  StorePtr own_;
  StorePtr borrowed_;
  Positions partitionStarts_;  // among this rank's blocks
  Positions rankStarts_;       // among all
  std::optional<SortedRows> sorted_;
  BlockTotals totals_;
};

}  // namespace

NodePtr globalWindow(const Step& step, const Stream& sorted, const std::shared_ptr<const WindowSpec>& spec,
                     std::string arguments) {
  const auto window = std::make_shared<GlobalWindow>(spec, sorted.layout.dictionaries());
  const auto prepare = [window](Node& node) {
    window->prepare(node);
    return Store::filledBy(node.runtime().storage(), [](Store& /*store*/) {});
  };
  const NodePtr prepared = derive({.step = step,
                                   .type = &kChunkType,
                                   .inputs = {sorted.node},
                                   .role = Role::survey,
                                   .arguments = "shares the totals and the edges of each rank's rows",
                                   .fill = prepare});
  return chunkStep(step, prepared, std::move(arguments), [window](const Task& task) { window->compute(task); });
}

}  // namespace faro::detail
