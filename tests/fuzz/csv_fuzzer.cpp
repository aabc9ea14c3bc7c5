// A libFuzzer target. The first byte is a block size, and the rest a CSV file.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "fuzz/csv_blocks.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto* const ctx = [] {
    MPI_Init(nullptr, nullptr);
    return new faro::Context(MPI_COMM_SELF);
  }();
  static const int file = memfd_create("csv", 0);
  if (size == 0 || ftruncate(file, 0) != 0 || pwrite(file, data + 1, size - 1, 0) < 0) return 0;
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  if (rowsInBlocks(*ctx, path, 1 + data[0]) != rowsInBlocks(*ctx, path, 1 << 20)) std::abort();
  return 0;
}
