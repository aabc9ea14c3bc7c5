#pragma once

#include <mpi.h>

namespace faro::detail {

/// Keeps MPI running, and ends it only if it started it.
class MpiSession {
 public:
  MpiSession(int& argc, char**& argv);
  MpiSession(const MpiSession&) = delete;
  ~MpiSession();

  /// In MPI_COMM_WORLD.
  static int rank();
  [[noreturn]] static void abort(int status);

 private:
  bool owner_;
};

}  // namespace faro::detail
