#pragma once

#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "faro/core/bytes.hpp"
#include "faro/core/function_ref.hpp"
#include "faro/core/timeline.hpp"

namespace faro::detail {

/// How far a rank has got in a stage.
struct WorkDone {
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

/// Unwinds a stage whose failure the Comm already knows of. It is no std::exception, so that a user's
/// handler inside a callback lets it pass.
struct Interrupt {};

/// The ranks of a job, and the protocol that keeps them in step.
///
/// All ranks cast the same sequence of votes, whatever each is doing. A vote tells every rank whether one has
/// failed or is at a different call. Other collectives run only straight after a good vote, with nothing
/// between that can throw. So a rank that fails anywhere has just to cast the next vote, and none can hang.
class Comm {
 public:
  using Receive = FunctionRef<void(int sender, std::string_view bytes)>;

  /// Collective. Works on duplicates of `parent`.
  explicit Comm(MPI_Comm parent);
  Comm(const Comm&) = delete;
  ~Comm();

  int rank() const { return rank_; }
  int size() const { return size_; }
  int ranksOnNode() const { return ranksOnNode_; }
  MPI_Comm forUser() const;
  bool isOpen() const { return link_ != nullptr; }
  Timeline& timeline() { return timeline_; }
  /// The input that stages have taken: records, or bytes of files whose records are not counted beforehand.
  std::uint64_t& workDone() { return workDone_; }
  /// The number of votes so far, which is the same on every rank.
  std::uint64_t votes() const { return votes_; }

  /// Collective. Gives the largest `number`, or throws Interrupt on all ranks if any failed or gave another topic.
  std::int64_t agree(std::string_view topic, std::int64_t number = 0);
  /// Keeps this rank's first failure for the next vote.
  void noteFailure(std::string message);
  /// Collective, after a failure or an Interrupt. Gives every rank the same message, and starts afresh.
  std::string settle();

  /// To be called between batches. Throws Interrupt if a rank has failed, and joins a round that another awaits.
  void poll(Clock::time_point now);
  /// As Config::route says, before the first exchange.
  void chooseRoute(const std::string& route);

  /// `tick` runs now and then inside `poll`, and while this rank waits for a vote. It must not throw.
  void onTick(std::function<void(Clock::time_point)> tick) { tick_ = std::move(tick); }
  /// Tells the root, without waiting for it.
  void sendProgress(std::uint64_t stage, WorkDone work);
  /// On the root: the latest word from each rank that has sent any.
  void forEachProgress(std::uint64_t stage, FunctionRef<void(WorkDone)> visit) const;

  /// Collective. Gives every rank the root's bytes, which cross the network once for each node.
  void broadcast(Bytes& bytes);
  /// Collective. Combines values up a tree, until the root has merged all. `merge` gets those of later ranks, in order,
  /// and `merged` then gives what this rank has.
  void reduce(FunctionRef<void(std::string_view)> merge, FunctionRef<Bytes()> merged);
  /// Collective. Gives every rank's bytes whole, in rank order.
  void allGather(std::string_view bytes, Receive receive);

  /// Takes `count` numbers from a counter that all ranks share, and that restarts at each vote. Gives the first.
  std::int64_t claim(std::int64_t count);
  /// Answers the others' claims. The root must call it often while they claim.
  void serveClaims();

  struct Farewell {
    bool together = true;  ///< false if this rank failed and the others did not come in time
    std::optional<std::string> failure;
    int status = 0;  ///< as this rank gave it
  };
  /// Waits until all ranks leave, turning down their further actions meanwhile, and frees the communicators.
  Farewell leave(std::optional<std::string> failure = {}, int status = 0);
  /// `lastWords` runs inside `leave`. It may make collective calls if the ranks are together, and must not throw.
  void onLeave(std::function<void(const Farewell&)> lastWords) { lastWords_ = std::move(lastWords); }

 private:
  friend class Rounds;
  struct Link;
  struct Ballot;

  /// Serves notices meanwhile. Returns false as soon as `goesOn` does, which is told how long it has waited.
  bool wait(std::span<MPI_Request> requests, FunctionRef<bool(Clock::duration)> goesOn);
  std::optional<Ballot> vote(std::string_view topic, Ballot mine);
  std::string explainMismatch(std::string_view topic);
  void throwIfStopped() const;
  void tickIfDue(Clock::time_point now);

  std::unique_ptr<Link> link_;
  int rank_ = 0;
  int size_ = 1;
  int ranksOnNode_ = 1;
  std::uint64_t votes_ = 0;
  Clock::time_point nextPoll_;
  Clock::time_point nextTick_;
  Timeline timeline_;
  std::uint64_t workDone_ = 0;
  std::function<void(Clock::time_point)> tick_;
  std::function<void(const Farewell&)> lastWords_;
  std::optional<std::string> failure_;  // this rank's, not yet voted on
  std::optional<std::string> verdict_;  // the job's, known to all ranks
};

}  // namespace faro::detail
