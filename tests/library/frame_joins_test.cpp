// Joins of frames, against nested loops.

#include <random>

#include "support/harness.hpp"

namespace {

using faro::col;
using MaybeLong = std::optional<long>;
using Side = std::vector<std::pair<MaybeLong, long>>;
using Matches = std::vector<std::pair<MaybeLong, MaybeLong>>;
using Condition = std::function<bool(MaybeLong leftKey, long a, MaybeLong rightKey, long b)>;

Side drawSide(long rows, long keys, unsigned seed) {
  std::mt19937 random(seed);
  Side side;
  for (long row = 0; row < rows; ++row)
    side.emplace_back(random() % 10 == 0 ? MaybeLong() : MaybeLong(random() % keys * 1'000'003), row);
  return side;
}

Matches joinInLoops(const Side& left, const Side& right, const std::string& how, const Condition& holds) {
  Matches rows;
  std::vector<bool> rightMatched(right.size());
  const bool givesPairs = how != "semi" && how != "anti";
  for (const auto& [leftKey, a] : left) {
    bool matched = false;
    for (const auto& [rightKey, b] : right) {
      if (!holds(leftKey, a, rightKey, b)) continue;
      matched = rightMatched[b] = true;
      if (givesPairs) rows.emplace_back(a, b);
    }
    if (matched ? how == "semi" : how == "anti" || how == "left" || how == "full") rows.emplace_back(a, std::nullopt);
  }
  for (const auto& [key, b] : right) {
    if (!rightMatched[b] && (how == "right" || how == "full")) rows.emplace_back(std::nullopt, b);
  }
  return sorted(rows);
}

class FrameJoins : public FaroTest {
 protected:
  void expectAsLoops(const Side& left, const Side& right, const char* sql, const Condition& holds) const {
    const faro::DataFrame ours = ctx.parallelize(left, 4).toDataFrame({"k", "a"});
    const faro::DataFrame theirs = ctx.parallelize(right, 3).toDataFrame({"j", "b"});
    for (const std::string how : {"inner", "left", "right", "full", "semi", "anti"}) {
      faro::DataFrame joined = ours.join(theirs, faro::expr(sql), how);
      if (how == "semi" || how == "anti") joined = joined.withColumn("b", std::nullopt);
      EXPECT_TRUE(sorted(joined.rdd<MaybeLong, MaybeLong>({"a", "b"}).collect()) ==
                  joinInLoops(left, right, how, holds))
          << how << " on " << sql << " with " << right.size() << " rows on the right";
    }
  }
};

TEST_F(FrameJoins, EveryKindTakesFurtherConditions) {
  for (const auto& [leftRows, rightRows] : {std::pair(600, 40), std::pair(40, 900), std::pair(30, 0)}) {
    const Side left = drawSide(leftRows, 25, 1);
    const Side right = drawSide(rightRows, 30, 2);
    expectAsLoops(left, right, "k = j AND a % 7 < b % 5",
                  [](MaybeLong k, long a, MaybeLong j, long b) { return k && k == j && a % 7 < b % 5; });
    expectAsLoops(left, right, "k <=> j AND a > 10 AND b < 20",
                  [](MaybeLong k, long a, MaybeLong j, long b) { return k == j && a > 10 && b < 20; });
    expectAsLoops(left, right, "a BETWEEN b * 9 AND b * 9 + 2",
                  [](MaybeLong, long a, MaybeLong, long b) { return a >= b * 9 && a <= (b * 9) + 2; });
  }
}

TEST_F(FrameJoins, OneKeyMayFillBothSides) {
  expectAsLoops(drawSide(700, 1, 3), drawSide(800, 1, 4), "k = j AND a = b + 200 - a % 2",
                [](MaybeLong k, long a, MaybeLong j, long b) { return k && k == j && a == b + 200 - (a % 2); });
}

TEST_F(FrameJoins, WhatAFilterOrAnAggregationLeavesIsBroadcastIfItIsSmall) {
  const faro::Context roomy(MPI_COMM_WORLD, {.memory = 16 << 20});
  const faro::DataFrame large = pairsOf(roomy, 60'000, 60'000, 7).toDataFrame({"k", "v"});
  const auto shufflesToJoin = [&](const faro::DataFrame& other, long rows) {
    const auto before = roomy.metrics().shuffles;
    EXPECT_EQ(large.join(other, "k").count(), rows);
    return roomy.metrics().shuffles - before;
  };
  EXPECT_EQ(shufflesToJoin(large.filter("v % 1000 = 0"), 60), 0);
  EXPECT_EQ(shufflesToJoin(large.groupBy((col("v") % 9).alias("k")).count(), 9), 1);
  EXPECT_EQ(shufflesToJoin(large.filter("v % 1000 > 0"), 59'940), 2);
}

TEST_F(FrameJoins, RanksPlanAlikeHoweverMuchEachHolds) {
  const faro::Context tight(MPI_COMM_WORLD, {.memory = 1 << 20});
  std::string lines = "id\n";
  for (int id = 0; id < 300; ++id) lines += fmt::format("{}\n", id);
  const faro::DataFrame small = tight.readCsv(write("small.csv", lines));
  std::vector<faro::DataFrame> kept;
  while (kept.size() < 40) {
    kept.push_back(tight.range(0, 1000).toDataFrame("id").repartition(1).join(small, "id"));
    EXPECT_EQ(kept.back().count(), 300);
  }
}

TEST_F(FrameJoins, AnEqualityWithAConstantIsNoKeyAndEarlierPartsGuardLaterOnes) {
  const faro::DataFrame left = ctx.parallelize(std::vector<LongPair>{{1, 0}, {1, 5}, {2, 10}}).toDataFrame({"k", "v"});
  const faro::DataFrame right = ctx.parallelize(std::vector<LongPair>{{1, 2}, {2, 7}}).toDataFrame({"k", "v"});
  const auto matches = [&](const char* sql) {
    return left.join(right, faro::expr(sql), "left").dropna().rdd<long>("v").collect();
  };
  EXPECT_THAT(matches("k = k AND 10 = v"), ElementsAre(10));
  EXPECT_THAT(matches("k = k AND v = '5'"), ElementsAre(5));
  EXPECT_THAT(matches("k = k AND v <> 0 AND 10 / v = 2"), ElementsAre(5));
  EXPECT_THAT(matches("v <> 0 AND 10 / v = v_right"), ElementsAre(5));
}

}  // namespace
