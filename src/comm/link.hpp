#pragma once

#include <boost/mpi/communicator.hpp>
#include <cstdint>

#include "comm/notices.hpp"
#include "faro/comm/comm.hpp"
#include "faro/core/bytes.hpp"

namespace faro::detail {

/// Each field of the result is the largest that any rank gave.
struct Comm::Ballot {
  std::int64_t topic = 0;
  std::int64_t invertedTopic = 0;  // gives the smallest topic, which is the largest only if all agree
  std::int64_t failed = 0;         // the number of ranks minus the lowest rank that failed
  std::int64_t staying = 1;
  std::int64_t number = 0;
};

/// What a Comm holds of MPI while it is open.
/// One pass's buffer, as MPI describes it.
struct TransferLayout {
  explicit TransferLayout(int ranks) : counts(ranks), starts(ranks) {}

  void set(int rank, std::uint64_t count) {
    starts[rank] = rank == 0 ? 0 : starts[rank - 1] + counts[rank - 1];
    counts[rank] = static_cast<int>(count);
  }
  std::size_t total() const { return starts.back() + counts.back(); }
  std::string_view part(const Bytes& buffer, int rank) const {
    return buffer.view().substr(starts[rank], counts[rank]);
  }

  std::vector<int> counts;
  std::vector<int> starts;
};

struct Comm::Link {
  explicit Link(MPI_Comm parent)
      : world(parent, boost::mpi::comm_duplicate), user(parent, boost::mpi::comm_duplicate), notices(world) {}

  boost::mpi::communicator world;
  boost::mpi::communicator user;
  Notices notices;
  Ballot ballot;
  Clock::time_point lastVote;
  Bytes staged;
  Bytes arrived;
  TransferLayout out{world.size()};
  TransferLayout in{world.size()};
  MPI_Request transfer = MPI_REQUEST_NULL;
  bool isReceiving = false;
  int finalizeHook = MPI_KEYVAL_INVALID;
  bool finalizing = false;
};

}  // namespace faro::detail
