#include "comm/mpi_session.hpp"

#include <array>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <cstdlib>

#include "comm/launch.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {

// Not boost::mpi::environment, which makes every error on MPI_COMM_WORLD a return code: the user's own
// unchecked calls would then fail in silence.
MpiSession::MpiSession(int& argc, char**& argv) : owner_(!boost::mpi::environment::initialized()) {
  if (boost::mpi::environment::finalized()) fail("MPI cannot start twice in one process: call faro::run only once");
  if (!owner_) return;
  hintAtPlainSrun();
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (boost::mpi::communicator().size() == 1) warnOfLoneRank();
}

MpiSession::~MpiSession() {
  if (owner_) MPI_Finalize();
}

int MpiSession::rank() { return boost::mpi::communicator().rank(); }

int MpiSession::size() { return boost::mpi::environment::finalized() ? 1 : boost::mpi::communicator().size(); }

std::string MpiSession::libraryVersion() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

void MpiSession::abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace faro::detail
