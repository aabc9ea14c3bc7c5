// What a shuffle and a count cost, beside a bare MPI_Alltoallv of the same bytes. It prints one line of JSON.

#include <algorithm>
#include <array>
#include <faro/faro.hpp>
#include <map>

namespace {

struct Sent {
  double messages = 0;
  double bytes = 0;
};

std::map<int, Sent> sentTo;
double votes = 0;
double rounds = 0;

void note(int rank, int bytes) {
  ++sentTo[rank].messages;
  sentTo[rank].bytes += bytes;
}

std::vector<int> neighboursIn(MPI_Comm graph) {
  int count = 0;
  int isWeighted = 0;
  MPI_Dist_graph_neighbors_count(graph, &count, &count, &isWeighted);
  std::vector<int> ranks(count + 1);
  std::vector<int> unused(count + 1);
  MPI_Dist_graph_neighbors(graph, count, unused.data(), unused.data(), count, ranks.data(), unused.data());
  ranks.pop_back();
  return ranks;
}

std::string hostName() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

double overRanks(MPI_Op operation, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

template <class Work>
double secondsFor(const Work& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  return overRanks(MPI_MAX, MPI_Wtime() - start);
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

/// Sums 12M records by 300,000 scattered keys, with the combine before the shuffle and without it.
void timeCombining(faro::Context& ctx) {
  constexpr std::uint64_t kKeys = 300'000;
  const auto records = ctx.range(0, 12'000'000).map([](std::uint64_t i) {
    return std::pair(faro::detail::mix(faro::detail::mix(i) % kKeys), 1L);
  });
  const auto costsOf = [&](const auto& sums) {
    const std::int64_t before = ctx.metrics().bytesSent;
    const double seconds = secondsFor([&] { sums.count(); });
    return std::pair(seconds, ctx.metrics().bytesSent - before);
  };
  const auto [plainSeconds, plainBytes] = costsOf(records.partitionBy(ctx.size()).reduceByKey(std::plus{}));
  const auto [seconds, bytes] = costsOf(records.reduceByKey(std::plus{}));
  ctx.println(R"({{"seconds": {}, "bytes": {}, "plainSeconds": {}, "plainBytes": {}}})", seconds, bytes, plainSeconds,
              plainBytes);
}

}  // namespace

// MPI's profiling interface lets these count the library's calls, which all send bytes. An empty message counts too.
// NOLINTBEGIN(readability-identifier-naming)
int MPI_Ineighbor_alltoall(const void* from, int count, MPI_Datatype type, void* to, int toCount, MPI_Datatype toType,
                           MPI_Comm comm, MPI_Request* request) {
  ++rounds;
  for (const int rank : neighboursIn(comm)) note(rank, count);
  return PMPI_Ineighbor_alltoall(from, count, type, to, toCount, toType, comm, request);
}

int MPI_Ineighbor_alltoallw(const void* from, const int counts[], const MPI_Aint starts[], const MPI_Datatype types[],
                            void* to, const int toCounts[], const MPI_Aint toStarts[], const MPI_Datatype toTypes[],
                            MPI_Comm comm, MPI_Request* request) {
  for (const int* count = counts; const int rank : neighboursIn(comm)) note(rank, *count++);
  return PMPI_Ineighbor_alltoallw(from, counts, starts, types, to, toCounts, toStarts, toTypes, comm, request);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request) {
  note(rank, count);
  return PMPI_Isend(from, count, type, rank, tag, comm, request);
}

int MPI_Send(const void* from, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm) {
  note(rank, count);
  return PMPI_Send(from, count, type, rank, tag, comm);
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  ++votes;
  return PMPI_Iallreduce(from, to, count, type, op, comm, request);
}
// NOLINTEND(readability-identifier-naming)

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc < 2) throw faro::Error("usage: network MIB_PER_RANK [bare], or network combining");
    if (std::string_view(argv[1]) == "combining") return timeCombining(ctx);
    const long bytes = std::stol(argv[1]) << 20;
    const long records = ctx.size() * bytes / 16;
    const auto shuffle = [&] {
      if (ctx.range(0, records, ctx.size()).keyBy(std::identity()).partitionBy(ctx.size()).count() != records)
        throw faro::Error("records were lost");
    };
    const std::int64_t memoryAtStart = ctx.metrics().peakMemory;
    shuffle();  // MPI connects two ranks when they first talk, and the system hands out memory when it is first touched

    sentTo.clear();
    votes = rounds = 0;
    const double seconds = secondsFor(shuffle);
    const auto [sent, cast, played] = std::tuple(sentTo, votes, rounds);
    const std::int64_t buffers = ctx.metrics().peakMemory - memoryAtStart - bytes;
    const std::vector<std::string> hosts = ctx.fromLocal(std::vector{hostName()}).collect();
    std::string totals;
    for (const bool within : {true, false}) {
      Sent sum;
      for (const auto& [rank, one] : sent) {
        if ((hosts[rank] == hosts[ctx.rank()]) == within)
          sum = {.messages = sum.messages + one.messages, .bytes = sum.bytes + one.bytes};
      }
      const double messages = overRanks(MPI_SUM, sum.messages);
      totals += fmt::format(R"("messages{0}": {1}, "bytes{0}": {2}, )", within ? "Within" : "Between", messages,
                            overRanks(MPI_SUM, sum.bytes));
    }
    const double partners = overRanks(MPI_MAX, static_cast<double>(sent.size()));
    ctx.println(R"({{{}"seconds": {}, "bare": {}, "votes": {}, "rounds": {}, "partners": {}, "buffers": {}}})", totals,
                seconds, argc > 2 ? bareSeconds(ctx.size(), bytes) : 0, cast, played, partners, buffers);
  });
}
