// Jobs with known faults, whose reports and progress test_report.py reads. The second argument scales them.

#include <faro/faro.hpp>
#include <map>
#include <thread>

namespace {

using faro::Context;

auto rowsOf(const Context& ctx, long count, int partitions) {
  return ctx.range(0, count, partitions).map([](long i) { return std::pair(i % 5000, i); });
}

void even(Context& ctx, long size) {
  const auto totals = rowsOf(ctx, size, 2 * ctx.size()).reduceByKey(std::plus{});
  ctx.println("{}", rowsOf(ctx, size, 2 * ctx.size()).join(totals).values().keys().sum());
}

void skewed(Context& ctx, long size) {
  const auto visits = ctx.range(0, size, 8).keyBy([](long i) { return i % 10 < 7 ? 0 : i; });
  const auto groups = visits.groupByKey();  // skewed
  ctx.println("{}", groups.mapValues([](const auto& all) { return std::ssize(all); }).values().max());
}

auto visitsOf(const Context& ctx, long size) {
  return ctx.range(0, size, 8).keyBy([](long i) { return i % 10 < 7 ? "home" : std::to_string(i); });
}

auto pagesOf(const Context& ctx, long size) {
  return ctx.range(0, size, 8).keyBy([](long i) { return i == 0 ? "home" : std::to_string(i); });
}

void hotJoin(Context& ctx, long size) { visitsOf(ctx, size).join(pagesOf(ctx, size)).count(); }

void hotFrame(Context& ctx, long size) {
  visitsOf(ctx, size).toDataFrame({"page", "n"}).repartition(8, "page").collect();
}

/// Hot keys, in the calls that deal with them.
void hotButFine(Context& ctx, long size) {
  visitsOf(ctx, size).reduceByKey(std::plus{}).count();
  visitsOf(ctx, size).join(faro::skewed(pagesOf(ctx, size))).count();
  const auto visits = [&] { return visitsOf(ctx, size).toDataFrame({"page", "n"}); };
  visits().join(pagesOf(ctx, size).toDataFrame({"page", "m"}), "page", "full").count();
  visits().groupBy("page").agg({faro::countDistinct("n"), faro::median("n")}).collect();
}

struct MostlyFirst {
  static int numPartitions() { return 4; }
  static long getPartition(long key) { return key % 8 < 4 ? key % 8 : 0; }
  bool operator==(const MostlyFirst&) const = default;
};

void unevenCuts(Context& ctx, long size) {
  rowsOf(ctx, size, 2).reduceByKey(std::plus{}, MostlyFirst()).count();
  ctx.fromLocal(std::vector<long>(ctx.isRoot() ? size : 1)).sum();
}

void compressed(Context& ctx, long /*size*/) { ctx.textFile("*.gz").count(); }

void explained(Context& ctx, long size) {
  rowsOf(ctx, 10, 2).partitionBy(2).count();
  const auto wait = [](const auto& row) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return row;
  };
  const auto rows = rowsOf(ctx, size, 2).partitionBy(2).map(wait);
  ctx.println("{}", rows.explain());
  rows.count();
}

void failed(Context& ctx, long size) {
  const auto check = [size](const auto& row) {
    if (row.second == size - 1) throw std::runtime_error("bad <script>alert(1)</script> \x1b[2J\xff \"record\"");
    return row;
  };
  rowsOf(ctx, size, 4).partitionBy(4).map(check).reduceByKey(std::plus{}).count();
}

void failedAlone(Context& ctx, long size) {
  rowsOf(ctx, size, 2).count();
  if (ctx.rank() == 1) throw std::runtime_error("bad setup");
  MPI_Barrier(ctx.comm());
}

void wasteful(Context& ctx, long size) {
  ctx.range(0, size, 1).count();  // few partitions
  ctx.range(0, size, 3).count();  // idle ranks
  const auto rows = rowsOf(ctx, size, 2);
  rows.groupByKey().count();
  rows.sortByKey().count();                  // repeated shuffle
  const auto lines = ctx.textFile("*.txt");  // repeated read
  ctx.println("{}", lines.count() + lines.count());
}

void spilling(Context& ctx, long size) { rowsOf(ctx, size, 2).partitionBy(2).count(); }

void huge(Context& ctx, long size) {
  auto rows = rowsOf(ctx, 200'000, 100'000).partitionBy(100'000).coalesce(4);
  for (long round = 0; round < size; ++round) (rows = rows.map(std::identity()).reduceByKey(std::plus{})).count();
}

void slow(Context& ctx, long size) {
  ctx.range(0, size).foreach([](long /*i*/) { std::this_thread::sleep_for(std::chrono::milliseconds(10)); });
  ctx.println("done");
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Context&, long)> jobs = {{"even", even},
                                                                {"skewed", skewed},
                                                                {"failed", failed},
                                                                {"failed_alone", failedAlone},
                                                                {"wasteful", wasteful},
                                                                {"spilling", spilling},
                                                                {"huge", huge},
                                                                {"slow", slow},
                                                                {"hot_join", hotJoin},
                                                                {"hot_frame", hotFrame},
                                                                {"hot_but_fine", hotButFine},
                                                                {"uneven_cuts", unevenCuts},
                                                                {"compressed", compressed},
                                                                {"explained", explained}};
  return faro::run(argc, argv, [&](Context& ctx) { jobs.at(argv[1])(ctx, std::stol(argv[2])); });
}
