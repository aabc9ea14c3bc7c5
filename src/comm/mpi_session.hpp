#pragma once

#include <mpi.h>

#include <string>

namespace faro::detail {

/// Initialises MPI unless it is running already, and finalises it only in that case.
class MpiSession {
 public:
  MpiSession(int& argc, char**& argv);
  MpiSession(const MpiSession&) = delete;
  ~MpiSession();

  /// This process's rank in MPI_COMM_WORLD.
  static int rank();
  /// The size of MPI_COMM_WORLD, or 1 once MPI has ended.
  static int size();
  static std::string libraryVersion();
  [[noreturn]] static void abort(int status);

 private:
  bool owner_;
};

}  // namespace faro::detail
