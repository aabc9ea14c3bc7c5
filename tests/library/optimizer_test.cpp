// What the optimiser does to plans, what it must leave alone, and how plans may grow.

#include <ranges>

#include "support/harness.hpp"

namespace {

using faro::col;
using faro::DataFrame;

class Optimizer : public FaroTest {
 protected:
  DataFrame pairs(long count, long keys, const faro::Names& names = {"k", "v"}) const {
    return pairsOf(ctx, count, keys, 3).toDataFrame(names);
  }
  static bool runsBefore(const DataFrame& frame, const std::string& first, const std::string& second) {
    const std::string plan = frame.explain();
    EXPECT_THAT(plan, AllOf(HasSubstr(first), HasSubstr(second)));
    return plan.rfind(first) < plan.find(second);
  }
};

TEST_F(Optimizer, FiltersGoBelowJoinsAggregationsAndSorts) {
  const DataFrame joined = pairs(100, 10).join(pairs(10, 10, {"k", "w"}), "k", "left").filter("v < 50 AND w > 7");
  EXPECT_TRUE(runsBefore(joined, "(v < 50)", "inner on"));
  EXPECT_TRUE(runsBefore(joined, "(w > 7)", "inner on"));
  EXPECT_EQ(joined.count(), 10);
  const DataFrame groups = pairs(100, 10).groupBy("k").count().orderBy("k").filter("k > 7");
  EXPECT_TRUE(runsBefore(groups, "(k > 7)", "count()"));
  EXPECT_THAT(groups.rdd<long>("k").collect(), ElementsAre(8, 9));
}

TEST_F(Optimizer, AJoinsOwnConditionGoesOnlyToASideWhoseRowsItMayDrop) {
  const auto joined = [&](const char* how) {
    return pairs(100, 10).join(pairs(10, 10, {"j", "w"}), faro::expr("k = j AND w > 7 AND v < 50"), how);
  };
  EXPECT_TRUE(runsBefore(joined("left"), "(w > 7)", "left on"));
  EXPECT_FALSE(runsBefore(joined("left"), "(v < 50)", "left on"));
  // Ten of the hundred left rows match, with two of the ten right rows.
  for (const auto& [how, rows] : {std::pair("left", 100), std::pair("right", 18), std::pair("full", 108),
                                  std::pair("semi", 10), std::pair("anti", 90)})
    EXPECT_EQ(joined(how).count(), rows) << how;
}

TEST_F(Optimizer, AnEqualityBetweenTheSidesOfAnInnerJoinBecomesAKey) {
  const DataFrame joined = pairs(100, 10).join(pairs(30, 10, {"k", "w"}), "k");
  EXPECT_THAT(joined.filter("w = v").explain(), HasSubstr("on k = k, v = w"));
  EXPECT_EQ(joined.filter("w = v").count(), 30);
  EXPECT_EQ(joined.count(), 300);
}

TEST_F(Optimizer, ASmallSidesKeysThinTheAggregateThatItJoins) {
  const DataFrame items = pairs(60'000, 1000).withColumn("name", faro::expr("'n' || k")).cache();
  const DataFrame products = pairs(1000, 1000, {"k", "w"}).withColumn("name", faro::expr("'n' || k")).cache();
  items.count();
  products.count();
  const DataFrame few = products.filter("w < 3");
  for (const std::string key : {"k", "name"}) {
    const DataFrame totals = items.groupBy(key).agg({faro::sum("v").alias("total")});
    const DataFrame joined = few.join(totals, key);
    EXPECT_TRUE(runsBefore(joined, "cannot match", "sum(v)"));
    // The key k has the values k, k + 1000, ..., k + 59,000.
    EXPECT_THAT(sorted(joined.rdd<long>("total").collect()), ElementsAre(1'770'000, 1'770'060, 1'770'120));
    EXPECT_EQ(totals.count(), 1000) << "the thinned result must not be kept as the whole";
  }
  const auto counts = [&] { return items.groupBy("k").count(); };
  EXPECT_EQ(few.join(counts(), "k", "right").count(), 1000);
  EXPECT_EQ(counts().join(few, "k", "anti").count(), 997);
  EXPECT_EQ(few.join(items, "k", "semi").count(), 3);
  EXPECT_EQ(few.join(items, "k", "anti").count(), 0);
  const DataFrame numbered = items.withColumn("n", faro::expr("row_number() OVER (PARTITION BY k ORDER BY v)"));
  EXPECT_EQ(few.join(numbered, "k").rdd<long>("n").sum(), 3 * (60 * 61 / 2));
}

TEST_F(Optimizer, ARuntimeFilterKeepsAColumnThatTheSmallSideHasToo) {
  const DataFrame items = pairs(60'000, 1000).cache();
  items.count();
  const DataFrame totals = items.groupBy("k").agg({faro::sum("v").alias("total")}).withColumnRenamed("k", "key");
  const DataFrame joined = items.filter("v < 3").join(totals, faro::expr("v = key"));
  EXPECT_TRUE(runsBefore(joined, "cannot match", "sum(v)"));
  EXPECT_THAT(sorted(joined.rdd<long>("total").collect()), ElementsAre(1'770'000, 1'770'060, 1'770'120));
}

TEST_F(Optimizer, AQueryAndItsSubqueryShareOneScan) {
  pairs(60'000, 1000).writeHdf5(path("items.h5"));
  pairs(1000, 1000, {"k", "w"}).writeHdf5(path("products.h5"));
  const faro::NamedFrames tables = {{"items", ctx.read(path("items.h5"))}, {"products", ctx.read(path("products.h5"))}};
  const auto query = [&](const char* join, const char* tie) {
    return ctx.sql(
        fmt::format("SELECT count(*) AS n, sum(v) AS total FROM items i {} (SELECT * FROM products WHERE w < 3) p "
                    "ON i.k = p.k WHERE v < (SELECT avg(v) FROM items j WHERE j.k = {})",
                    join, tie),
        tables);
  };
  const auto readsOfItems = [](const DataFrame& frame) {
    const std::string plan = frame.explain();
    return std::ranges::distance(std::views::split(plan, std::string_view("items.h5"))) - 1;
  };
  // Of a key's values k, k + 1000, ..., k + 59,000, the first 30 are below the mean.
  const auto totalsOf = [](long keys) { return LongPair(30 * keys, (435'000 * keys) + (30 * keys * (keys - 1) / 2)); };
  for (const char* tie : {"p.k", "i.k"}) {
    EXPECT_EQ(readsOfItems(query("JOIN", tie)), 1) << query("JOIN", tie).explain();
    EXPECT_EQ((query("JOIN", tie).rdd<long, long>().first()), totalsOf(3));
  }
  EXPECT_EQ((query("LEFT JOIN", "i.k").rdd<long, long>().first()), totalsOf(1000));
  EXPECT_EQ((query("LEFT JOIN", "p.k").rdd<long, long>().first()), totalsOf(3));
}

TEST_F(Optimizer, AProbeThatMostlyMissesLosesNoMatch) {
  const DataFrame probe =
      pairs(140'000L * ctx.size(), 140'000).withColumn("k", faro::expr("(k - 70000) * 1048576")).cache();
  probe.count();
  const DataFrame build = pairs(9, 9, {"k", "w"}).withColumn("k", faro::expr("(k - 4) * 1048576"));
  EXPECT_EQ(probe.join(build.limit(9), "k").count(), 9 * ctx.size());
  EXPECT_EQ(probe.join(build.limit(9), "k", "anti").count(), (140'000 - 9) * ctx.size());
}

TEST_F(Optimizer, ListsThatPrintAlikeAreNotTakenForOne) {
  const auto sizeOf = [](std::vector<faro::Value> items) {
    const faro::Expr list{faro::Value(faro::List{.items = std::move(items)})};
    return faro::Expr::call("size", {faro::when(col("v") >= 0, list)});
  };
  const DataFrame sizes = pairs(1, 1).select({sizeOf({"a, b"}).alias("one"), sizeOf({"a", "b"}).alias("two")});
  EXPECT_EQ((sizes.rdd<long, long>().first()), std::pair(1L, 2L));
}

TEST_F(Optimizer, AFilterThatCanFailSeesNoNewRows) {
  const DataFrame nonZero = pairs(10, 10, {"k", "w"}).filter("k > 0");
  EXPECT_EQ(pairs(100, 10).join(nonZero, "k").filter("8 / k > 1").count(), 70);
  EXPECT_EQ(pairs(100, 10).filter("k > 0").withColumn("r", faro::expr("8 / k")).filter("r > 1").count(), 70);
}

TEST_F(Optimizer, AFilterOnPaddingStaysAboveItsJoinAndALimit) {
  EXPECT_EQ(pairs(100, 10).join(pairs(4, 4, {"k", "w"}), "k", "left").filter("w IS NULL").count(), 60);
  EXPECT_EQ(pairs(100, 10).orderBy("v").limit(20).filter("k = 3").count(), 2);
}

TEST_F(Optimizer, ConstantsAreFoldedUnlessThatFails) {
  const DataFrame few = pairs(10, 10).filter("v < 2 + 1 AND (v >= 0 OR 1 / 0 > 1)");
  EXPECT_THAT(few.explain(), AllOf(HasSubstr("(v < 3)"), HasSubstr("(1 / 0)")));
  EXPECT_EQ(few.count(), 3);
}

TEST_F(Optimizer, ACommonExpressionIsComputedOnce) {
  const DataFrame both = pairs(4, 4).select({faro::expr("sqrt(v * v) + 1 AS a"), faro::expr("sqrt(v * v) + 2 AS b")});
  EXPECT_THAT(both.explain(), HasSubstr(": sqrt((v * v)), "));
  EXPECT_EQ((both.rdd<double, double>().collect().back()), std::pair(4.0, 5.0));
}

TEST_F(Optimizer, TheJoinThatDropsMostRowsGoesFirst) {
  const DataFrame whole = pairs(50, 50, {"v", "a"}).cache();
  const DataFrame thinned = pairs(10, 10, {"k", "b"}).cache();
  whole.count();
  thinned.count();
  const DataFrame chain = pairs(100, 10).join(whole, "v").join(thinned.filter("b = 1"), "k");
  EXPECT_TRUE(runsBefore(chain, "on k = k", "on v = v"));
  EXPECT_EQ(sorted(chain.rdd<long>("a").collect()), (Longs{1, 11, 21, 31, 41}));
}

TEST_F(Optimizer, WithNoSampleAMatchIsTakenToDropMoreRowsThanARangeOrAMismatch) {
  const auto chain = [&](const char* first, const char* second) {
    return pairs(100, 10)
        .join(pairs(50, 50, {"v", "a"}).filter(first), "v")
        .join(pairs(10, 10, {"k", "b"}).filter(second), "k");
  };
  EXPECT_TRUE(runsBefore(chain("a > 20", "b = 1"), "on k = k", "on v = v"));
  EXPECT_TRUE(runsBefore(chain("a != 20", "b > 1"), "on k = k", "on v = v"));
  EXPECT_TRUE(runsBefore(chain("a > 20", "b > 0 AND b < 3"), "on k = k", "on v = v"));
  EXPECT_TRUE(runsBefore(chain("a = 21", "b > 0"), "on v = v", "on k = k"));
  EXPECT_EQ(sorted(chain("a > 20", "b = 1").rdd<long>("a").collect()), (Longs{21, 31, 41}));
}

TEST_F(Optimizer, SmallTablesAreJoinedWithEachOtherFirst) {
  const auto known = [](const DataFrame& frame) {
    const DataFrame cached = frame.cache();
    cached.count();
    return cached;
  };
  const DataFrame facts = known(pairs(100, 10));
  const DataFrame kinds = known(pairs(8, 4, {"family", "k"}));
  const DataFrame families = known(pairs(3, 3, {"family", "w"}));
  for (const auto& [first, second, rows] :
       {std::tuple("inner", "inner", 60), std::tuple("inner", "left", 80), std::tuple("inner", "anti", 20),
        std::tuple("left", "inner", 60), std::tuple("left", "left", 100), std::tuple("left", "semi", 60),
        std::tuple("left", "anti", 40)}) {
    EXPECT_EQ(facts.join(kinds, "k", first).join(families, "family", second).count(), rows) << first << second;
  }
  const DataFrame chain = facts.join(kinds, "k").join(families, faro::expr("family = family"));
  EXPECT_TRUE(runsBefore(chain, "on family = family", "on k = k"));
}

TEST_F(Optimizer, AnInputIsNotReadIfNoRowOfItCanMatter) {
  const DataFrame unread = ctx.range(0, 9).map([](long) -> long { throw std::runtime_error("read"); }).toDataFrame("k");
  EXPECT_EQ(unread.filter("k > 5").filter("k <= 2.5").count(), 0);
  EXPECT_EQ(unread.join(ctx.readCsv(write("t.csv", "k\n1\n")).filter("k > 1"), "k").count(), 0);
  EXPECT_EQ(pairs(10, 10).filter("k >= 5 AND k <= 5").count(), 1);
}

TEST_F(Optimizer, EveryActionSeesTheSameSampleAndTheSameFirstRows) {
  const auto expectSteady = [](const DataFrame& picked) {
    const DataFrame even = picked.orderBy("v").filter("v % 2 = 0");
    const Longs first = even.rdd<long>("v").collect();
    EXPECT_EQ(even.collect().size(), first.size());
    EXPECT_EQ(even.rdd<long>("v").collect(), first);
  };
  const DataFrame wide = pairs(20'000, 50)
                             .withColumn("j", col("v") % 70)
                             .withColumn("text", faro::concat({faro::lit(std::string(300, 'x')), col("v")}));
  const auto joined = [&] {
    return wide.join(pairs(200, 50, {"k", "p"}).cache(), "k").join(pairs(140, 70, {"j", "q"}).cache(), "j");
  };
  expectSteady(joined().sample(0.01, 1));
  expectSteady(joined().limit(100));
  expectSteady(wide.orderBy("v").sample(0.1, 1));

  const DataFrame ordered = pairs(20'000, 50).orderBy("v");
  const DataFrame some = ordered.filter("v < 9000").sample(0.1, 1);
  const Longs before = some.rdd<long>("v").collect();
  ordered.collect();
  EXPECT_EQ(some.rdd<long>("v").collect(), before);
}

TEST_F(Optimizer, AScanSkipsTheOtherColumnsOfRowsThatAFilterDrops) {
  const DataFrame rows =
      pairsOf(ctx, 300'000, 1000, 2).toDataFrame({"k", "v"}).withColumn("text", faro::expr("concat('t', v)"));
  rows.writeCsv(path("t.csv"));
  rows.writeHdf5(path("t.h5"), "t");
  for (const DataFrame& table : {rows.cache(), ctx.readCsv(path("t.csv")), ctx.readHdf5Table(path("t.h5"), "t")}) {
    const DataFrame few = table.filter("k = 7 AND (v < 1000 OR v BETWEEN 150000 AND 152000 OR v > 299000)");
    EXPECT_THAT(few.rdd<std::string>("text").collect(), ElementsAre("t7", "t150007", "t151007", "t299007"));
    EXPECT_EQ(table.count(), 300'000);
  }
  const std::string odd = write("odd.csv", "a,b\n1,2\n3,four\n");
  const DataFrame typed = ctx.readCsv(odd, {.types = {{"b", faro::Type::int64}}});
  EXPECT_THAT(typed.filter("a > 3").collect(), IsEmpty());
  EXPECT_THAT(errorOf([&] { typed.filter("a = 3").collect(); }), HasSubstr("four"));
}

TEST_F(Optimizer, AShuffleThatTwoBranchesNeedRunsOnce) {
  const DataFrame spread = pairs(100, 10).repartition(4, "k");
  const DataFrame both = spread.select("k").unionWith(spread.select(col("v").alias("k")));
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(both.rdd<long>().sum(), 450 + 4950); }), 1);
}

TEST_F(Optimizer, ExplainShowsTopNAndTheColumnsThatAreRead) {
  const DataFrame table = ctx.readCsv(write("t.csv", "a,b,c\n1,2,3\n"));
  EXPECT_THAT(table.orderBy("c").select("a").limit(5).explain(), AllOf(HasSubstr("top 5"), HasSubstr("only a, c")));
}

TEST_F(Optimizer, LongPlansWideFramesAndLongFormulasRun) {
  DataFrame longer = pairs(50, 5);
  for (int i = 0; i < 1900; ++i) longer = longer.withColumn("v", col("v") + 1);
  EXPECT_EQ(longer.rdd<long>("v").sum(), 1225 + (50 * 1900));

  std::vector<faro::Expr> branches;
  for (int i = 0; i < 10'000; ++i) branches.insert(branches.end(), {col("v") == i, 2 * i});
  EXPECT_EQ(pairs(50, 5).select(faro::Expr::call("case", branches).alias("x")).rdd<long>().sum(), 2450);

  std::vector<faro::Expr> columns = {col("k")};
  for (int i = 0; i < 3000; ++i) columns.push_back((col("v") + i).alias(fmt::format("c{}", i)));
  const DataFrame wide = pairs(3, 3).select(columns);
  EXPECT_EQ(wide.join(wide, "k").orderBy("k").collect().at(2).back(), faro::Value(3001L));
}

}  // namespace
