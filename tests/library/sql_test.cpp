// What SQL does beyond the answers that are compared with Spark's and DuckDB's: its tables, plans, errors and limits.

#include <fmt/ranges.h>

#include <regex>

#include "support/harness.hpp"

namespace {

using faro::DataFrame;
using faro::Row;

class Sql : public FaroTest {
 protected:
  DataFrame query(const std::string& text) const {
    return ctx.sql(text, {{"t", pairsOf(ctx, 10, 3, 2).toDataFrame({"k", "v"})}});
  }
  std::string errorIn(const std::string& text) const {
    return errorOf([&] { query(text).collect(); });
  }
  static std::string times(int count, const std::string& text) {
    return fmt::format("{}", fmt::join(Strings(count, text), ""));
  }
};

TEST_F(Sql, ATableIsANamedFrameOrAPath) {
  const std::string csv = write("jobs.csv", "k,End,Total Time\n1,5,7\n2,6,8\n");
  ctx.readCsv(csv).writeHdf5(path("jobs.h5"), "/old");
  const std::string text = fmt::format(
      "SELECT jobs.end + h.total_time /* both */ FROM '{}' JOIN '{}:/old' h USING (k) JOIN T ON t.v = h.k -- "
      "last\nORDER BY 1;",
      csv, path("jobs.h5"));
  EXPECT_THAT(query(text).collect(), ElementsAre(Row{12L}, Row{14L}));
}

TEST_F(Sql, ResultsAreNamedAsByTheMethods) {
  EXPECT_THAT(query("SELECT K, count(*), avg(v), max(v) + 1, min(v) `Least v` FROM t GROUP BY k").columns(),
              ElementsAre("k", "count", "mean_v", "(max(v) + 1)", "Least v"));
  EXPECT_THAT(query("SELECT *, a.v FROM t a JOIN t b ON a.k = b.k").columns(),
              ElementsAre("k", "v", "k_right", "v_right", "v_right_2"));
}

TEST_F(Sql, ItsPlanIsThatOfTheMethods) {
  const DataFrame t = pairsOf(ctx, 100, 10, 3).toDataFrame({"k", "v"});
  const auto stepsOf = [](const DataFrame& frame) {
    return std::regex_replace(frame.explain(), std::regex(R"(\w+ at \S+:\d+|tage \d+|[\s;:]+)"), "");
  };
  EXPECT_EQ(stepsOf(ctx.sql("SELECT k, sum(v) FROM t WHERE v > 3 GROUP BY k", {{"t", t}})),
            stepsOf(t.filter("v > 3").groupBy("k").agg({faro::sum("v")})));
  const DataFrame joined =
      ctx.sql("SELECT a.v FROM t a, t b, t c WHERE a.v = c.v AND b.v = c.v AND b.k = 1 ORDER BY 1 LIMIT 2", {{"t", t}});
  EXPECT_THAT(joined.explain(), AllOf(HasSubstr("keeps the top 2"), testing::Not(HasSubstr("inner,"))));
  EXPECT_THAT(joined.collect(), ElementsAre(Row{1L}, Row{11L}));
  EXPECT_THAT(query("SELECT v FROM t QUALIFY rank() OVER (PARTITION BY k ORDER BY v) < 2").explain(),
              HasSubstr("keeps the top 1"));
}

TEST_F(Sql, JoinsFindTheirKeysHoweverTheyAreWritten) {
  EXPECT_THAT(query("SELECT 1 FROM t a JOIN t b ON a.v IS NOT DISTINCT FROM b.k").explain(),
              HasSubstr("inner on v <=> k"));
  const DataFrame either = query("SELECT 1 FROM t a, t b WHERE (a.v = b.k AND a.v < 1) OR (b.v > 6 AND b.k = a.v)");
  EXPECT_THAT(either.explain(), HasSubstr("inner on v = k"));
  EXPECT_EQ(either.count(), 6);
}

TEST_F(Sql, AColumnWithNoValuesHasNoSayInTypes) {
  const std::string empty = "'" + write("empty.csv", "k,x\n") + "'";
  EXPECT_THAT(query("SELECT max(coalesce((SELECT max(x) FROM " + empty + "), v + 2)) FROM t").collect(),
              ElementsAre(Row{11L}));
  EXPECT_THAT(query("SELECT count(*) OVER (ORDER BY x RANGE INTERVAL 1 HOUR PRECEDING) FROM " + empty).collect(),
              IsEmpty());
}

TEST_F(Sql, AnErrorGivesItsPlace) {
  EXPECT_THAT(errorIn("SELECT k,\n  FROM t"),
              HasSubstr("line 2, column 3: expected a value or a column's name at \"FROM t\""));
  EXPECT_THAT(errorIn("SELECT 'é', vv FROM t"),
              HasSubstr("line 1, column 13: there is no column \"vv\"; the nearest names are: "));
  EXPECT_THAT(errorIn("SELECT medain(v) FROM t"),
              AllOf(HasSubstr("column 8: there is no function"), HasSubstr("median")));
  EXPECT_THAT(errorIn("SELECT k, v FROM t GROUP BY k"), HasSubstr("column 11: v must be in GROUP BY"));
  EXPECT_THAT(errorIn("SELECT v FROM t a, t b"), HasSubstr("column 8: \"v\" could be any of 2 columns"));
  EXPECT_THAT(errorIn("SELECT 1 FROM t WHERE sum(v) > 1"), HasSubstr("column 23: an aggregate cannot be in WHERE"));
  EXPECT_THAT(errorIn("SELECT 1, year(v > 1) FROM t"), HasSubstr("column 11: year((v > 1)): a boolean cannot be cast"));
  EXPECT_THAT(errorIn("SELECT * FROM jobs.csv"), HasSubstr("column 15: expected a table, or a path in 'quotes'"));
  EXPECT_THAT(errorIn("SELECT \"v\" FROM t"), HasSubstr("write `v` for the column"));
}

TEST_F(Sql, WhatIsNotSupportedIsNamed) {
  const std::map<std::string, std::string> names = {
      {"SELECT k FROM t GROUP BY ROLLUP (k)", "ROLLUP"},
      {"WITH RECURSIVE r AS (SELECT 1) SELECT 1", "RECURSIVE"},
      {"INSERT INTO t VALUES (1, 2)", "INSERT"},
      {"SELECT * FROM t PIVOT (sum(v) FOR k IN (1))", "PIVOT"},
      {"SELECT 1 FROM t WHERE (k, v) IN (SELECT * FROM t)", "a row of several values"},
      {"SELECT 1 FROM t WHERE k > ALL (SELECT v FROM t)", "ANY or ALL"},
      {"SELECT 1; SELECT 2", "a second statement"},
      {"SELECT (SELECT v FROM t b WHERE b.k < t.k) FROM t", "by more than equalities"}};
  for (const auto& [text, name] : names)
    EXPECT_THAT(errorIn(text), AllOf(HasSubstr(name), HasSubstr("supported"), HasSubstr("line 1, column")));
}

TEST_F(Sql, AChainOfAliasesIsComputedOnce) {
  std::string items = "v AS c0";
  for (int i = 0; i < 100; ++i) items += fmt::format(", if(c{0} >= 0, c{0} + 1, c{0}) AS c{1}", i, i + 1);
  EXPECT_EQ(query("SELECT " + items + " FROM t").rdd<long>("c100").sum(), 1045);
}

TEST_F(Sql, NestingAndSizeHaveLimits) {
  EXPECT_EQ(query("SELECT " + times(150, "(") + "1" + times(150, ")")).count(), 1);
  EXPECT_EQ(query(times(100, "SELECT * FROM (") + "SELECT * FROM t" + times(100, ")")).count(), 10);
  EXPECT_EQ(query("SELECT 1" + times(300, " UNION ALL SELECT 2")).count(), 301);
  for (const char* opening : {"(", "NOT ", "- ", "abs(", "(SELECT ", "CASE ", "v[", "* FROM (SELECT ", "1 FROM (((("})
    EXPECT_THAT(errorIn("SELECT " + times(20'000, opening)),
                HasSubstr(opening[0] == '1' ? "expected" : "nested more than 200 deep"))
        << opening;
  EXPECT_THAT(errorIn("SELECT 1" + times(5000, " + 1")), HasSubstr("nested more than 1000 deep"));
  EXPECT_THAT(errorIn("SELECT 1" + times(5000, " UNION SELECT 2")), HasSubstr("more than 1000 tables and SELECTs"));
  EXPECT_THAT(errorIn("SELECT " + times(60, "(") + "true" + times(60, " BETWEEN true AND true)")),
              HasSubstr("more than 4000000 parts"));
}

TEST_F(Sql, IntervalsAreStoredAndListsAreRefusedByFiles) {
  const DataFrame lengths =
      query("SELECT v, (v - 1) * INTERVAL 25 HOURS AS length, split(v, '') AS digits FROM t WHERE v < 2");
  const std::vector<Row> expected = {{0L, faro::Interval{-90'000'000'000}}, {1L, faro::Interval{0}}};
  lengths.drop("digits").writeHdf5(path("t.h5"));
  lengths.drop("digits").writeCsv(path("folder"));
  EXPECT_EQ(ctx.read(path("t.h5")).collect(), expected);
  EXPECT_EQ(ctx.read(path("folder")).collect(), expected);
  EXPECT_THAT(errorOf([&] { lengths.writeCsv(path("t.csv")); }), HasSubstr("\"digits\" holds lists, which CSV cannot"));
  EXPECT_THAT(errorOf([&] { lengths.writeHdf5(path("u.h5")); }), HasSubstr("holds lists"));
  EXPECT_EQ(lengths.orderBy(faro::desc("digits")).cache().collect().at(0).at(2),
            faro::Value(faro::List{.items = {"1"}}));
}

}  // namespace
