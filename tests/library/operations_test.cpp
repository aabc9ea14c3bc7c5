#include <climits>
#include <cmath>
#include <numeric>

#include "support/harness.hpp"

namespace {

using Operations = FaroTest;

TEST_F(Operations, BracedListsMeanWhatTheyLookLike) {
  EXPECT_THAT(ctx.parallelize({1, 2, 3}).collect(), ElementsAre(1, 2, 3));
  EXPECT_THAT(ctx.parallelize({"key", "value"}).collect(), ElementsAre("key", "value"));
  EXPECT_THAT(ctx.parallelize({1, 2, 3}).histogram({0, 2, 9}), ElementsAre(1, 2));
}

TEST_F(Operations, RangeReachesTheEndsOfItsType) {
  EXPECT_THAT(ctx.range(LONG_MIN, LONG_MAX, 3).take(2), ElementsAre(LONG_MIN, LONG_MIN + 1));
  EXPECT_THAT(ctx.range(LONG_MAX - 2, LONG_MAX, 5).collect(), ElementsAre(LONG_MAX - 2, LONG_MAX - 1));
  EXPECT_TRUE(ctx.range(5, 2).isEmpty());
}

TEST_F(Operations, FromLocalAndCollectLocalKeepEachRanksRecords) {
  const Longs mine(ctx.rank(), ctx.rank());
  const auto records = ctx.fromLocal(mine);
  EXPECT_EQ(records.partitionSizes(), ctx.range(0, ctx.size()).collect());
  EXPECT_EQ(records.collectLocal(), mine);
}

TEST_F(Operations, AContextWorksOnASubCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, ctx.rank() % 2, 0, &half);
  const faro::Context own(half);
  MPI_Comm_free(&half);
  EXPECT_EQ(pairsOf(own, 100, 5 + (ctx.rank() % 2), 3).groupByKey().count(), 5 + (ctx.rank() % 2));
  int size = 0;
  MPI_Comm_size(own.comm(), &size);
  EXPECT_EQ(size, (ctx.size() + 1 - (ctx.rank() % 2)) / 2);
}

TEST_F(Operations, FlatMapTakesRangesViewsAndOptionals) {
  const auto lines = ctx.parallelize({"to be", "", "or not to be in a longer line"});
  EXPECT_THAT(lines.flatMap(faro::words).take(4), ElementsAre("to", "be", "or", "not"));
  const auto firstLetter = [](const std::string& line) { return line.empty() ? std::nullopt : std::optional(line[0]); };
  EXPECT_THAT(lines.flatMap(firstLetter).collect(), ElementsAre('t', 'o'));
}

TEST_F(Operations, AMutableFunctionStartsEachPartitionAfresh) {
  EXPECT_THAT(ctx.range(0, 6, 3).map([seen = 0L](long) mutable { return seen++; }).collect(),
              ElementsAre(0, 1, 0, 1, 0, 1));
}

TEST_F(Operations, MapPartitionsRunsOnceForEachPartitionAndMayStopEarly) {
  const auto firsts = ctx.range(0, LONG_MAX, 4).mapPartitionsWithIndex<long>([](int index, auto& records, auto& emit) {
    auto record = records.begin();
    const long first = *record++;
    if (index > 0) emit(*record - first);
  });
  EXPECT_THAT(firsts.collect(), ElementsAre(1, 1, 1));

  const auto sums = ctx.range(1, 3, 4).mapPartitions<long>(
      [](const auto& records, auto& emit) { emit(std::accumulate(records.begin(), records.end(), 0L)); });
  EXPECT_THAT(sums.collect(), ElementsAre(0, 1, 0, 2));
}

TEST_F(Operations, ForeachSeesEachRecordOnce) {
  const auto total = ctx.accumulator<long>(1000);
  const auto longest = ctx.accumulator(0L, [](long a, long b) { return std::max(a, b); });
  ctx.range(0, 10, 3).foreach([total](long i) { total.add(i); });
  ctx.range(0, 10, 3).foreachPartition(
      [longest](auto& records) { longest.add(std::distance(records.begin(), records.end())); });
  EXPECT_EQ(total.value(), 1045);
  EXPECT_EQ(longest.value(), 4);
}

TEST_F(Operations, CacheComputesOnceAndUnpersistLosesNothing) {
  long calls = 0;
  const auto counted = [&] {
    return ctx.range(0, 100, 3).map([&calls](long i) {
      ++calls;
      return i;
    });
  };
  const auto cached = counted().cache();
  EXPECT_EQ(cached.sum() + cached.unpersist().sum(), 9900);
  EXPECT_EQ(sumOf(calls), 100);
  const auto cancelled = counted().cache().unpersist();
  EXPECT_EQ(cancelled.sum() + cancelled.sum(), 9900);
  EXPECT_EQ(sumOf(calls), 300);
}

TEST_F(Operations, BroadcastRunsOnTheRootAlone) {
  int calls = 0;
  EXPECT_EQ(ctx.broadcast([&] { return Strings(++calls, "x"); }), Strings{"x"});
  EXPECT_EQ(calls, ctx.isRoot() ? 1 : 0);
}

TEST_F(Operations, IntegerSumsAreExactOrRefused) {
  EXPECT_EQ(ctx.parallelize({LONG_MAX, LONG_MAX, -LONG_MAX, -1L}, 2).sum(), LONG_MAX - 1);
  EXPECT_EQ(ctx.parallelize({INT_MAX, INT_MAX}).sum(), 2L * INT_MAX);
  EXPECT_THAT(errorOf([&] { ctx.parallelize({LONG_MAX, 1L}).sum(); }), HasSubstr("does not fit"));
}

TEST_F(Operations, VarianceStaysAccurateBesideALargeMean) {
  const faro::Stats stats = ctx.range(0, 1001, 5).map([](long i) { return 1e12 + static_cast<double>(i); }).stats();
  EXPECT_NEAR(stats.variance, 83'500, 1e-3);
  EXPECT_EQ(ctx.parallelize({1.0, HUGE_VAL, 2.0}).mean(), HUGE_VAL);
}

TEST_F(Operations, TopBreaksTiesTheSameWayHoweverTheDataIsCut) {
  for (const int partitions : {1, 7}) {
    EXPECT_THAT(ctx.range(0, 1000, partitions).repartition(partitions).top(4, [](long i) { return i % 10; }),
                ElementsAre(9, 19, 29, 39));
  }
}

TEST_F(Operations, AZeroThatIsNotNeutralIsRefused) {
  EXPECT_THAT(errorOf([&] { ctx.range(0, 5).aggregate(10L, std::plus{}, std::plus{}); }), HasSubstr("must be neutral"));
}

TEST_F(Operations, SampleKeepsAboutItsFractionAndFollowsItsSeed) {
  const auto numbers = ctx.range(0, 40'000, 4);
  for (const long size : numbers.sample(0.25, 1).partitionSizes()) EXPECT_NEAR(size, 2500, 200);
  EXPECT_NE(numbers.sample(0.25, 1).take(20), numbers.sample(0.25, 2).take(20));
  const faro::Context alone(MPI_COMM_SELF);
  EXPECT_EQ(numbers.sample(0.01, 1).collect(), alone.range(0, 40'000, 4).sample(0.01, 1).collect());
}

TEST_F(Operations, CollectBringsMoreThanOneWindowWhole) {
  const auto texts =
      ctx.range(0, 5, 5).map([](long i) { return std::string((i * 2'000'000) + 1, static_cast<char>('a' + i)); });
  const Strings all = texts.repartition(2).collect();
  ASSERT_EQ(all.size(), 5);
  for (int at = 0; const long i : {0, 2, 4, 1, 3})
    EXPECT_TRUE(all[at++] == std::string((i * 2'000'000) + 1, static_cast<char>('a' + i)));
}

TEST_F(Operations, AChainOfThousandsOfStepsNeedsNoDeepStack) {
  auto numbers = ctx.range(0, 10, 2);
  auto unused = numbers;
  for (int step = 0; step < 20'000; ++step) {
    numbers = numbers.map([](long i) { return i + 1; });
    unused = unused.repartition(2);
  }
  EXPECT_EQ(numbers.sum(), 45 + 200'000);
}

TEST_F(Operations, ALoopFreesEachRoundsResults) {
  auto rows = pairsOf(ctx, 50, 50, 2).partitionBy(2);
  EXPECT_EQ(rows.count(), 50);
  const std::weak_ptr first = rows.node()->store();
  for (int round = 0; round < 5; ++round)
    rows = rows.map([](LongPair row) { return LongPair(row.first, row.second + 1); }).reduceByKey(std::plus{});
  EXPECT_FALSE(first.expired());
  EXPECT_EQ(rows.values().sum(), 1225 + 250);
  EXPECT_TRUE(first.expired());
}

TEST_F(Operations, ADatasetThatOutlivesItsContextSaysSo) {
  faro::Dataset<long> orphan;
  EXPECT_THAT(errorOf([&] { orphan.count(); }), HasSubstr("no value yet"));
  {
    const faro::Context brief(MPI_COMM_WORLD);
    orphan = brief.range(0, 10).cache();
    EXPECT_EQ(orphan.count(), 10);
    EXPECT_THAT(errorOf([&] { orphan.unionWith(ctx.range(0, 1)); }), HasSubstr("different Contexts"));
  }
  EXPECT_THAT(errorOf([&] { orphan.count(); }), HasSubstr("after its Context had ended"));
}

}  // namespace
