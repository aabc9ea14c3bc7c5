// tests/programs compares frames with Spark and with SQLite. These are the things that those cannot see.

#include <climits>

#include "support/harness.hpp"

namespace {

using faro::col;
using faro::DataFrame;

class Frames : public FaroTest {
 protected:
  DataFrame pairs(long count, long keys, int partitions = 3) const {
    return pairsOf(ctx, count, keys, partitions).toDataFrame({"k", "v"});
  }
  std::string valueOf(const faro::Expr& formula) const {
    return faro::toString(pairs(1, 1).select(formula).collect().at(0).at(0));
  }
  std::string valueOf(const char* sql) const { return valueOf(faro::expr(sql)); }
};

TEST_F(Frames, RowsThatAreInPlaceAreNotShuffledAgain) {
  const DataFrame placed = pairs(1000, 10).repartition(4, "k").cache();
  EXPECT_EQ(shufflesOf([&] { placed.count(); }), 1);
  const DataFrame sums =
      placed.withColumnRenamed("k", "key").filter(col("v") >= 0).groupBy("key").agg({faro::sum("v")});
  EXPECT_EQ(shufflesOf([&] {
              EXPECT_EQ(placed.join(sums, col("k") == col("key")).groupBy({"k", "v"}).count().count(), 1000);
            }),
            0);
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(placed.withColumn("k", col("k") % 2).groupBy("k").count().count(), 2); }), 1);
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(placed.join(pairs(5, 5), "k", "full").count(), 1000); }), 1);
}

TEST_F(Frames, AShuffleRunsOnceForActionsOnTheSameColumns) {
  const DataFrame ordered = pairs(100, 10).orderBy(faro::desc("v"));
  EXPECT_EQ(
      shufflesOf([&] { EXPECT_EQ(ordered.collect().size() + ordered.count() + ordered.select("k").count(), 300); }), 1);
}

TEST_F(Frames, DropDuplicatesKeepsEachKeysFirstRow) {
  const DataFrame rows = pairs(9000, 1500).withColumn("text", col("v").cast("string"));
  using Kept = std::tuple<long, long, std::string>;
  std::vector<Kept> expected(1500);
  for (long k = 0; k < 1500; ++k) expected[k] = {k, k, std::to_string(k)};
  EXPECT_TRUE(sorted(rows.dropDuplicates("k").rdd<Kept>().collect()) == expected);
  EXPECT_EQ(rows.orderBy(faro::desc("v")).dropDuplicates("k").agg({faro::min("v")}).rdd<long>().first(), 7500);
  EXPECT_EQ(rows.unionWith(rows).dropDuplicates().count(), 9000);
}

TEST_F(Frames, ASampleIsThatOfTheDatasetWhateverColumnsAreRead) {
  const DataFrame some = pairs(10'000, 10).sample(0.1, 42);
  const Longs expected = pairsOf(ctx, 10'000, 10, 3).sample(0.1, 42).values().collect();
  EXPECT_NEAR(static_cast<double>(expected.size()), 1000, 120);
  EXPECT_EQ(some.rdd<long>("v").collect(), expected);
  EXPECT_EQ(some.count(), std::ssize(expected));
  EXPECT_EQ(some.filter("v >= 5000").count(), std::ranges::count_if(expected, [](long v) { return v >= 5000; }));
  EXPECT_THAT(errorOf([&] { some.sample(1.5, 1).count(); }), HasSubstr("fraction"));
}

TEST_F(Frames, UnpersistCancelsACacheAndLosesNoRows) {
  long reads = 0;
  const auto counted = ctx.range(0, 10, 1).map([&](long n) { return ++reads > 0 ? n : 0; });
  const DataFrame cancelled = counted.toDataFrame("n").cache().unpersist();
  EXPECT_EQ(cancelled.count() + cancelled.count(), 20);
  EXPECT_EQ(mostOf(reads), 20);
  const DataFrame kept = counted.toDataFrame("n").cache();
  kept.count();
  EXPECT_EQ(kept.unpersist().rdd<long>().sum(), 45);
}

TEST_F(Frames, ASmallSideIsBroadcastWithoutBeingAsked) {
  const DataFrame small = ctx.readCsv(write("small.csv", "k,v\n0,zero\n1.0,one\n"));
  const DataFrame large = pairs(900, 3);
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(large.join(small, "k").partitionSizes(), Longs(3, 200)); }), 0);
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(small.join(large, "k", "right").count(), 900); }), 0);
  EXPECT_THAT(large.join(small, "k").columns(), ElementsAre("k", "v", "v_right"));
}

TEST_F(Frames, NullKeysMatchNothingAndSpreadOut) {
  const DataFrame nulls = pairs(4000, 1, 4).withColumn("k", faro::when(col("v") < 0, 1));
  EXPECT_EQ(nulls.join(nulls, "k").count(), 0);
  for (const long size : nulls.join(nulls, "k", "full").partitionSizes()) EXPECT_NEAR(size, 2000, 200);
}

TEST_F(Frames, KeysOfDifferentTypesMatchByValue) {
  const DataFrame longs = ctx.parallelize({(1L << 53) + 1, 1L << 53, 2L}).toDataFrame("k");
  EXPECT_THAT(longs.join(ctx.parallelize({0x1p53, 2.5}).toDataFrame("k"), "k").rdd<long>().collect(),
              ElementsAre(1L << 53));
  EXPECT_THAT(errorOf([&] { longs.join(ctx.parallelize({"02"}).toDataFrame("k"), "k").count(); }),
              HasSubstr("k is a long on the left and a string"));
  EXPECT_THAT(errorOf([&] { longs.join(ctx.parallelize({2.5}).toDataFrame("k"), "k", "full").collect(); }),
              HasSubstr("9007199254740993 would change"));
  EXPECT_EQ(
      ctx.parallelize({"007", "1234567890123456789"}).toDataFrame("id").filter("id = 1234567890123456789").count(), 1);
}

TEST_F(Frames, AColumnWithNoValuesTakesTheTypeThatItMeets) {
  for (const char* text : {"k,w\n", "k,w\n,1\n"}) {
    const DataFrame none = ctx.readCsv(write("none.csv", text));
    EXPECT_EQ(pairs(3, 3).join(none, "k", "left").rdd<long>("k").sum(), 3);
    EXPECT_EQ(none.join(pairs(3, 3), "k", "full").dropna("k").rdd<long>("k").sum(), 3);
    EXPECT_EQ(none.select("k").unionWith(pairs(3, 3).select("k")).dropna().rdd<long>().sum(), 3);
  }
}

TEST_F(Frames, AColumnOfNullConstantsTakesTheTypeThatItMeets) {
  const DataFrame both = pairs(2, 2).withColumn("v", std::nullopt).unionWith(pairs(11, 2));
  EXPECT_EQ(both.agg({faro::max("v")}).rdd<long>().first(), 10);
}

TEST_F(Frames, SeveralColumnsNeedNoBraces) {
  const DataFrame frame = pairs(3, 2).select("v", "k", (col("v") * 2).alias("w"));
  EXPECT_EQ(frame.groupBy("k", "w").count().orderBy(faro::desc("k"), "w").rdd<long>("w").collect(), (Longs{2, 0, 4}));
  EXPECT_THAT(errorOf([&] { frame.select("k", "x"); }), HasSubstr(fmt::format("frames_test.cpp:{}", __LINE__)));
}

TEST_F(Frames, KeysOfSeveralPartsSortAsTheirColumnsDo) {
  using namespace std::string_literals;
  std::vector<std::tuple<std::string, long>> rows;
  for (const std::string& text : {""s, "\0"s, "\0\1"s, "a"s, "a\0"s, "a\0b"s, "ab"s, "\xff"s}) {
    for (const long number : {LONG_MIN, -256L, -1L, 0L, 255L, LONG_MAX}) rows.emplace_back(text, number);
  }
  const DataFrame frame = ctx.parallelize(rows, 8).toDataFrame({"text", "number"});
  const auto ordered = [&](const faro::Columns& keys) {
    return frame.orderBy(keys).rdd<std::tuple<std::string, long>>().collect();
  };
  EXPECT_EQ(ordered({"text", "number"}), rows);
  EXPECT_EQ(ordered({faro::desc("text"), faro::desc("number")}), decltype(rows)(rows.rbegin(), rows.rend()));
}

TEST_F(Frames, KeysOfTwoNumbersSortGroupAndJoin) {
  using Key = std::tuple<long, double>;
  std::vector<Key> rows;
  for (const long whole : {LONG_MIN, -1L, 0L, 1L, LONG_MAX}) {
    for (const double real : {HUGE_VAL, 2.5, 0.0, -1e-300, -HUGE_VAL}) rows.emplace_back(whole, real);
  }
  const DataFrame frame = ctx.parallelize(rows, 4).toDataFrame({"whole", "real"});
  const auto ordered = [](const DataFrame& keys) {
    return keys.orderBy({"whole", faro::desc("real")}).rdd<Key>().collect();
  };
  EXPECT_EQ(ordered(frame), rows);
  EXPECT_EQ(ordered(frame.unionWith(frame).distinct()), rows);
  EXPECT_EQ(ordered(frame.join(frame, {"whole", "real"}, "full")), rows);
}

TEST_F(Frames, RowsOfEveryWidthSurviveASortAndAnAggregation) {
  for (const int width : {3, 4, 8, 9, 16, 17}) {
    std::vector<faro::Expr> columns = {col("k")};
    std::vector<faro::Expr> totals;
    faro::Row last = {299L};
    faro::Row sums;
    for (long i = 0; i < width; ++i) {
      columns.push_back((col("v") + i).alias(fmt::format("c{}", i)));
      totals.push_back(faro::sum(columns.back().name()));
      last.emplace_back(299 + i);
      sums.emplace_back((299 * 150) + (300 * i));
    }
    const DataFrame wide = pairs(300, 300).select(columns);
    EXPECT_EQ(wide.orderBy(faro::desc("k")).collect().at(0), last);
    EXPECT_EQ(wide.groupBy("k").agg(totals).orderBy("k").collect().at(299), last);
    EXPECT_EQ(wide.agg(totals).collect().at(0), sums);
  }
}

TEST_F(Frames, APlanOfAnyLengthWritesAllItsRows) {
  DataFrame frame = pairs(20'000, 2, 1);
  for (int steps = 0; steps < 130; ++steps, frame = frame.filter("v >= 0")) {
    if (steps < 122) continue;
    frame.writeCsv(path("out.csv"), {.overwrite = true});
    EXPECT_EQ(ctx.readCsv(path("out.csv")).count(), 20'000) << steps;
  }
}

TEST_F(Frames, AFrameWithNoColumnsIsNotWritten) {
  const DataFrame none = pairs(3, 3).drop({"k", "v"});
  EXPECT_THAT(errorOf([&] { none.printCsv(); }), HasSubstr("no columns"));
  EXPECT_THAT(errorOf([&] { none.writeHdf5(path("out.h5")); }), HasSubstr("no columns"));
}

TEST_F(Frames, MissingValuesInHdf5AreNulls) {
  python(R"(
with h5py.File("in.h5", "w") as f:
    f["t/packed"], f["t/marked"], f["t/nan"] = np.int16([4, -999, 8]), np.float32([1e20, -1, 2]), [np.nan, 1, 2]
    f["t/packed"].attrs.update(scale_factor=0.5, _FillValue=np.int16(-999))
    f["t/marked"].attrs["missing_value"] = [1e20, -1]
    f["t/nan"].attrs.update(_FillValue=np.nan, missing_value="none")
)");
  const DataFrame table = ctx.readHdf5Table(path("in.h5"), "t");
  EXPECT_EQ(table.filter("packed > 100 OR marked > 100 OR nan > 100").count(), 0);
  EXPECT_EQ(
      (table.agg({faro::mean("packed"), faro::count("marked"), faro::sum("nan")}).rdd<double, long, double>().first()),
      std::tuple(3.0, 1L, 3.0));
  EXPECT_EQ(table.unionWith(table).filter("nan IS NULL").count(), 2);
}

TEST_F(Frames, RowsOfHdf5OutliveTheBuffersThatTheyWereReadInto) {
  python(R"(
with h5py.File("in.h5", "w") as f:
    f["v"] = np.arange(100_000)
)");
  const DataFrame table = ctx.readHdf5Table(path("in.h5"));
  const Longs expected = ctx.range(0, 100'000).collect();
  Longs collected;
  for (const faro::Row& row : table.collect()) collected.push_back(std::get<std::int64_t>(row.at(0)));
  EXPECT_TRUE(collected == expected);
  EXPECT_TRUE(table.cache().rdd<long>().collect() == expected);
}

TEST_F(Frames, EachOfManyHdf5FilesIsChecked) {
  python(R"(
for i in range(30):
    with h5py.File(f"{i}.h5", "w") as f:
        f["t/v"], f["odd/v"] = np.full(i, i), [0.5 if i >= 24 else 1]
        if i % 9 == 8:
            f["rare"] = [i]
)");
  const std::string glob = path("*.h5");
  Longs expected;
  for (long i = 0; i < 30; ++i) expected.insert(expected.end(), i, i);
  EXPECT_EQ(ctx.readHdf5Table(glob, "t").rdd<long>().collect(), expected);
  EXPECT_THAT(errorOf([&] { ctx.readHdf5Table(glob, "odd"); }),
              AllOf(HasSubstr("has other columns or types than in"), HasSubstr("/0.h5")));
  EXPECT_THAT(ctx.readHdf5<long>(glob, "rare", {.skipMissing = true}).collect(), ElementsAre(8, 17, 26));
  EXPECT_THAT(errorOf([&] { ctx.readHdf5<long>(glob, "typo", {.skipMissing = true}); }),
              HasSubstr("29.h5 has no dataset \"typo\""));
}

TEST_F(Frames, SomeDatasetsOfAGroupMakeATable) {
  python(R"(
with h5py.File("in.h5", "w") as f:
    f["run/x"], f["run/y"], f["run/calibration"] = [1, 2], [3, 4], [1, 2, 3]
)");
  const std::string file = path("in.h5");
  EXPECT_THAT(errorOf([&] { ctx.readHdf5Table(file); }), HasSubstr("the file's tables: \"/run\""));
  EXPECT_THAT(errorOf([&] { ctx.readHdf5Table(file, "/run"); }), HasSubstr("as in /run/{a,b}"));
  EXPECT_THAT((ctx.readHdf5Table(file, "/run/{y, x}").rdd<long, long>().collect()),
              ElementsAre(LongPair(3, 1), LongPair(4, 2)));
}

TEST_F(Frames, FramesSpill) {
  const faro::Context small(MPI_COMM_WORLD, {.memory = 65'536});
  const DataFrame rows =
      pairsOf(small, 40'000, 20'000, 3).toDataFrame({"k", "v"}).withColumn("k", faro::concat({"key ", col("k")}));
  const DataFrame result = rows.join(rows.groupBy("k").agg({faro::min("v")}), "k").orderBy("v").cache();
  EXPECT_EQ(result.rdd<long>(col("v") % 20'000 - col("min_v")).distinct().collect(), Longs{0});
  EXPECT_EQ(result.rdd<long>("v").collect(), small.range(0, 40'000).collect());
  EXPECT_GT(small.metrics().bytesSpilled, 0);
}

TEST_F(Frames, SeveralDistinctCountsGiveTheirGroupsInOneOrder) {
  python(R"(
with h5py.File("in.h5", "w") as f:
    f["k"], f["a"], f["b"] = np.arange(9000) % 700, np.arange(9000) % 3, np.arange(9000) % 11
)");
  const auto groups = [&](const DataFrame& rows) {
    return rows.groupBy("k").agg({faro::countDistinct("a"), faro::countDistinct("b")}).collect();
  };
  // The table's chunks are large, and those that are made from records start with a single row.
  const DataFrame table = ctx.readHdf5Table(path("in.h5")).select({"k", "a", "b"});
  const std::vector<faro::Row> expected = groups(table);
  EXPECT_TRUE(groups(table.rdd<long, long, long>().toDataFrame({"k", "a", "b"})) == expected);
  EXPECT_EQ(expected.at(0).at(2), faro::Value(11L));
}

TEST_F(Frames, VarianceStaysAccurateBesideALargeMean) {
  EXPECT_NEAR(pairs(1001, 1).agg({faro::varPop(col("v") + 1e12)}).rdd<double>().first(), 83'500, 1e-3);
}

TEST_F(Frames, AggregatesCombineInFormulasAndKeepTheirTypes) {
  const DataFrame days = pairs(4, 2).withColumn("day", faro::dateAdd(faro::lit(faro::Date{0}), col("v")));
  const DataFrame result = days.groupBy("k").agg(
      {(faro::sum("v") / faro::count()).alias("ratio"), faro::max("day"), faro::min(col("v") > 0).alias("all")});
  EXPECT_EQ(result.orderBy("k").showString(), R"(+---+-----+----------+-----+
|  k|ratio|   max_day|  all|
+---+-----+----------+-----+
|  0|  1.0|1970-01-03|false|
|  1|  2.0|1970-01-04| true|
+---+-----+----------+-----+

)");
}

TEST_F(Frames, EverydayFunctionsGiveWhatSparksDo) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"upper('stra\u00dfe \u00e9')", "STRASSE \u00c9"},
      {"length('\u65e5\u672c')", "2"},
      {"substring('\u00e9lan', -3, 2)", "la"},
      {"trim('  a b ')", "a b"},
      {"replace('aXbX', 'X', '--')", "a--b--"},
      {"split_part('a-b-c', '-', -1)", "c"},
      {"'a_c' LIKE 'a\\_%' AND 'abc' NOT LIKE '%b'", "true"},
      {"concat('n', 1, 0.5, true)", "n10.5true"},
      {"round(2.675, 2)", "2.68"},
      {"round(-1250, -2)", "-1300"},
      {"floor(-0.5)", "-1"},
      {"year('2024-02-29') * 100 + month('2024-02-29')", "202402"},
      {"dayofweek('2024-02-29')", "5"},
      {"dayofyear(date '2024-12-31')", "366"},
      {"hour('1969-12-31 23:59:58')", "23"},
      {"datediff('2024-03-01', '2023-03-01')", "366"},
      {"date_add('2024-02-28', 2)", "2024-03-01"},
      {"date_trunc('MONTH', '1969-12-31 23:59:58')", "1969-12-01 00:00:00"},
      {"date_trunc('hour', '1969-12-31 23:59:58')", "1969-12-31 23:00:00"},
      {"CAST(1700000000 AS timestamp)", "2023-11-14 22:13:20"},
      {"timestamp_seconds(-0.25)", "1969-12-31 23:59:59.75"},
      {"CAST(timestamp '1969-12-31 23:59:59.75' AS long)", "-1"},
      {"CAST(timestamp '1969-12-31 23:59:59.75' AS double)", "-0.25"},
      {"round(atan2(sin(1), cos(1)) + tan(0), 6)", "1.0"},
      {"7.5 DIV 2", "3"},
      {"coalesce(nullif(-9999.0, -9999), nullif(2, 3))", "2.0"},
      {"CAST('1e3' AS double)", "1000.0"},
      {"9007199254740993 > 9007199254740992.0", "true"},
      {"-9223372036854775808 % -1", "0"}};
  for (const auto& [sql, expected] : cases) EXPECT_EQ(valueOf(sql), expected) << sql;
}

TEST_F(Frames, AGuardedFormulaFailsOnlyOnTheRowsThatReachIt) {
  EXPECT_EQ(
      valueOf(faro::when(col("v") != 0, 1 / col("v")).when(col("v") == 0, -1).otherwise(LONG_MAX + (col("v") + 1))),
      "-1.0");
  EXPECT_EQ(valueOf(col("v") != 0 && 1 / col("v") > 0), "false");
  EXPECT_THAT(errorOf([&] { valueOf(1 / col("v")); }), AllOf(HasSubstr("division by zero"), HasSubstr("in select at")));
  EXPECT_THAT(errorOf([&] { valueOf(LONG_MAX + (col("v") + 1)); }), HasSubstr("integer overflow"));
}

TEST_F(Frames, MistakesAreNamed) {
  const DataFrame frame = ctx.parallelize({std::pair(std::string("x"), 1L)}).toDataFrame({"city", "income"});
  EXPECT_THAT(errorOf([&] { frame.groupBy("ctiy"); }),
              HasSubstr("no column \"ctiy\"; the nearest names are: \"city\""));
  EXPECT_THAT(errorOf([&] { frame.filter("income >"); }), HasSubstr("expected a value or a column's name at the end"));
  EXPECT_THAT(errorOf([&] { frame.filter("income > 2024-01-31"); }), HasSubstr("'quotes'"));
  EXPECT_THAT(errorOf([&] { frame.filter("lenght(city) > 1"); }), HasSubstr("\"length\""));
  EXPECT_THAT(errorOf([&] { frame.filter("income").count(); }), HasSubstr("must be a boolean"));
  EXPECT_THAT(errorOf([&] { frame.filter("\"city\" = 'x'"); }), HasSubstr("`city` for the column"));
  EXPECT_THAT(errorOf([&] { frame.select({"city", "city"}); }), HasSubstr("two columns"));
  EXPECT_THAT(errorOf([&] { frame.groupBy("city").agg({col("income")}); }), HasSubstr("not an aggregate"));
  EXPECT_THAT(errorOf([&] { faro::expr(std::string(100'000, '(')); }), HasSubstr("nested"));
}

struct Reading {
  std::uint8_t sensor;
  std::optional<float> level;
  bool operator==(const Reading&) const = default;
};

TEST_F(Frames, RecordsBecomeRowsAndComeBack) {
  const std::vector<Reading> readings = {{1, 0.5F}, {200, std::nullopt}};
  const DataFrame frame = ctx.parallelize(readings, 5).toDataFrame({"sensor", "level"});
  EXPECT_EQ(frame.rdd<Reading>().collect(), readings);
  EXPECT_EQ(frame.rdd<Reading>().getNumPartitions(), 5);
  EXPECT_THAT(errorOf([&] { frame.rdd<double>("level").count(); }), HasSubstr("has a null"));
  EXPECT_THAT(errorOf([&] { frame.rdd<std::int8_t>("sensor").count(); }), HasSubstr("200 does not fit"));
  EXPECT_THAT(errorOf([&] { frame.rdd<long>("level"); }), HasSubstr("is a double, not a long"));
}

TEST_F(Frames, TextCannotSteerTheTerminal) {
  EXPECT_THAT(ctx.parallelize({"\x1b[2J"}).toDataFrame("\a").showString(),
              AllOf(HasSubstr("\\x1b[2J"), HasSubstr("\\a")));
}

}  // namespace
