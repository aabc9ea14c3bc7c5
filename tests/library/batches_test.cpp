#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "faro/exec/batch.hpp"

namespace {

using namespace faro::detail;

TEST(Batches, GrowThoughEachHasACostOfItsOwn) {
  Comm comm(MPI_COMM_SELF);
  for (const int milliseconds : {3, 12}) {
    std::vector<long> records(3000);
    int batches = 0;
    passAll(comm, Batch::of(std::span(records)), [&](Batch /*batch*/) {
      // The first is quick, as when a filter drops a header.
      ++batches;
      if (batches > 1 && batches < 300) std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    });
    EXPECT_LT(batches, 300) << milliseconds;
  }
  comm.leave();
}

}  // namespace
