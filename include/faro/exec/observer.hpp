#pragma once

#include <cstdint>
#include <string>

#include "faro/core/site.hpp"
#include "faro/core/timeline.hpp"

namespace faro::detail {

class Node;
class Store;

/// Work that all ranks do between two votes: filling a step's store, or an action's own pass over its input.
struct Stage {
  const Step& step;
  Node* output;  ///< null if it runs no plan
  bool fills;
  std::uint64_t key = 0;  ///< from StageNumbers
};

/// Watches one rank's work. It cannot change a result, and makes no collective call.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void beginStage(const Stage& stage) = 0;
  /// `store` is what a stage that fills has made, if it succeeded.
  virtual void endStage(Store* store, bool failed) = 0;
  virtual void endAction() {}
  /// Many times a second while an action runs, unless one record takes longer.
  virtual void tick(Clock::time_point now) = 0;
  /// Whether it needs `scanned` for each partition, which keeps a task from making several.
  virtual bool countsPartitions() const { return false; }
  virtual void scanned(const Node& /*node*/, int /*partition*/, std::uint64_t /*records*/) {}
  virtual void failedHere(const std::string& /*message*/) {}
};

}  // namespace faro::detail
