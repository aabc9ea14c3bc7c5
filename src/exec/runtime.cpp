#include "faro/exec/runtime.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "faro/core/error.hpp"
#include "faro/exec/gather.hpp"
#include "faro/partition/ownership.hpp"

namespace faro::detail {

Runtime::Runtime(MPI_Comm parent, const Config& config, Site site) : comm_(parent) {
  try {
    act({"the start of the job", {}}, {}, [&] {
      config_ = resolveConfig(config, comm_.ranksOnNode());
      if (config_.parallelism > 0) checkedPartitionCount(config_.parallelism, "FARO_PARALLELISM");
      comm_.agree(fmt::format("the settings at {}:{}\nFARO_PARALLELISM={}", site.file, site.line, config_.parallelism));
      // Buckets are sized by the budget, and every rank must number them alike.
      config_.memory = -comm_.agree("the memory budget", -static_cast<std::int64_t>(config_.memory));
      storage_.emplace(config_.memory, config_.scratch);
    });
  } catch (...) {
    comm_.leave();
    throw;
  }
}

int Runtime::defaultParallelism() const {
  return config_.parallelism > 0 ? config_.parallelism : std::max(2, comm_.size());
}

int Runtime::ownerOf(int partition, int partitions) const {
  return detail::ownerOf(partition, partitions, comm_.size());
}

PartitionRange Runtime::owned(int partitions) const {
  return {.first = firstOwnedBy(comm_.rank(), partitions, comm_.size()),
          .end = firstOwnedBy(comm_.rank() + 1, partitions, comm_.size())};
}

void Runtime::act(const Step& step, std::string_view plan, FunctionRef<void()> body) {
  if (action_ != nullptr) {
    fail("{} was called from a callback of {}. An action needs every rank, so run it beforehand and capture its result",
         step.text(), action_->text());
  }
  if (!comm_.isOpen()) fail("{} was called after its Context had ended", step.text());
  action_ = &step;
  try {
    guard(step, kNoPartition, [&] {
      comm_.agree(fmt::format("{}\n{}", step.text(), plan));
      body();
      comm_.agree("the end of an action");
    });
  } catch (const Interrupt&) {
    action_ = nullptr;
    throw Error(comm_.settle());
  }
  action_ = nullptr;
}

void Runtime::guard(const Step& step, int partition, FunctionRef<void()> body) {
  try {
    body();
  } catch (const Interrupt&) {
    throw;
  } catch (...) {
    const std::string where = partition == kNoPartition ? "" : fmt::format("partition {}, ", partition);
    const std::string what = storage_ ? step.text() : step.name;
    comm_.noteFailure(fmt::format("{} (in {}, {}rank {})", currentExceptionText(), what, where, comm_.rank()));
    throw Interrupt();
  }
}

Metrics gatherMetrics(Runtime& runtime, const Step& step) {
  Metrics total;
  runtime.act(step, {}, [&] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    Metrics mine = runtime.counters();
    mine.bytesSpilled = static_cast<std::int64_t>(runtime.storage().bytesSpilled());
    mine.peakMemory = usage.ru_maxrss * static_cast<std::int64_t>(kKiB);
    gatherEach(runtime.comm(), mine, [&](const Metrics& theirs) {
      total.shuffles = std::max(total.shuffles, theirs.shuffles);
      total.bytesSent += theirs.bytesSent;
      total.bytesSpilled += theirs.bytesSpilled;
      total.peakMemory = std::max(total.peakMemory, theirs.peakMemory);
    });
  });
  return total;
}

}  // namespace faro::detail
