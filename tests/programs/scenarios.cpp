// Ways for a whole job to end, which test_jobs.py watches from outside.

#include <unistd.h>

#include <climits>
#include <csignal>
#include <faro/faro.hpp>
#include <fstream>
#include <map>

namespace {

bool isLast(const faro::Context& ctx) { return ctx.rank() == ctx.size() - 1; }

/// Numbers whose last rank is killed once it is well into them.
faro::Dataset<long> fatal(const faro::Context& ctx) {
  return ctx.range(0, 3'000'000, 3).map([dies = isLast(ctx)](long i) {
    if (dies && i == 2'900'000) kill(getpid(), SIGKILL);
    return i;
  });
}

/// Numbers whose first says that the save has begun, and then waits for the file "go".
faro::Dataset<long> gated(const faro::Context& ctx) {
  return ctx.range(0, 3, 3).map([](long i) {
    if (i == 0) std::ofstream("writing").flush();
    while (access("go", F_OK) != 0) usleep(1000);
    return i;
  });
}

/// The number of ranks, the number of hosts and the budget.
void printLayout(faro::Context& ctx) {
  std::string host(HOST_NAME_MAX, '\0');
  gethostname(host.data(), host.size());
  ctx.println("{} {} {}", ctx.size(), ctx.fromLocal(std::vector{host}).distinct().count(), ctx.config().memory);
}

void printBudgetOfOwnCommunicator(faro::Context& ctx) {
  const faro::Context alone(MPI_COMM_SELF);
  ctx.println("{} {}", ctx.config().memory, alone.config().memory);
}

int throwOutOfOwnContext(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const faro::Context ctx(MPI_COMM_WORLD);
    if (isLast(ctx)) throw std::runtime_error("bad setup");
    MPI_Barrier(ctx.comm());
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
  }
  return MPI_Finalize();
}

int finalizeWhileTheContextLives(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const faro::Context ctx(MPI_COMM_WORLD);
  ctx.println("{}", ctx.range(0, 10).repartition(3).sum());
  MPI_Finalize();
  return 0;
}

}  // namespace

// Open MPI 4.1.0 to 4.1.2 hang where this ends the job.
// NOLINTNEXTLINE(readability-identifier-naming)
int MPI_Ialltoallv(const void* from, const int* fromCounts, const int* fromStarts, MPI_Datatype fromType, void* to,
                   const int* toCounts, const int* toStarts, MPI_Datatype toType, MPI_Comm comm, MPI_Request* request) {
  if (from == to) std::abort();
  return PMPI_Ialltoallv(from, fromCounts, fromStarts, fromType, to, toCounts, toStarts, toType, comm, request);
}

int main(int argc, char** argv) {
  using faro::Context;
  const std::map<std::string, void (*)(Context&)> scenarios = {
      {"budget", [](Context& ctx) { ctx.println("{}", ctx.config().memory); }},
      {"layout", printLayout},
      {"budget_alone", printBudgetOfOwnCommunicator},
      {"idle_ranks", [](Context& ctx) { ctx.println("{}", ctx.range(0, 10, 1).repartition(1).sum()); }},
      {"bad_mpi_call", [](Context& ctx) { MPI_Bcast(nullptr, 0, MPI_BYTE, ctx.size(), ctx.comm()); }},
      {"slow_last_rank_stops",
       [](Context& ctx) {
         if (isLast(ctx)) std::atexit([] { sleep(2); });
         throw faro::Stopped("stopped");
       }},
      {"spill", [](Context& ctx) { ctx.println("{}", ctx.range(0, 1'000'000).repartition(3).sum()); }},
      {"small_spill", [](Context& ctx) { ctx.println("{}", ctx.range(0, 50'000).repartition(3).sum()); }},
      {"throw_in_map",
       [](Context& ctx) {
         ctx.range(0, 100).map([](long) -> long { throw std::runtime_error("bad record"); }).count();
       }},
      {"throw_between_actions",
       [](Context& ctx) {
         if (isLast(ctx)) throw std::runtime_error("bad setup");
         ctx.range(0, 100).count();
       }},
      {"throw_while_others_wait",
       [](Context& ctx) {
         if (isLast(ctx)) throw std::runtime_error("bad setup");
         MPI_Barrier(ctx.comm());
       }},
      {"action_on_root",
       [](Context& ctx) {
         if (ctx.isRoot()) ctx.range(0, 100).count();
       }},
      {"return_early",
       [](Context& ctx) {
         if (!isLast(ctx)) ctx.range(0, 100).count();
       }},
      {"broadcast_records",
       [](Context& ctx) {
         const auto pairs = ctx.range(0, 500'000).keyBy(std::identity());
         ctx.println("{}", pairs.join(faro::broadcast(pairs)).count());
       }},
      {"broadcast_value",
       [](Context& ctx) { ctx.println("{}", ctx.broadcast([] { return std::vector<long>(1'000'000); }).size() / 2); }},
      {"save",
       [](Context& ctx) {
         ctx.range(0, 3).saveAsTextFile("out");
         ctx.range(0, 3).saveAsHdf5("out.h5", "x");
       }},
      {"save_large",
       [](Context& ctx) {
         ctx.range(0, 1'000'000).map([](long i) { return std::to_string(i); }).saveAsHdf5("out.h5", "y");
       }},
      {"save_text_when_told", [](Context& ctx) { gated(ctx).saveAsTextFile("out"); }},
      {"save_hdf5_when_told", [](Context& ctx) { gated(ctx).saveAsHdf5("out.h5", "x"); }},
      {"killed_spilling", [](Context& ctx) { fatal(ctx).repartition(5).count(); }},
      {"killed_saving_text", [](Context& ctx) { fatal(ctx).saveAsTextFile("out", {.overwrite = true}); }},
      {"killed_saving_hdf5", [](Context& ctx) { fatal(ctx).saveAsHdf5("out.h5", "x", {.overwrite = true}); }}};
  if (argv[1] == std::string("finalize_early")) return finalizeWhileTheContextLives(argc, argv);
  if (argv[1] == std::string("throw_out_of_own_context")) return throwOutOfOwnContext(argc, argv);
  return faro::run(argc, argv, scenarios.at(argv[1]));
}
