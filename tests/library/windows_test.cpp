// Windows and quantiles through the methods, on enough rows that their partitions span many blocks.

#include <cmath>

#include "support/harness.hpp"

namespace {

using faro::col;
using faro::DataFrame;
using faro::Expr;
using faro::Window;

constexpr long kRows = 30'000;

class Windows : public FaroTest {
 protected:
  /// Each v below kRows once, in no order, with k = v mod `keys`.
  DataFrame numbers(long keys) const {
    return ctx.range(0, kRows, 5)
        .map([keys](long i) { return LongPair(i * 7919 % kRows % keys, i * 7919 % kRows); })
        .toDataFrame({"k", "v"});
  }

  /// The formula must give `expected(v)` in the row of each v.
  static void expectEach(const DataFrame& frame, const Expr& formula,
                         const std::function<std::optional<long>(long)>& expected) {
    const auto rows = frame.select("v", formula).rdd<long, std::optional<long>>().collect();
    EXPECT_EQ(std::ssize(rows), kRows);
    EXPECT_EQ(std::ranges::count_if(rows, [&](const auto& row) { return row.second != expected(row.first); }), 0)
        << formula.text();
  }
};

TEST_F(Windows, FramesOfAnyWidthCrossBlocksAndRanks) {
  for (const long keys : {1, 3}) {
    const DataFrame frame = numbers(keys).cache();
    const Window window = (keys == 1 ? Window() : Window().partitionBy("k")).orderBy("v");
    for (const auto& [start, end] : {LongPair(-1, 1), {-5000, -4999}, {-9000, 7000}, {4096, 100'000}}) {
      const auto rowsOf = [&](long v) {
        return LongPair(std::max(0L, (v / keys) + start), std::min((kRows / keys) - 1, (v / keys) + end));
      };
      const auto sum = [&](long v) -> std::optional<long> {
        const auto [first, last] = rowsOf(v);
        if (first > last) return std::nullopt;
        return (last - first + 1) * ((keys * (first + last)) + (2 * (v % keys))) / 2;
      };
      const auto greatest = [&](long v) {
        return sum(v).transform([&](long) { return (rowsOf(v).second * keys) + (v % keys); });
      };
      for (const Window& framed : {window.rowsBetween(start, end), window.rangeBetween(start * keys, end * keys)}) {
        expectEach(frame, faro::sum("v").over(framed), sum);
        expectEach(frame, faro::lastValue("v").over(framed), greatest);
      }
      expectEach(frame, faro::max(faro::lpad("v", 20, "0")).over(window.rowsBetween(start, end)).cast("long"),
                 greatest);
    }
  }
}

TEST_F(Windows, RanksCountTiesThatSpanBlocks) {
  const DataFrame frame = numbers(2).withColumn("tens", faro::expr("v DIV 10000")).cache();
  for (const long keys : {1, 2}) {
    const Window window = (keys == 1 ? Window() : Window().partitionBy("k")).orderBy(faro::desc("tens"));
    expectEach(frame, faro::rank().over(window), [&](long v) { return 1 + ((2 - (v / 10'000)) * 10'000 / keys); });
    expectEach(frame, faro::denseRank().over(window), [](long v) { return 3 - (v / 10'000); });
    expectEach(frame, faro::count().over(window), [&](long v) { return (3 - (v / 10'000)) * 10'000 / keys; });
    expectEach(frame, faro::firstValue("tens").over(window), [](long) { return 2; });
  }
}

TEST_F(Windows, TiesFollowTheInput) {
  const DataFrame frame = pairsOf(ctx, kRows, 3, 5).toDataFrame({"k", "v"});
  expectEach(frame, faro::rowNumber().over(Window()), [](long v) { return v + 1; });
  expectEach(frame, faro::denseRank().over(Window()), [](long) { return 1; });
  expectEach(frame, faro::lag("v", 1, -1).over(Window().partitionBy("k").orderBy("k")),
             [](long v) { return v < 3 ? -1 : v - 3; });
  const DataFrame ends =
      frame.groupBy("k")
          .agg({faro::first("v"), faro::last("v"), faro::minBy("v", "k"), faro::collectList("v")[500]})
          .orderBy("k");
  EXPECT_EQ(ends.collect().at(1), (faro::Row{1L, 1L, kRows - 2, 1L, 1501L}));
}

TEST_F(Windows, AHugeValueLeavesNoTraceOnceItIsOutOfTheFrame) {
  const DataFrame frame =
      numbers(1).withColumn("x", faro::expr("CASE v WHEN 5 THEN 1e300 WHEN 9 THEN sqrt(-1) ELSE 1 END"));
  const Expr sum = faro::sum("x").over(Window().orderBy("v").rowsBetween(-1, 0));
  EXPECT_EQ(frame.withColumn("s", sum).filter("s = 2").count(), kRows - 5);
}

TEST_F(Windows, OneWithNoPartitionKeysKeepsItsRowsSpread) {
  const Longs sizes = numbers(1).withColumn("r", faro::rank().over(Window().orderBy("v"))).partitionSizes();
  EXPECT_LT(std::ranges::max(sizes), kRows * 2 / 3);
}

TEST_F(Windows, AFilterOnARankDropsRowsBeforeTheShuffle) {
  const DataFrame ranked =
      numbers(10).withColumn("r", faro::rowNumber().over(Window().partitionBy("k").orderBy(faro::desc("v"))));
  const DataFrame top = ranked.filter("r <= 2");
  EXPECT_THAT(top.explain(), HasSubstr("keeps the top 2 of each window"));
  EXPECT_EQ(top.rdd<long>("v").sum(), (20 * kRows) - 210);
  EXPECT_EQ(ranked.filter("r > 2").count(), kRows - 20);
  // The count sees the rows that the filter drops.
  const Window window = Window().partitionBy("k").orderBy("v");
  const DataFrame shares = numbers(10)
                               .select(faro::rank().over(window).alias("r"), faro::cumeDist().over(window).alias("d"))
                               .filter("r = 1");
  EXPECT_EQ(shares.rdd<double>("d").max(), 10.0 / kRows);
}

TEST_F(Windows, ThoseWithTheSameKeysShareAShuffle) {
  const Window window = Window().partitionBy("k");
  const DataFrame both =
      numbers(100).select(faro::rank().over(window.orderBy("v")), faro::rank().over(window.orderBy(faro::desc("v"))));
  EXPECT_EQ(shufflesOf([&] { both.collect(); }), 1);
}

TEST_F(Windows, QuantilesAreExactForGroupsOfAnySize) {
  const std::vector<Expr> quantiles = {faro::median("v"), faro::percentile("v", 0),
                                       faro::percentile(col("v") * -0.5, 0.25)};
  EXPECT_EQ(numbers(1).agg(quantiles).collect().at(0), (faro::Row{(kRows - 1) / 2.0, 0.0, -0.375 * (kRows - 1)}));
  for (const long keys : {1, 3, 1000, 15'000}) {
    const auto medians = numbers(keys).groupBy("k").agg(quantiles).rdd<long, double>({"k", "median_v"}).collect();
    EXPECT_EQ(std::ranges::count_if(medians,
                                    [&](const auto& row) { return row.second == row.first + ((kRows - keys) / 2.0); }),
              keys);
  }
  EXPECT_EQ(numbers(3).agg({faro::median("k")}).collect().at(0), faro::Row{1.0});
}

TEST_F(Windows, MistakesAreNamed) {
  const DataFrame frame = numbers(2);
  const auto errorIn = [&](const Expr& formula) { return errorOf([&] { frame.select(formula).collect(); }); };
  EXPECT_THAT(errorIn(faro::rank()), HasSubstr("needs a window"));
  EXPECT_THAT(errorIn(faro::abs("v").over(Window())), HasSubstr("neither an aggregate nor a window function"));
  EXPECT_THAT(errorIn(faro::sum("v").over(Window().rowsBetween(1, -1))), HasSubstr("ends before it starts"));
  EXPECT_THAT(errorIn(faro::sum("v").over(Window().orderBy("k", "v").rangeBetween(-1, 0))),
              HasSubstr("exactly one ORDER BY key"));
  EXPECT_THAT(errorIn(faro::sum("v").over(Window().orderBy("v").rangeBetween(faro::Interval{-1}, 0))),
              HasSubstr("numbers take a number"));
  EXPECT_THAT(errorOf([&] { frame.filter(faro::rank().over(Window()) > 1); }),
              HasSubstr("among the columns of a select"));
}

}  // namespace
