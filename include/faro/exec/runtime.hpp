#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "faro/comm/comm.hpp"
#include "faro/core/config.hpp"
#include "faro/core/function_ref.hpp"
#include "faro/core/site.hpp"
#include "faro/store/store.hpp"

namespace faro {

/// A job's totals so far.
struct Metrics {
  std::int64_t shuffles = 0;      ///< one for each input that was shuffled, on one rank too
  std::int64_t bytesSent = 0;     ///< records that changed rank
  std::int64_t bytesSpilled = 0;  ///< written to scratch
  std::int64_t peakMemory = 0;    ///< the worst rank's peak resident memory, in bytes
};

namespace detail {

inline constexpr int kNoPartition = -1;

/// The partitions [first, end).
struct PartitionRange {
  int first;
  int end;
};

/// What a Context and its datasets share on one rank.
class Runtime {
 public:
  /// Collective.
  Runtime(MPI_Comm parent, const Config& config, Site site);

  Comm& comm() { return comm_; }
  Storage& storage() { return *storage_; }  // NOLINT(bugprone-unchecked-optional-access): the constructor sets it
  MemoryPool& pool() { return storage().pool(); }
  const Config& config() const { return config_; }
  int defaultParallelism() const;
  int ownerOf(int partition, int partitions) const;
  PartitionRange owned(int partitions) const;
  /// This rank's share of the metrics.
  Metrics& counters() { return counters_; }
  bool inAction() const { return action_ != nullptr; }

  /// Collective. Runs `body` once all ranks are here with the same `plan`, and throws the same Error on all of
  /// them if it fails on any.
  void act(const Step& step, std::string_view plan, FunctionRef<void()> body);
  /// Runs part of an action, and blames a failure in it on `step` and `partition`.
  void guard(const Step& step, int partition, FunctionRef<void()> body);

 private:
  Comm comm_;
  Config config_;
  std::optional<Storage> storage_;
  Metrics counters_;
  const Step* action_ = nullptr;
};

/// Collective.
Metrics gatherMetrics(Runtime& runtime, const Step& step);

}  // namespace detail
}  // namespace faro
