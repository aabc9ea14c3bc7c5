#include "report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>

#include "faro/core/config.hpp"
#include "faro/core/memory_pool.hpp"
#include "faro/partition/ownership.hpp"
#include "report/wording.hpp"

namespace faro::detail {
namespace {

/// Less than this is not worth a user's attention, unless it took long.
constexpr std::uint64_t kLeastRecords = 1000;
constexpr double kLeastSeconds = 0.5;
constexpr double kLeastSkew = 1.5;
constexpr double kLeastIdleShare = 0.15;

class Adviser {
 public:
  explicit Adviser(const JobFigures& job) : job_(job) {}

  std::vector<Advice> run() {
    std::vector<const StageFigures*> stages;
    stages.reserve(job_.stages.size());
    for (const StageFigures& stage : job_.stages) stages.push_back(&stage);
    std::ranges::stable_sort(stages, std::greater(), [&](const StageFigures* stage) { return secondsAfter(*stage); });
    checkSpilling();
    for (const StageFigures* stage : stages) {
      const bool setsLayout =
          stage->kind == StageKind::source || stage->kind == StageKind::shuffle || stage->kind == StageKind::handover;
      if (!setsLayout || isCutShort(*stage) ||
          (stage->sizes.total < kLeastRecords * stage->runs &&
           secondsAfter(*stage) < kLeastSeconds * static_cast<double>(stage->runs)))
        continue;
      checkSkew(*stage);
      checkCount(*stage);
      checkRepeats(*stage);
    }
    return advice_;
  }

 private:
  /// Then its sizes say more of the failure than of the data.
  bool isCutShort(const StageFigures& stage) const {
    const auto stopsIt = [&](const StageFigures& reader) {
      return reader.failed && reader.parents.contains(stage.key);
    };
    return job_.isPartial || stage.failed ||
           (stage.kind == StageKind::source && std::ranges::any_of(job_.stages, stopsIt));
  }

  /// The time of the stages that read this one's partitions.
  double secondsAfter(const StageFigures& stage) const {
    double seconds = 0;
    for (const StageFigures& reader : job_.stages) {
      // Handing partitions on, as to a single output file, is no work that more ranks could share.
      if (reader.parents.contains(stage.key) && reader.kind != StageKind::broadcast) seconds += reader.seconds;
    }
    return seconds;
  }

  void add(const char* topic, const StageFigures& stage, std::string finding, std::string remedy) {
    const Call& call = stage.calls.back();
    const auto isSame = [&](const Advice& other) {
      return other.topic == topic && other.call.line == call.line && other.call.name == call.name &&
             other.call.file == call.file;
    };
    if (std::ranges::any_of(advice_, isSame)) return;
    advice_.push_back(
        {.topic = topic, .stage = &stage, .call = call, .finding = std::move(finding), .remedy = std::move(remedy)});
  }

  void checkSkew(const StageFigures& stage) {
    // Many small partitions even out on their ranks, unless one is a good part of a rank's share.
    const auto largest = static_cast<double>(stage.sizes.largest);
    const double share = largest / static_cast<double>(stage.sizes.total);
    if (stage.skew() < kLeastSkew || share * job_.ranks < 0.25) return;
    const char* remedy = "Call repartition(n) after it. One compressed file is always one partition.";
    if (stage.kind == StageKind::shuffle) {
      remedy = stage.partitioner == "custom"
                   ? "Make the partitioner spread the keys more evenly."
                   : "One key may be very common: countByKey() shows which. Join with faro::broadcast(small), use "
                     "reduceByKey in place of groupByKey, or filter that key out.";
    }
    add("skew", stage,
        fmt::format("Partition {} of {}, on rank {}, holds {:.0f}% of the records: {:.1f} times the mean.",
                    stage.sizes.largestPartition, stage.partitions,
                    ownerOf(stage.sizes.largestPartition, stage.partitions, job_.ranks), 100 * share, stage.skew()),
        remedy);
  }

  void checkCount(const StageFigures& stage) {
    const int most = (stage.partitions + job_.ranks - 1) / job_.ranks;
    const double idle = 1 - (static_cast<double>(stage.partitions) / most / job_.ranks);
    const std::string remedy =
        fmt::format("Ask for {} partitions, or another multiple of {}.", most * job_.ranks, job_.ranks);
    if (stage.partitions < job_.ranks) {
      add("few partitions", stage,
          fmt::format("With {} on {} ranks, there is no work for {} of them.", plural(stage.partitions, "partition"),
                      job_.ranks, job_.ranks - stage.partitions),
          remedy);
    } else if (idle >= kLeastIdleShare) {
      add("idle ranks", stage,
          fmt::format(
              "With {} partitions on {} ranks, some ranks have {} and others {}, so {:.0f}% of the time goes unused.",
              stage.partitions, job_.ranks, most, most - 1, 100 * idle),
          remedy);
    }
  }

  void checkRepeats(const StageFigures& stage) {
    if (stage.repeats < 2) return;
    if (stage.kind == StageKind::source) {
      add("repeated read", stage, fmt::format("The same files were read {} times.", stage.repeats),
          "Call cache() on the dataset, or on the smaller one that later steps share.");
      return;
    }
    const Call& input = stage.repeatedInput;
    add("repeated shuffle", stage,
        fmt::format("The result of {} at {}:{} was shuffled {} times.", input.name,
                    std::filesystem::path(input.file).filename().string(), input.line, stage.repeats),
        "If the keys are the same each time, call partitionBy(n) on it once, and use that result.");
  }

  void checkSpilling() {
    const std::uint64_t spilled = job_.sumOf(&StageFigures::bytesSpilled);
    if (spilled == 0) return;
    // Blocks are not quite full, and the index of their contents takes room too.
    constexpr double kSlack = 1.15;
    constexpr std::size_t kStep = 16 * kMiB;
    const std::size_t needed = MemoryPool::budgetFor(
        static_cast<std::size_t>(kSlack * static_cast<double>(job_.mostOf(&RankFigures::peakStored))));
    const std::size_t budget = ((std::max<std::size_t>(needed, job_.budget) / kStep) + 2) * kStep;
    add("spilling", *std::ranges::max_element(job_.stages, {}, &StageFigures::bytesSpilled),
        fmt::format("The job spilled {} to disk, with a budget of {} for each rank.",
                    bytesText(static_cast<double>(spilled)), bytesText(static_cast<double>(job_.budget))),
        fmt::format("FARO_MEMORY={}M would keep it all in memory.", budget / kMiB));
  }

  const JobFigures& job_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> adviceFor(const JobFigures& job) { return Adviser(job).run(); }

}  // namespace faro::detail
