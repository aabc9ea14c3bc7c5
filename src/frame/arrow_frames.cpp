#include <ranges>

#include "faro/exec/gather.hpp"
#include "faro/frame/data_frame.hpp"
#include "frame/arrow/batches.hpp"
#include "frame/stored_rows.hpp"

// Frames from and to Arrow's C stream interface.

namespace faro {

using namespace detail;

namespace {

/// This rank's record batches.
class ArrowTable final : public Table, public std::enable_shared_from_this<ArrowTable> {
 public:
  /// Collective.
  ArrowTable(std::shared_ptr<Runtime> runtime, const Step& step, ArrowArrayStream* given)
      : runtime_(std::move(runtime)), step_(step) {
    Released<ArrowArrayStream> stream;
    if (given != nullptr) std::swap<ArrowArrayStream>(stream, *given);
    runtime_->act(step, {}, [&] {
      if (stream.release == nullptr) fail("the stream is null, or has been released");
      readAll(stream);
      compareWithOtherRanks();
    });
  }

  std::vector<std::string> names() const {
    return columns_ | std::views::transform(&ArrowColumn::name) | std::ranges::to<std::vector>();
  }
  std::uint64_t digest() const { return digest_; }

  Slots slotsOf(const Positions& columns) override {
    Slots slots;
    for (const std::size_t column : columns) slots.push_back(columns_[column].slot());
    return slots;
  }

  NodePtr scan(const ScanRequest& request) override {
    const auto compute = [table = shared_from_this(), wanted = request.wanted](const Task& task) {
      table->read(wanted, [&](const Chunk& chunk) {
        passChunk(task.out, chunk);
        task.comm().poll(Clock::now());
      });
    };
    return std::make_shared<Node>(
        runtime_,
        Recipe{.step = step_, .type = &kChunkType, .partitions = runtime_->comm().size(), .compute = compute});
  }

  Estimate estimate() const override { return Estimate::ofRows(rows_, Estimate::kUnbounded); }

 private:
  void readAll(ArrowArrayStream& stream) {
    const auto check = [&](int code) {
      const char* const message = code != 0 ? stream.get_last_error(&stream) : nullptr;
      if (code != 0)
        fail("the stream failed: {}", message != nullptr ? message : std::generic_category().message(code));
    };
    check(stream.get_schema(&stream, &schema_));
    columns_ = columnsIn(schema_);
    do {
      check(stream.get_next(&stream, &batches_.emplace_back()));
    } while (batches_.back().release != nullptr);
    batches_.pop_back();
  }

  void compareWithOtherRanks() {
    std::vector<std::tuple<std::string, std::string, std::string>> fields;
    fields.reserve(columns_.size());
    for (const ArrowColumn& column : columns_)
      fields.emplace_back(column.name, column.form.format, column.form.listFormat);
    std::uint64_t rows = 0;
    for (const ArrowArray& batch : batches_) rows += batch.length;
    const std::vector<ArrowForm> forms =
        columns_ | std::views::transform(&ArrowColumn::form) | std::ranges::to<std::vector>();
    int rank = 0;
    gatherEach(runtime_->comm(), std::tuple(fields, forms, rows, runtime_->keepsCheckpoints() ? digestOfRows() : 0),
               [&](const auto& theirs) {
                 const auto& [theirFields, theirForms, theirRows, theirDigest] = theirs;
                 if (theirFields != fields) fail("the ranks' streams differ in their columns or types");
                 for (std::size_t i = 0; i < columns_.size(); ++i) {
                   const bool isRequired = columns_[i].form.isRequired && theirForms[i].isRequired;
                   if (rank == 0) columns_[i].form = theirForms[i];
                   columns_[i].form.isRequired = isRequired;
                 }
                 rows_ += theirRows;
                 digest_ = hashOf(std::pair(digest_, theirDigest));
                 ++rank;
               });
  }

  std::uint64_t digestOfRows() const {
    Positions readable = firstPositions(columns_.size());
    std::erase_if(readable, [&](std::size_t column) { return !columns_[column].type; });
    std::uint64_t digest = 0;
    read(ColumnScan(readable), [&](const Chunk& chunk) {
      Bytes bytes;
      digest = checksum(ChunkEncoder(chunk, {}).appendTo(bytes).bytes, digest);
    });
    return digest;
  }

  void read(ColumnScan wanted, ChunkSink sink) const {
    for (const ArrowArray& batch : batches_) readBatch(schema_, batch, columns_, wanted, sink);
  }

  std::shared_ptr<Runtime> runtime_;
  Step step_;
  Released<ArrowSchema> schema_;
  std::vector<ArrowColumn> columns_;
  std::vector<Released<ArrowArray>> batches_;
  std::uint64_t rows_ = 0;  // of all ranks
  std::uint64_t digest_ = 0;
};

}  // namespace

DataFrame Context::fromArrow(ArrowArrayStream* stream, Site site) const {
  const Step step{"fromArrow", site};
  const auto table = std::make_shared<ArrowTable>(runtime_, step, stream);
  const Lineage lineage{.inputs = table->digest()};
  runtime_->intake().lineage = runtime_->intake().lineage.followedBy(lineage);
  return DataFrame(Frame::of(runtime_, step, table, table->names(), lineage));
}

void DataFrame::toArrow(ArrowArrayStream* stream, Site site) const {
  const Step step{"toArrow", site};
  const StoredRows rows = StoredRows::local(frame(), step);
  frame().runtime->act(step, {}, [&] {
    if (stream == nullptr) fail("the stream is null");
  });
  *stream = rows.stream();
}

}  // namespace faro
