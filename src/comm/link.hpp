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
struct Comm::Link {
  explicit Link(MPI_Comm parent)
      : world(parent, boost::mpi::comm_duplicate), user(parent, boost::mpi::comm_duplicate), notices(world) {}

  boost::mpi::communicator world;
  boost::mpi::communicator user;
  Notices notices;
  Ballot ballot;
  Bytes staged;
  Bytes arrived;
  int finalizeHook = MPI_KEYVAL_INVALID;
  bool finalizing = false;
};

}  // namespace faro::detail
