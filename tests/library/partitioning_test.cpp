#include <chrono>
#include <numeric>
#include <thread>

#include "support/harness.hpp"

namespace {

using Partitioning = FaroTest;

struct Modulo {
  int count;
  int numPartitions() const { return count; }
  int getPartition(long key) const { return static_cast<int>(key % count); }
  bool operator==(const Modulo&) const = default;
};

TEST_F(Partitioning, AUnionThatIsBuiltInALoopMovesEachRecordAtMostOnce) {
  auto all = ctx.range(0, 10, 2);
  for (long piece = 1; piece < 200; ++piece) all = all.unionWith(ctx.range(10 * piece, 10 * (piece + 1), 2));
  EXPECT_EQ(all.collect(), ctx.range(0, 2000).collect());
  EXPECT_LE(ctx.metrics().bytesSent, 8 * 2000);
}

double imbalance(const Longs& sizes) {
  return static_cast<double>(std::ranges::max(sizes) * sizes.size()) /
         static_cast<double>(std::reduce(sizes.begin(), sizes.end()));
}

TEST_F(Partitioning, EachRankOwnsAContiguousRunOfPartitions) {
  for (const int partitions : {1, 2, 5, 16}) {
    const Longs owners =
        ctx.range(0, partitions, partitions).map([rank = ctx.rank()](long) { return long{rank}; }).collect();
    for (int partition = 0; partition < partitions; ++partition)
      EXPECT_EQ(owners[partition], partition * ctx.size() / partitions);
  }
}

TEST_F(Partitioning, RepartitionDealsRecordsInTurn) {
  for (const long count : {0, 1, 3, 101}) {
    for (const int partitions : {1, 4, 20}) {
      std::vector<Longs> expected(partitions);
      for (long i = 0; i < count; ++i) expected[i % partitions].push_back(i);
      EXPECT_EQ(ctx.range(0, count, 8).repartition(partitions).glom().collect(), expected);
      EXPECT_EQ(ctx.range(-50, count, 8).filter([](long i) { return i >= 0; }).repartition(partitions).glom().collect(),
                expected);
    }
  }
}

TEST_F(Partitioning, HashingSpreadsRunsStridesAndWholeDoubles) {
  EXPECT_EQ(pairsOf(ctx, 100, 100, 2).partitionBy(20).partitionSizes(), Longs(20, 5));
  for (const long stride : {4L, 20L, 1L << 32}) {
    EXPECT_LT(imbalance(ctx.range(0, 8000).keyBy([=](long i) { return i * stride; }).partitionBy(4).partitionSizes()),
              1.1);
  }
  EXPECT_LT(
      imbalance(
          ctx.range(0, 8000).keyBy([](long i) { return static_cast<double>(i); }).partitionBy(4).partitionSizes()),
      1.1);
}

// Saved tables depend on where each key goes.
TEST_F(Partitioning, AnIntegersPartitionFollowsFromItsQuotientAndRemainder) {
  for (const std::uint64_t count : {3, 6, 7, 1000, 999'983}) {
    const std::uint64_t lastBlock = ~std::uint64_t{0} / count * count;
    for (const std::uint64_t around : {std::uint64_t{0}, count, count << 32, lastBlock / 2, lastBlock}) {
      for (std::uint64_t key = around - 3; key != around + 4; ++key)
        EXPECT_EQ(faro::HashPartitioner(count).getPartition(key),
                  faro::detail::integerPartition(key / count, key % count, count));
    }
  }
}

TEST_F(Partitioning, AJoinGivesAWholeVectorToEachMatch) {
  const auto lists = ctx.range(0, 3000, 3).map([](long i) { return std::pair(i % 3, Longs(i % 7, i)); });
  const auto matches = pairsOf(ctx, 5, 3, 2);
  const auto isWhole = [](const auto& row) {
    return row.second.first == Longs(row.second.first.at(0) % 7, row.second.first[0]);
  };
  const auto filled = lists.filter([](const auto& row) { return !row.second.empty(); });
  // The keys 0 and 1 match twice, and 2 matches once. Each key has 857 lists that are not empty.
  EXPECT_EQ(filled.join(matches).filter(isWhole).count(), 5 * 857);
  EXPECT_EQ(filled.join(faro::broadcast(matches)).filter(isWhole).count(), 5 * 857);
}

TEST_F(Partitioning, RangesAreEvenOnSortedScatteredAndLopsidedInput) {
  const auto ascending = pairsOf(ctx, 100'000, 100'000, 5);
  const auto scattered = ascending.map([](LongPair row) { return LongPair(row.first * 7919 % 100'003, 0); });
  const auto lopsided = ascending.filter([](LongPair row) { return row.first < 20'000 || row.first % 50 == 0; });
  for (const auto& rows : {ascending, scattered, lopsided}) {
    EXPECT_LT(imbalance(rows.sortByKey(true, 13).partitionSizes()), 1.1);
    EXPECT_LT(imbalance(rows.partitionBy(faro::RangePartitioner(6, rows)).partitionSizes()), 1.1);
  }
}

TEST_F(Partitioning, RangeBoundsDependOnlyOnTheRecordsAndTheirOrder) {
  const auto rows = pairsOf(ctx, 50'000, 40'009, 7);
  const faro::Context alone(MPI_COMM_SELF);
  EXPECT_EQ(faro::RangePartitioner(5, rows).bounds(),
            faro::RangePartitioner(5, pairsOf(alone, 50'000, 40'009, 2)).bounds());
}

TEST_F(Partitioning, RangesCopeWithNoKeysAndWithOneKey) {
  EXPECT_THAT(pairsOf(ctx, 0, 1, 2).sortByKey(false, 3).partitionSizes(), ElementsAre(0, 0, 0));
  EXPECT_EQ(pairsOf(ctx, 5000, 1, 4).sortByKey().values().collect(), ctx.range(0, 5000).collect());
}

TEST_F(Partitioning, ALoopThatShufflesAUnionStopsDoublingItsPartitions) {
  const auto edges = ctx.range(0, 30, 2).map([](long i) { return LongPair(i, i + 1); });
  auto labels = ctx.range(0, 31, 2).map([](long i) { return LongPair(i, i); });
  for (int round = 0; round < 21; ++round)
    labels = edges.join(labels).values().unionWith(labels).reduceByKey([](long a, long b) { return std::min(a, b); });
  EXPECT_EQ(labels.getNumPartitions(), 1024);
  EXPECT_THAT(labels.lookup(30), ElementsAre(9));
}

TEST_F(Partitioning, OnlyTheCountThatAShuffleInheritsFromAUnionIsCapped) {
  const auto both = pairsOf(ctx, 10, 5, 1500).unionWith(pairsOf(ctx, 10, 5, 700)).mapValues(std::negate<long>());
  EXPECT_EQ(both.getNumPartitions(), 2200);
  for (const auto& shuffled : {both.reduceByKey(std::plus{}), both.sortByKey(), both.distinct()})
    EXPECT_EQ(shuffled.getNumPartitions(), 1500);
  EXPECT_EQ(both.repartition(2200).sortByKey().getNumPartitions(), 2200);
  EXPECT_EQ(both.reduceByKey(std::plus{}, 2200).sortByKey().getNumPartitions(), 2200);
}

TEST_F(Partitioning, ASortReadsItsInputOnce) {
  long calls = 0;
  const auto rows = ctx.range(0, 1000, 3).map([&calls](long i) {
    ++calls;
    return LongPair(-i, i);
  });
  const auto ordered = rows.sortByKey();
  EXPECT_EQ(ordered.first(), LongPair(-999, 999));
  EXPECT_EQ(ordered.count(), 1000);
  EXPECT_EQ(sumOf(calls), 1000);
}

TEST_F(Partitioning, AShuffleRunsOnceAndDataInPlaceStaysPut) {
  const auto placed = pairsOf(ctx, 1000, 10, 3).partitionBy(Modulo{5});
  EXPECT_EQ(shufflesOf([&] { placed.count(); }), 1);
  const long sent = ctx.metrics().bytesSent;
  EXPECT_EQ(sent > 0, ctx.size() > 1);
  EXPECT_EQ(
      shufflesOf([&] { EXPECT_EQ(placed.partitionBy(Modulo{5}).reduceByKey(std::plus{}).join(placed).count(), 1000); }),
      0);
  EXPECT_EQ(ctx.metrics().bytesSent, sent);
  EXPECT_EQ(shufflesOf([&] { placed.partitionBy(Modulo{4}).count(); }), 1);
}

TEST_F(Partitioning, ACachedInputIsBucketedOnceForManyJoins) {
  const auto links = pairsOf(ctx, 500, 500, 2).partitionBy(2).cache();
  EXPECT_EQ(links.join(pairsOf(ctx, 100, 100, 2)).count(), 100);
  const std::weak_ptr buckets = links.node()->bucketedByKey();
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(links.join(pairsOf(ctx, 50, 50, 2)).count(), 50); }), 1);
  EXPECT_FALSE(buckets.expired());
  EXPECT_EQ(buckets.lock(), links.node()->bucketedByKey());
}

TEST_F(Partitioning, RangePartitionersWithDifferentBoundsDiffer) {
  const auto rows = pairsOf(ctx, 30, 30, 2).partitionBy(faro::RangePartitioner<long>({9, 19}));
  EXPECT_THAT(rows.partitionSizes(), ElementsAre(10, 10, 10));
  EXPECT_TRUE(rows.partitioner() == faro::RangePartitioner<long>({9, 19}));
  EXPECT_FALSE(rows.partitioner() == faro::RangePartitioner<long>({9, 20}));
  EXPECT_FALSE(rows.partitioner() == faro::RangePartitioner<long>(Longs{9, 19}, false));
  EXPECT_THAT(rows.partitionBy(faro::RangePartitioner<long>({4, 19})).partitionSizes(), ElementsAre(5, 15, 10));
  EXPECT_THAT(errorOf([] { faro::RangePartitioner<long>({2, 1}); }), HasSubstr("ascending"));
}

TEST_F(Partitioning, ASortsPartitionerCanBeUsedBeforeTheSortHasRun) {
  const auto ordered = pairsOf(ctx, 90, 90, 3).sortByKey();
  EXPECT_THAT(errorOf([&] { ordered.partitioner().getPartition(1); }), HasSubstr("no bounds until"));
  EXPECT_THAT(pairsOf(ctx, 40, 40, 2).partitionBy(ordered.partitioner()).partitionSizes(), ElementsAre(30, 10, 0));
  EXPECT_EQ(ordered.partitioner().getPartition(89), 2);
}

TEST_F(Partitioning, AClaimToPreservePartitioningIsChecked) {
  const auto placed = pairsOf(ctx, 20, 20, 2).partitionBy(Modulo{2});
  const auto shifted = [&](long by) {
    return placed.mapPartitions<LongPair>(
        [by](auto& rows, auto& emit) {
          for (const auto& [key, value] : rows) emit(key + by, value);
        },
        {.preservesPartitioning = true});
  };
  EXPECT_TRUE(shifted(2).partitioner() == placed.partitioner());
  EXPECT_EQ(shifted(2).count(), 20);
  EXPECT_THAT(errorOf([&] { shifted(1).reduceByKey(std::plus{}).count(); }),
              AllOf(HasSubstr("preservesPartitioning"), HasSubstr("in mapPartitions")));
}

TEST_F(Partitioning, CoalesceMovesOnlyWhatChangesOwnerAndLeavesTheWorkSpread) {
  const auto ranks =
      ctx.range(0, 10L * ctx.size(), 2 * ctx.size()).map([rank = ctx.rank()](long) { return long{rank}; });
  EXPECT_EQ(ranks.coalesce(ctx.size()).count(), 10 * ctx.size());
  EXPECT_EQ(ctx.metrics().bytesSent, 0);
  EXPECT_EQ(ranks.coalesce(1).collect(), ranks.collect());
  EXPECT_EQ(ctx.metrics().bytesSent, 10 * sizeof(long) * lastRank());
  EXPECT_EQ(ctx.metrics().shuffles, 0);
}

TEST_F(Partitioning, ABroadcastJoinLeavesTheLargeSideWhereItIs) {
  const auto large = pairsOf(ctx, 2000, 1, 4);
  const auto joined = large.join(faro::broadcast(pairsOf(ctx, 3, 3, 2)));
  EXPECT_EQ(joined.partitionSizes(), Longs(4, 500));
  EXPECT_EQ(ctx.metrics().shuffles, 0);
  EXPECT_EQ(ctx.metrics().bytesSent, 3 * sizeof(LongPair) * lastRank());
}

TEST_F(Partitioning, MapBalancedGivesWorkToRanksThatOwnNone) {
  const auto results = ctx.range(0, 20L * ctx.size(), 1).mapBalanced([rank = ctx.rank()](long i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    return LongPair(i, rank);
  });
  EXPECT_EQ(results.keys().collect(), ctx.range(0, 20L * ctx.size()).collect());
  EXPECT_EQ(results.getNumPartitions(), 1);
  EXPECT_GE(results.values().distinct().count(), std::min(2, ctx.size()));
}

TEST_F(Partitioning, ManyPartitionsWork) {
  const auto rows = pairsOf(ctx, 30'000, 20'000, 1500);
  EXPECT_EQ(rows.reduceByKey(std::plus{}, 10'000).partitionSizes(), Longs(10'000, 2));
}

TEST_F(Partitioning, ImpossibleCountsAreRefused) {
  for (const long count : {0L, -1L, 1L << 32}) {
    EXPECT_THAT(errorOf([&] { ctx.range(0, 1).repartition(count); }), HasSubstr("must be from 1 to 1000000"));
    EXPECT_THAT(errorOf([&] { pairsOf(ctx, 1, 1, 1).partitionBy(count); }), HasSubstr("must be from 1 to 1000000"));
  }
}

}  // namespace
