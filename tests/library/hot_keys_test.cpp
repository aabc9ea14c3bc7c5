// Joins, quantiles and windows on keys that are very common, against serial loops.

#include <map>
#include <random>

#include "support/harness.hpp"

namespace {

using faro::col;
using faro::DataFrame;
using MaybeLong = std::optional<long>;
using Side = std::vector<std::pair<MaybeLong, long>>;
using Matches = std::vector<std::pair<MaybeLong, MaybeLong>>;

/// Each row's value is its number. Its key is one of the `hot` ones with that share, or else null or rare.
Side drawSide(long rows, const std::map<long, double>& hot, unsigned seed) {
  std::mt19937 random(seed);
  Side side;
  for (long row = 0; row < rows; ++row) {
    MaybeLong key = random() % 20 == 0 ? MaybeLong() : MaybeLong(random() % 5000);
    for (double chance = static_cast<double>(random() % 1000) / 1000; const auto& [hotKey, share] : hot) {
      if (chance >= 0 && chance < share) key = hotKey;
      chance -= share;
    }
    side.emplace_back(key, row);
  }
  return side;
}

/// Nulls match nothing.
Matches joinSerially(const Side& left, const Side& right, const std::string& how, bool (*holds)(long, long)) {
  std::multimap<MaybeLong, long> byKey(right.begin(), right.end());
  byKey.erase(std::nullopt);
  Matches rows;
  std::vector<bool> rightMatched(right.size());
  for (const auto& [key, a] : left) {
    bool matched = false;
    for (auto [match, end] = byKey.equal_range(key); match != end; ++match) {
      if (!holds(a, match->second)) continue;
      matched = rightMatched[match->second] = true;
      if (how != "semi" && how != "anti") rows.emplace_back(a, match->second);
    }
    if (matched ? how == "semi" : how == "anti" || how == "left" || how == "full") rows.emplace_back(a, std::nullopt);
  }
  for (const auto& [key, b] : right) {
    if (!rightMatched[b] && (how == "right" || how == "full")) rows.emplace_back(std::nullopt, b);
  }
  return sorted(rows);
}

bool always(long /*a*/, long /*b*/) { return true; }

/// Its budget is too small to broadcast a side, and small enough for a few hundred rows to be hot.
class HotKeys : public FaroTest {
 protected:
  HotKeys() : FaroTest({.memory = 64 << 10}) {}

  DataFrame frameOf(const Side& side, const char* key, const char* value) const {
    return ctx.parallelize(side, ctx.size()).toDataFrame({key, value});
  }

  static void expectEven(const std::vector<std::int64_t>& sizes) {
    const auto total = static_cast<double>(std::reduce(sizes.begin(), sizes.end()));
    EXPECT_LE(static_cast<double>(std::ranges::max(sizes) * std::ssize(sizes)), 1.25 * total)
        << testing::PrintToString(sizes);
  }

  // The key 1 is hot on the left, 2 on the right, and -3 and -4 have no match.
  const Side left_ = drawSide(8000, {{-3, 0.1}, {1, 0.5}, {2, 0.0015}}, 1);
  const Side right_ = drawSide(5000, {{-4, 0.2}, {1, 0.0015}, {2, 0.4}}, 2);
};

TEST_F(HotKeys, EveryKindOfJoinOfFramesSplitsThoseOfEitherSide) {
  for (const std::string how : {"inner", "left", "right", "full", "semi", "anti"}) {
    for (const bool hasCondition : {false, true}) {
      const char* on = hasCondition ? "k = j AND a % 4 + b % 4 > 4" : "k = j";
      DataFrame joined = frameOf(left_, "k", "a").join(frameOf(right_, "j", "b"), faro::expr(on), how);
      if (how == "semi" || how == "anti") joined = joined.withColumn("b", std::nullopt);
      const auto holds = hasCondition ? +[](long a, long b) { return (a % 4) + (b % 4) > 4; } : always;
      EXPECT_TRUE(sorted(joined.rdd<MaybeLong, MaybeLong>({"a", "b"}).collect()) ==
                  joinSerially(left_, right_, how, holds))
          << how << " on " << on;
      if (how != "semi" && how != "anti" && !hasCondition) expectEven(joined.partitionSizes());
    }
  }
}

TEST_F(HotKeys, OneMayBeHotOnBothSides) {
  const Side left = drawSide(3000, {{1, 0.6}}, 3);
  const Side right = drawSide(1500, {{1, 0.4}}, 4);
  const DataFrame ours = frameOf(left, "k", "a");
  const DataFrame theirs = frameOf(right, "k", "b");
  const auto hotRows = [](const Side& side) { return std::ranges::count(side, 1, &Side::value_type::first); };
  const std::vector<std::int64_t> sizes = ours.join(theirs, "k").partitionSizes();
  expectEven(sizes);
  EXPECT_GE(std::reduce(sizes.begin(), sizes.end()), hotRows(left) * hotRows(right));
  EXPECT_EQ(ours.join(theirs, "k", "semi").count(), std::ssize(joinSerially(left, right, "semi", always)));
  const DataFrame near = ours.join(theirs, faro::expr("k = k AND a = b"), "full");
  EXPECT_TRUE(sorted(near.rdd<MaybeLong, MaybeLong>({"a", "b"}).collect()) ==
              joinSerially(left, right, "full", [](long a, long b) { return a == b; }));
}

TEST_F(HotKeys, LaterStepsDoNotTakeASplitJoinForPartitioned) {
  const DataFrame joined = frameOf(left_, "k", "a").join(frameOf(right_, "k", "b"), "k").cache();
  std::map<long, long> counts;
  for (const auto& [a, b] : joinSerially(left_, right_, "inner", always)) ++counts[left_[a.value()].first.value()];
  const std::vector<LongPair> expected(counts.begin(), counts.end());
  const auto countsIn = [](const DataFrame& frame) {
    return sorted(frame.groupBy("k").count().rdd<long, long>({"k", "count"}).collect());
  };
  EXPECT_EQ(countsIn(joined), expected);
  EXPECT_EQ(countsIn(joined.repartition(std::max(2, ctx.size()), "k")), expected);
  EXPECT_EQ(countsIn(joined.join(joined.groupBy("k").agg({faro::max("a")}), "k")), expected);
  const faro::Expr number = faro::rowNumber().over(faro::Window().partitionBy("k").orderBy("a", "b")).alias("n");
  EXPECT_EQ(
      sorted(joined.select("k", number).groupBy("k").agg({faro::max("n")}).rdd<long, long>({"k", "max_n"}).collect()),
      expected);
  joined.saveTable(path("table"));
  EXPECT_EQ(countsIn(ctx.loadTable(path("table"))), expected);
}

TEST_F(HotKeys, EvenKeysAndSidesThatAreInPlaceAreNotSplit) {
  const DataFrame even = pairsOf(ctx, 9000, 9000, 4).toDataFrame({"k", "v"}).cache();
  even.count();
  EXPECT_EQ(shufflesOf([&] { even.join(even, "k").groupBy("k").count().count(); }), 2);
  const DataFrame placed = frameOf(left_, "k", "a").repartition(4, "k").cache();
  placed.count();
  EXPECT_EQ(shufflesOf([&] { placed.join(even, "k").groupBy("k").count().count(); }), 1);
}

TEST_F(HotKeys, ADatasetsJoinSplitsThemIfItIsAsked) {
  // To a dataset, a missing key is one like any other.
  const auto pairsFrom = [&](Side side, long missing) {
    for (auto& [key, value] : side) key = key.value_or(missing);
    return ctx.parallelize(side, ctx.size());
  };
  const auto left = pairsFrom(left_, -1);
  const auto right = pairsFrom(right_, -2);
  const auto expectAs = [&](const auto& joined, const std::string& how) {
    const auto asMatch = [](const auto& sides) { return Matches::value_type(sides.first, sides.second); };
    EXPECT_TRUE(sorted(joined.values().map(asMatch).collect()) == joinSerially(left_, right_, how, always)) << how;
    EXPECT_FALSE(joined.partitioner());
    expectEven(joined.partitionSizes());
  };
  expectAs(left.join(faro::skewed(right)), "inner");
  expectAs(left.leftOuterJoin(faro::skewed(right)), "left");
  expectAs(left.rightOuterJoin(faro::skewed(right)), "right");
  expectAs(left.fullOuterJoin(faro::skewed(right)), "full");
  EXPECT_EQ(left.subtractByKey(faro::skewed(right)).count(), std::ssize(joinSerially(left_, right_, "anti", always)));
}

TEST_F(HotKeys, AllRanksSelectTheirQuantiles) {
  const Side rows = drawSide(30'000, {{1, 0.5}, {2, 0.3}}, 5);
  std::map<MaybeLong, Longs> groups;
  for (const auto& [key, value] : rows) groups[key].push_back(value);
  std::vector<std::pair<MaybeLong, double>> expected;
  expected.reserve(groups.size());
  for (const auto& [key, values] : groups)
    expected.emplace_back(key, static_cast<double>(values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2);
  const DataFrame medians = frameOf(rows, "k", "v").groupBy("k").agg({faro::median("v"), faro::countDistinct("v")});
  EXPECT_TRUE(sorted(medians.rdd<MaybeLong, double>({"k", "median_v"}).collect()) == expected);
}

TEST_F(HotKeys, TheirWindowsSpanRanksAndKeepTiesInOrder) {
  const Side rows = drawSide(20'000, {{2000, 0.6}, {2500, 0.25}}, 6);
  std::map<MaybeLong, Longs> groups;
  for (const auto& [key, value] : rows) groups[key].push_back(value);
  using Results = std::tuple<long, long, long, long, long, long>;
  std::vector<Results> expected;
  for (const auto& [key, values] : groups) {
    for (long i = 0; const long v : values) {
      const long near = std::ranges::upper_bound(values, (v / 10 * 10) + 3009) -
                        std::ranges::lower_bound(values, (v / 10 * 10) - 5000);
      expected.emplace_back(v, i + 1, values[std::max(0L, i - 700)], values.back(), near, std::ssize(values) - i);
      ++i;
    }
  }
  using faro::Window;
  const Window window = Window().partitionBy("k").orderBy("t");
  const DataFrame found =
      frameOf(rows, "k", "v")
          .withColumn("t", faro::expr("v div 10"))
          .select({col("v"), faro::rowNumber().over(window).alias("a"),
                   faro::min("v").over(window.rowsBetween(-700, 0)).alias("b"),
                   faro::lastValue("v").over(window.rowsBetween(0, 100'000)).alias("c"),
                   faro::count().over(window.rangeBetween(-500, 300)).alias("d"),
                   faro::count().over(window.rowsBetween(0, Window::unboundedFollowing)).alias("e")});
  EXPECT_TRUE(sorted(found.rdd<long, long, long, long, long, long>({"v", "a", "b", "c", "d", "e"}).collect()) ==
              sorted(expected));
  expectEven(found.partitionSizes());
}

}  // namespace
