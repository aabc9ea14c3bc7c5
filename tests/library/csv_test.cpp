#include <cmath>
#include <format>
#include <random>

#include "fuzz/csv_blocks.hpp"
#include "library/csv_support.hpp"

namespace {

using faro::CsvOptions;
using faro::DataFrame;
using faro::Row;
using namespace std::string_literals;

TEST_F(Csv, EveryBlockSizeGivesTheRowsThatWereWritten) {
  const std::array<std::string, 10> pieces = {"a", "1,2,3",   "\n", "\r\n", "\"", "\"\"", ",", "\n\"x\",\"y\",\"z\"\n",
                                              " ", "5\" nail"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    std::string text = "a,b,c\n";
    std::vector<Row> rows(1 + (random() % 6));
    for (Row& row : rows) {
      for (const char* end : {",", ",", random() % 2 == 0 ? "\r\n" : "\n"}) {
        std::string cell = row.empty() ? "r" : "";
        for (std::size_t left = random() % 4; left > 0; --left) cell += pieces.at(random() % pieces.size());
        const bool bare =
            cell.find_first_of(",\r\n") == std::string::npos && !cell.starts_with('"') && !cell.starts_with(' ');
        row.push_back(bare && cell.empty() ? faro::Value() : cell);
        for (std::size_t at = 0; !bare && (at = cell.find('"', at)) != std::string::npos; at += 2)
          cell.insert(at, 1, '"');
        text += (bare ? cell : '"' + cell + '"') + end;
      }
    }
    const std::string file = write("in.csv", text);
    for (long size = 1; size <= std::ssize(text); size += 1 + (size / 12)) {
      EXPECT_TRUE(ctx.readCsv(file, {.inferSchema = false, .blockSize = size}).collect() == rows)
          << "blockSize " << size << "\n"
          << text;
    }
  }
}

TEST_F(Csv, ANullMarkIsFoundAmongQuotedText) {
  EXPECT_EQ(summary("\"a\",\"b\"\n\"Ann\",\"x\"\n\"\\N\",\"y\"\n"), "a:string b:string | Ann x | NULL y");
}

TEST_F(Csv, DottedDatesPutTheDayFirstUnlessSomethingSaysOtherwise) {
  EXPECT_EQ(summary("d\n01.02.2024\n"), "d:date | 2024-02-01");
  EXPECT_EQ(summary("d\n01.02.2024\n", {.dateOrder = faro::DateOrder::monthFirst}), "d:date | 2024-01-02");
  EXPECT_EQ(summary("d\n01.02.2024\n12.31.2024\n"), "d:date | 2024-01-02 | 2024-12-31");
}

TEST_F(Csv, ManyRowsCanBeSkippedAfterTheHeader) {
  std::string text = "n\n";
  for (int n = 0; n < 30'002; ++n) text += std::to_string(n) + "\n";
  EXPECT_EQ(summary(text, {.skipAfterHeader = 30'000}), "n:long | 30000 | 30001");
}

TEST_F(Csv, AnyBytesGiveTheSameRowsOrAnErrorAtEveryBlockSize) {
  std::mt19937 random(2);
  int tables = 0;
  for (int trial = 0; trial < 250; ++trial) {
    std::string text = trial % 2 == 0 ? "a,b\n" : "";
    for (std::size_t left = random() % 24; left > 0; --left)
      text += std::array{"\"", ",", "\n", "1,2\n", "\"x\",y\n", "\r\n", "7", ";", " ", "\xff", ".5"}.at(random() % 11);
    const std::optional<std::vector<Row>> whole = rowsInBlocks(ctx, write("in.csv", text), 1 << 20);
    EXPECT_TRUE(rowsInBlocks(ctx, path("in.csv"), 1 + (random() % 9)) == whole) << text;
    tables += whole ? 1 : 0;
  }
  EXPECT_GT(tables, 20);
}

TEST_F(Csv, ACellMayBeLongerThanBlocksAndBuffers) {
  std::string cell;
  while (cell.size() < 400'000) cell += "1,looks like a row\n";
  const auto frame = csv("a,b\n1,\"" + cell + "\"\n2,x\n", {.blockSize = 150'000});
  EXPECT_THAT(frame.select(faro::length("b")).rdd<long>().collect(), ElementsAre(cell.size(), 1));
}

TEST_F(Csv, TypesHoldForTheWholeInput) {
  std::string text = "a,b,c,d\n";
  for (int row = 0; row < 30'000; ++row) text += "1,2,3,2024-01-31\n";
  const DataFrame frame = csv(text + "1.5,x,,2024-01-31 12:00\n");
  EXPECT_EQ(summary(frame.filter("c IS NULL")),
            "a:double b:string c:long d:timestamp | 1.5 x NULL 2024-01-31 12:00:00");
}

TEST_F(Csv, InferenceNeverDestroysData) {
  for (const std::string cell : {"00501", "+15551234567", "12345678901234567890", "12E3", "1d", "2024-02", "12:30:00",
                                 "1.2.3", "192.168.100.200", "2024-01-01 00:00:00.123456789", "nan"}) {
    EXPECT_EQ(summary("x\n" + cell + "\n"), "x:string | " + cell);
  }
  EXPECT_EQ(summary("x\n9007199254740993\n0.5\n"), "x:string | 9007199254740993 | 0.5");
  EXPECT_EQ(summary("n,code\nNA,NA\n1,FR\n"), "n:long code:string | NULL NA | 1 FR");
  EXPECT_EQ(summary("n,d\n+1,1e3\n-2,nan\n3,.5\n"), "n:long d:double | 1 1000.0 | -2 NaN | 3 0.5");
}

TEST_F(Csv, NumbersReadAsTheCLibraryReadsThem) {
  std::mt19937_64 random(3);
  std::string text = "x\n";
  std::vector<double> expected;
  for (int row = 0; row < 5000; ++row) {
    const std::string cell = fmt::format("{}{}.{}", row % 2 == 0 ? "-" : "", random() >> (4 + (random() % 60)),
                                         random() >> (20 + (random() % 44)));
    text += cell + "\n";
    expected.push_back(std::stod(cell));
  }
  EXPECT_EQ(csv(text).rdd<double>().collect(), expected);

  text = "x\n";
  Longs integers;
  for (int row = 0; row < 5000; ++row)
    text += std::to_string(integers.emplace_back(static_cast<long>(random()) >> (random() % 64))) + "\n";
  EXPECT_EQ(csv(text).rdd<long>().collect(), integers);
  for (const std::string odd : {"-", "--1", "1-2", "1..2", "-01", "1.5x"})
    EXPECT_EQ(summary("x\n1\n" + odd + "\n"), "x:string | 1 | " + odd);
}

TEST_F(Csv, IsoTimesOfEveryLengthAreTheMomentsThatTheyName) {
  std::mt19937_64 random(6);
  std::string text = "t\n";
  std::vector<faro::Timestamp> expected;
  for (int row = 0; row < 3000; ++row) {
    const std::chrono::sys_seconds second(
        std::chrono::seconds(static_cast<long>(random() % 300'000'000'000) - 60'000'000'000));
    const std::string fraction = std::to_string(1'000'000 + (random() % 1'000'000)).substr(1, row % 7);
    text += std::format("{0:%F}{1}{0:%T}{2}{3}{4}\n", second, "T "[row % 2], fraction.empty() ? "" : ".", fraction,
                        row % 3 == 0 ? "Z" : "");
    expected.push_back(
        {(second.time_since_epoch().count() * 1'000'000) + std::stol((fraction + "000000").substr(0, 6))});
  }
  EXPECT_TRUE(csv(text).rdd<faro::Timestamp>().collect() == expected);
  for (const std::string odd : {"2023-02-29", "2024-13-01", "0000-01-01", "2024-01-01 24:00:00", "2024-01-01T00:00:60",
                                "2024-01-01_00:00:00", "2024-01-0x"})
    EXPECT_EQ(summary("x\n2024-02-29\n" + odd + "\n"), "x:string | 2024-02-29 | " + odd);
}

TEST_F(Csv, LongDecimalsRoundCorrectlyEvenHalfWayBetweenDoubles) {
  std::mt19937_64 random(4);
  std::string text = "x\n";
  std::vector<double> expected;
  const auto add = [&](const std::string& cell) {
    text += cell + "\n";
    expected.push_back(std::stod(cell));
  };
  for (int row = 0; row < 20'000; ++row) {
    const double below = std::ldexp(static_cast<double>(random() >> 11), -static_cast<int>(random() % 75));
    const long double half = (static_cast<long double>(below) + std::nextafter(below, HUGE_VAL)) / 2;
    add(fmt::format("{:.25f}", row % 2 == 0 ? half : -half).substr(0, 18 + (random() % 11)));
  }
  for (const char* edge : {"4503599627370496.5", "4503599627370497.5", "0.99999999999999999", "-0.00000000000000000"})
    add(edge);
  EXPECT_EQ(csv(text).rdd<double>().collect(), expected);
  EXPECT_EQ(summary("x\n1.5\n01.2345678901234567\n"), "x:string | 1.5 | 01.2345678901234567");
  EXPECT_EQ(summary("x\n1.5\n1.2345678.901234567\n"), "x:string | 1.5 | 1.2345678.901234567");
}

TEST_F(Csv, FilesAsPeopleSaveThemReadAsACleanOneDoes) {
  const std::string clean = "name:string sum:double day:date | Ann 1234.5 2024-01-31 | Bo B 2.0 2024-02-01";
  for (const std::string text :
       {"name,sum,day\nAnn,1234.5,2024-01-31\nBo B,2,2024-02-01",
        "\xef\xbb\xbfname;sum;day\r\nAnn;1.234,5;31.01.2024\r\nBo B;2;01.02.2024\r\n",
        "name\tsum\tday\rAnn\t1234,5\t31/01/2024\rBo B\t2\t1/2/2024\r",
        "sep=|\nname|sum|day\nAnn|1 234.5|1/31/2024\nBo B|2|2/1/2024\n",
        "Sales\nToday, at 9\n\nname,sum,day\n\nAnn,\"1,234.5\",\"January 31, 2024\"\n,,\nBo B,2,1 Feb 2024\n  \n\n",
        "Sales,,\n,,\nname,sum,day\nAnn,1234.5,31-Jan-2024\nBo B,2,2024/02/01\n",
        "# made by a program\n name , sum , day \nAnn, 1234.5, 2024-01-31\nBo B, 2, 2024-02-01\n",
        "\"name\",\"sum\",\"day\"\n\"Ann\",\"1234.5\",\"2024-01-31\"\n\"Bo B\",\"2\",\"2024-02-01\"\n",
        "name,sum,day,\nAnn,1234.5,2024-01-31,\nBo B,2,2024-02-01,\n",
        "name,sum,day\nAnn,1234.5,2024-01-31,\nBo B,2,2024-02-01,\n",
        "NAME,Sum,DAY\nAnn,1234.5,2024-01-31\nBo B,2,2024-02-01\n"}) {
    EXPECT_EQ(summary(csv(text).select({"name", "sum", "day"})), clean) << text;
  }
  EXPECT_EQ(summary("1,x\n2,y\n"), "_c0:long _c1:string | 1 x | 2 y");
  EXPECT_EQ(summary("t\n2024-01-31T13:05:00+05:30\n1/31/2024 1:05 PM\n"),
            "t:timestamp | 2024-01-31 07:35:00 | 2024-01-31 13:05:00");
}

TEST_F(Csv, SparseRowsAndOddHeadersAreNeverTakenForTitles) {
  EXPECT_EQ(summary("name,note,,\nAl,hi,,\nBo,yo,,\n"), "name:string note:string | Al hi | Bo yo");
  EXPECT_EQ(summary("name,\nAl,\nCy,x\nDi,y\n"), "name:string _c1:string | Al NULL | Cy x | Di y");
  EXPECT_EQ(summary("#id,name\na,Al\nb,Bo\n"), "#id:string name:string | a Al | b Bo");
  EXPECT_EQ(summary("00501,1.5\n10001,2.5\n"), "_c0:string _c1:double | 00501 1.5 | 10001 2.5");
  for (const char* text :
       {"Al,\nCy,x\nDi,y\n", "a,b,,\nc,d,e,f\ng,h,i,j\n", "#ff0000,red\n#00ff00,green\n#0000ff,blue\n"}) {
    EXPECT_EQ(csv(text, {.header = false}).select("_c1").count(), 3) << text;
  }
  for (const char* text : {"name,city\nAl,Paris,FR,x\nBo,Rome,IT,y\nCy,Oslo,NO,z\n",
                           "name\nSmith, John\nDoe, Jane\nRoe, Rick\n", "Title,,\na,b,c\nx,y,z\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr(".skipRows")) << text;
  }
  EXPECT_THAT(refusal("1,Al,-\n2,Bo,1.5\n3,Cy,2.5\n"), HasSubstr(".header"));
}

TEST_F(Csv, WhatIsAmbiguousNamesTheOptionThatSettlesIt) {
  EXPECT_THAT(refusal("a;b\n1,234;x\n007;z\n", {.types = {{"a", faro::Type::float64}}}), HasSubstr(".decimal"));
  write("mixed/a.csv", "k,v\na,1.234\n");
  write("mixed/b.csv", "k;v\nc;1,5\n");
  EXPECT_THAT(errorOf([&] { ctx.readCsv(path("mixed")).collect(); }), HasSubstr("may differ in their decimal marks"));
  EXPECT_THAT(refusal("d\n01/02/2024\n"), AllOf(HasSubstr("column \"d\""), HasSubstr(".dateOrder")));
  EXPECT_EQ(summary("d\n01/02/2024\n", {.dateOrder = faro::DateOrder::monthFirst}), "d:date | 2024-01-02");
  EXPECT_THAT(refusal("a;b\nx;1.234\n"), HasSubstr(".decimal"));
  EXPECT_EQ(summary("a;b\nx;1.234\n", {.decimal = ','}), "a:string b:long | x 1234");
  EXPECT_EQ(summary("a;b\n0,5;1.234\n"), "a:double b:long | 0.5 1234");
  EXPECT_THAT(refusal("land,2019,2020\nPeru,5,6\n"), HasSubstr(".header"));
  EXPECT_THAT(refusal("x,t\nm,s\n1,2\n3,4\n"), AllOf(HasSubstr("line 2"), HasSubstr(".skipAfterHeader")));
  EXPECT_EQ(summary("a,b,c,d\n9223372036854775807,0.12345678901234568,9007199254740993,9223372036854775808\n"
                    "-123456789,-1.5e-07,0.5,1\n"),
            "a:long b:double c:string d:string | 9223372036854775807 0.12345678901234568 9007199254740993 "
            "9223372036854775808 | -123456789 -1.5E-7 0.5 1");
  EXPECT_THAT(refusal("Who,,What\nname,city,age\nAl,Rome,3\nBo,Oslo,4\n"), HasSubstr(".skipAfterHeader"));
  EXPECT_EQ(summary("a, b, c\n1,\"x, y\", z\n"), "a:long b:string c:string | 1 x, y z");
  EXPECT_EQ(summary("x,t\nm,s\n1,2\n3,4\n", {.skipAfterHeader = 1}), "x:long t:long | 1 2 | 3 4");
  EXPECT_THAT(refusal("a\nok\ncaf\xe9\n"), AllOf(HasSubstr("line 3"), HasSubstr(".encoding")));
  EXPECT_EQ(summary("a\ncaf\xe9\n", {.encoding = "windows-1252"}), "a:string | caf\u00e9");
  EXPECT_THAT(refusal("\xff\xfe"
                      "a\0\n\0"s),
              HasSubstr(".encoding"));
  EXPECT_EQ(summary("\xff\xfe"
                    "a\0\n\0"
                    "7\0"s,
                    {.encoding = "UTF-16"}),
            "a:long | 7");
}

TEST_F(Csv, ABadRowIsAnErrorWithItsFileAndLine) {
  const std::string start = "a,b\n1,\"x\ny\"\n2,z\n";
  for (const long size : {0, 3}) {
    EXPECT_THAT(refusal(start + "3\n4,w\n", {.blockSize = size}),
                HasSubstr("in.csv, line 5: the row has 1 cell(s), where 2"));
    EXPECT_THAT(errorOf([&] { csv(start + "3,w,extra\n", {.blockSize = size}).count(); }),
                HasSubstr("line 5: the row has 3"));
    EXPECT_THAT(refusal(start + "3,\"open\n4,w\n", {.blockSize = size}),
                HasSubstr("line 5: a quote in this row is never closed"));
    EXPECT_THAT(refusal(start + "3,\"a\"b\n", {.blockSize = size}),
                AllOf(HasSubstr("line 5"), HasSubstr("closing quote")));
  }
  EXPECT_THAT(errorOf([&] { csv("name,v\nAl,1\n\"Bo,2\nCy,3\n\"Di\",4\n").select("v").count(); }),
              HasSubstr("quote left open"));
  // Both rows are bad, and each may be on a rank of its own, of which the quicker reports.
  EXPECT_THAT(refusal("a,b\nx,y,z\np,q,r\n"), testing::ContainsRegex("line [23]: the row has 3"));
  EXPECT_THAT(refusal("a,b\n1,2\nx,3\n", {.types = {{"a", faro::Type::int64}}}),
              HasSubstr("line 3, column \"a\": \"x\" is not a long"));
}

TEST_F(Csv, OnlyTheColumnsThatAQueryUsesAreParsed) {
  const DataFrame frame = csv("n,ambiguous,broken\n1,01/02/2024,\xff\n");
  EXPECT_EQ(summary(frame.withColumn("m", faro::col("broken")).orderBy("n").agg({faro::sum("n")})), "sum_n:long | 1");
}

TEST_F(Csv, FilesAreMatchedByColumnName) {
  write("all/1.csv", "a,b\n1,x\n");
  write("all/2.csv", "B;a\ny;2.5\n");
  write("all/3.csv", "");
  EXPECT_EQ(summary(ctx.readCsv(path("all"))), "a:double b:string | 1.0 x | 2.5 y");
  write("all/4.csv", "a\n3\n");
  EXPECT_THAT(errorOf([&] { ctx.readCsv(path("all")); }), HasSubstr("4.csv lacks the column \"b\""));
}

class RoundTrip : public Csv {
 protected:
  DataFrame awkward() const {
    using Wide =
        std::tuple<std::optional<std::string>, std::optional<std::string>, std::optional<long>, std::optional<double>,
                   std::optional<bool>, std::optional<faro::Date>, std::optional<faro::Timestamp>>;
    std::vector<Wide> rows(1);
    for (const char* text : {"a/b", "..", "007", "7", "", " pad ", "NA", "\\N", "say \"hi\"", "a,b;c", "two\r\nlines",
                             "true", "%2F", "__HIVE_DEFAULT_PARTITION__", "\u00e9"}) {
      const long n = std::ssize(rows);
      rows.emplace_back(text, std::to_string(n), n << 58, std::pow(10.0, 3 * n - 9), n % 2 == 0,
                        faro::Date{static_cast<int>(-n * 999)}, faro::Timestamp{n * 1'000'000'000'010});
    }
    return ctx.parallelize(rows, 3).toDataFrame({"s", "digits", "a/b", "2024", "_flag", "day", "time"});
  }
  static void expectSame(const DataFrame& read, const DataFrame& written) {
    EXPECT_EQ(summary(read.orderBy("digits")), summary(written.orderBy("digits")));
    EXPECT_TRUE(read.orderBy("digits").collect() == written.orderBy("digits").collect());
  }
};

TEST_F(RoundTrip, TypesNullsAndAwkwardValuesSurviveEveryFormat) {
  const DataFrame frame = awkward();
  for (const char* name : {"one.csv", "one.tsv", "one.csv.gz", "one.csv.zst", "parts"}) {
    frame.writeCsv(path(name));
    expectSame(ctx.readCsv(path(name)), frame);
  }
  for (const faro::Names& by : {faro::Names{"s"}, {"digits", "_flag"}, {"a/b", "2024", "day", "time"}}) {
    frame.writeCsv(path("hive"), {.overwrite = true, .partitionBy = by});
    expectSame(ctx.readCsv(path("hive")), frame);
  }
  for (const faro::Compression compression : {faro::Compression::none, faro::Compression::gzip}) {
    frame.writeHdf5(path("out.h5"), "runs/first", {.overwrite = true, .compression = compression});
    expectSame(ctx.readHdf5Table(path("out.h5"), "runs/first"), frame);
    expectSame(ctx.readHdf5Table(path("out.h5"), "runs/first/digits"), frame.select("digits"));
  }
}

TEST_F(RoundTrip, OneColumnAndNoRowsSurviveToo) {
  const DataFrame column = awkward().select("digits");
  column.writeCsv(path("column.csv"));
  expectSame(ctx.readCsv(path("column.csv")), column);
  const DataFrame none = awkward().limit(0);
  none.writeCsv(path("parts"));
  none.writeCsv(path("hive"), {.partitionBy = "day"});
  none.writeHdf5(path("out.h5"));
  for (const DataFrame& read :
       {ctx.readCsv(path("parts")), ctx.readCsv(path("hive")), ctx.readHdf5Table(path("out.h5"))})
    expectSame(read, none);
}

TEST_F(RoundTrip, MoreFoldersThanAreSyncedAtOnce) {
  const DataFrame rows = pairsOf(ctx, 150, 150, 1).toDataFrame({"k", "v"}).withColumn("j", faro::col("k"));
  rows.writeCsv(path("out"), {.partitionBy = {"k", "j"}});
  EXPECT_EQ(ctx.readCsv(path("out")).filter("k = v AND j = v").count(), 150);
}

TEST_F(RoundTrip, OverwritingLeavesNoOldFoldersAndKeepsOtherFiles) {
  csv("k,v\na,1\nb,2\nc,3\n").writeCsv(path("out"), {.partitionBy = "k"});
  write("out/k=b/.notes", "mine");
  const DataFrame some = ctx.readCsv(path("out")).filter("k = 'a'");
  EXPECT_THAT(errorOf([&] { some.writeCsv(path("out")); }), HasSubstr("already exists"));
  some.writeCsv(path("out"), {.overwrite = true, .partitionBy = "k"});
  EXPECT_THAT(filesIn("out"), ElementsAre("_SUCCESS", "_schema", "k=a", "k=b"));
  EXPECT_THAT(filesIn("out/k=b"), ElementsAre(".notes"));
  EXPECT_EQ(summary(ctx.readCsv(path("out/*/part-*"))), "v:long k:string | 1 a");
}

TEST_F(RoundTrip, Hdf5TablesAgreeWithH5py) {
  python(R"(
with h5py.File("in.h5", "w") as f:
    f["g/id"], f["g/xy"], f["g/name"], f["g/note"] = np.array([1, 2], ">u2"), [[0.5, 1], [2, 3]], ["a", "b"], 7
    f["t"] = np.array([(True, b"x"), (False, b"yz")], [("ok", "?"), ("tag", "S2")])
    f["uneven/a"], f["uneven/b"] = [1], [1, 2]
    f.create_group("empty")
)");
  EXPECT_EQ(summary(ctx.readHdf5Table(path("in.h5"), "g")),
            "id:long name:string xy_0:double xy_1:double | 1 a 0.5 1.0 | 2 b 2.0 3.0");
  EXPECT_EQ(summary(ctx.readHdf5Table(path("in.h5"), "t")), "ok:boolean tag:string | true x | false yz");
  EXPECT_THAT(errorOf([&] { ctx.readHdf5Table(path("in.h5"), "uneven"); }), HasSubstr("differ in length"));
  EXPECT_EQ(summary(ctx.readHdf5Table(path("in.h5"))), summary(ctx.readHdf5Table(path("in.h5"), "t")));
  EXPECT_THAT(errorOf([&] { ctx.readHdf5Table(path("in.h5"), "empty"); }),
              HasSubstr(R"(tables: "/", "/g", "/uneven")"));

  csv("old,n\n1,2\n").writeHdf5(path("in.h5"), "out");
  const DataFrame frame = csv("n,s,d\n1,x,\n2,y,0.5\n");
  EXPECT_THAT(errorOf([&] { frame.writeHdf5(path("in.h5"), "out"); }), HasSubstr("already has a table"));
  frame.writeHdf5(path("in.h5"), "out", {.overwrite = true});
  python(R"(
f = h5py.File("in.h5")
out = f["out"]
assert sorted(out) == ["_nulls", "d", "n", "s"] and list(out["n"]) == [1, 2] and list(out["s"].asstr()) == ["x", "y"] and "g/id" in f
assert np.isnan(out["d"][0]) and list(out["_nulls/d"]) == [True, False]
)");
}

class CsvSamples : public Csv {
 protected:
  void SetUp() override {
    if (samplesFolder().empty()) GTEST_SKIP() << "these need --samples=FOLDER";
  }
  DataFrame sample(const std::string& name, const CsvOptions& options = {}) const {
    return ctx.readCsv(samplesFolder() + "/csv/" + name, options);
  }
};

TEST_F(CsvSamples, TheirCellsAreThoseThatPythonReads) {
  const Strings names = {"countries",
                         "regions",
                         "penguins_raw",
                         "spectrum/comma_in_quotes",
                         "spectrum/empty",
                         "spectrum/escaped_quotes",
                         "spectrum/newlines",
                         "spectrum/simple",
                         "spectrum/simple_crlf",
                         "spectrum/utf8"};
  for (const std::string& name : names)
    sample(name + ".csv", {.inferSchema = false, .blockSize = 5000}).writeCsv(path(name + ".csv"));
  python(fmt::format(R"(
import csv, glob
copies = glob.glob("**/*.csv", recursive=True)
assert len(copies) == 10
for name in copies:
    ours, theirs = (list(csv.reader(open(folder + name, newline="", encoding="utf-8"))) for folder in ("", {:?}))
    assert ours == theirs, name
)",
                     samplesFolder() + "/csv/"));
}

TEST_F(CsvSamples, TheirTypesSuitThem) {
  const DataFrame joined =
      sample("regions.csv").join(sample("countries.csv"), faro::col("iso_country") == faro::col("code"));
  EXPECT_EQ(joined.count(), 3987);
  EXPECT_EQ(summary(joined.filter("iso_country = 'NA'").select("name_right").distinct()),
            "name_right:string | Namibia");
  EXPECT_EQ(summary(sample("penguins_raw.csv")
                        .agg({faro::count("Body Mass (g)").alias("n"), faro::min("date_egg").alias("first")})),
            "n:long first:date | 342 2007-11-09");
  const DataFrame investment =
      sample("nrw_investment.csv", {.header = false, .skipRows = 6, .nullValues = {"-", ".", "...", "x"}});
  EXPECT_EQ(investment.count(), 549);
  EXPECT_EQ(summary(investment.select({"_c1", "_c3", "_c5"}).limit(1)),
            "_c1:string _c3:long _c5:double | 05 671743 3.3");
}

}  // namespace
