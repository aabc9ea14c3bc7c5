#pragma once

#include <memory>

#include "frame/column/codec.hpp"
#include "frame/physical/hash_join.hpp"
#include "store/pin.hpp"

namespace faro::detail {

/// The most that the table of a whole side may take.
std::size_t maxTableBytes(Runtime& runtime);

/// The probe of a table that every rank holds. It lasts from a rank's first partition to its last.
class BroadcastJoin {
 public:
  /// The dictionaries are the build side's, and the rows those of the probe side on all ranks.
  BroadcastJoin(JoinSpec spec, int build, Dictionaries dictionaries, double probeRows)
      : spec_(std::move(spec)), build_(build), dictionaries_(std::move(dictionaries)), probeRows_(probeRows) {}

  /// `copies` is from broadcastChunks. It may read `probe` several times.
  void run(const Task& task, Store& copies, ChunkSource probe);

 private:
  struct Table {
    HashJoiner joiner;
    bool isWhole = false;
    Pin pin{};
  };

  JoinSpec spec_;
  int build_;
  Dictionaries dictionaries_;
  double probeRows_;
  std::unique_ptr<Table> table_;
};

}  // namespace faro::detail
