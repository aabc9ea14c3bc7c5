// What a shuffle costs each rank, beside a bare MPI_Alltoallv of the same bytes. It prints one line of JSON.

#include <algorithm>
#include <faro/faro.hpp>
#include <span>

namespace {

long messages = 0;
long collectives = 0;

double mostOf(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

template <class Work>
double secondsFor(const Work& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  return mostOf(MPI_Wtime() - start);
}

double bareSeconds(int ranks, long bytes) {
  const std::vector counts(ranks, static_cast<int>(bytes / ranks));
  std::vector<int> starts(ranks);
  for (int rank = 0; rank < ranks; ++rank) starts[rank] = rank * counts[0];
  const std::vector<char> from(bytes, 1);
  std::vector<char> to(bytes, 1);
  return secondsFor([&] {
    MPI_Alltoallv(from.data(), counts.data(), starts.data(), MPI_BYTE, to.data(), counts.data(), starts.data(),
                  MPI_BYTE, MPI_COMM_WORLD);
  });
}

}  // namespace

// MPI's profiling interface lets these count the library's calls.
// NOLINTBEGIN(readability-identifier-naming)
int MPI_Ialltoallv(const void* from, const int counts[], const int starts[], MPI_Datatype type, void* to,
                   const int toCounts[], const int toStarts[], MPI_Datatype toType, MPI_Comm comm,
                   MPI_Request* request) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  messages += ranks - std::ranges::count(std::span(counts, ranks), 0);
  return PMPI_Ialltoallv(from, counts, starts, type, to, toCounts, toStarts, toType, comm, request);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request) {
  ++messages;
  return PMPI_Isend(from, count, type, rank, tag, comm, request);
}

int MPI_Alltoall(const void* from, int count, MPI_Datatype type, void* to, int toCount, MPI_Datatype toType,
                 MPI_Comm comm) {
  ++collectives;
  return PMPI_Alltoall(from, count, type, to, toCount, toType, comm);
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  ++collectives;
  return PMPI_Iallreduce(from, to, count, type, op, comm, request);
}
// NOLINTEND(readability-identifier-naming)

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 2) throw faro::Error("usage: network MIB_PER_RANK");
    const long bytes = std::stol(argv[1]) << 20;
    const auto shuffle = [&] {
      ctx.range(0, ctx.size() * bytes / 16, ctx.size()).keyBy(std::identity()).partitionBy(ctx.size()).count();
    };
    const std::int64_t memoryAtStart = ctx.metrics().peakMemory;
    shuffle();  // MPI connects two ranks when they first talk, and the system hands out memory when it is first touched

    const faro::Metrics before = ctx.metrics();
    messages = collectives = 0;
    const double seconds = secondsFor(shuffle);
    const double sent = mostOf(static_cast<double>(messages));
    const double small = mostOf(static_cast<double>(collectives));
    const faro::Metrics after = ctx.metrics();
    ctx.println(R"({{"seconds": {}, "bare": {}, "bytes": {}, "messages": {}, "collectives": {}, "buffers": {}}})",
                seconds, bareSeconds(ctx.size(), bytes), (after.bytesSent - before.bytesSent) / ctx.size(), sent, small,
                after.peakMemory - memoryAtStart - bytes);
  });
}
