// What a CSV file's cells mean must survive inference, ordering, grouping and being written again.

#include <filesystem>
#include <random>

#include "library/csv_support.hpp"

namespace {

using faro::col;
using faro::DataFrame;
using faro::Type;

using CsvMeaning = Csv;

TEST_F(CsvMeaning, NumbersWithAMarkerAreNeverOrderedAsText) {
  const std::vector<std::function<DataFrame(const DataFrame&)>> orderings = {
      [](const DataFrame& t) { return t.agg({faro::max("depth")}); },
      [](const DataFrame& t) { return t.orderBy("depth").limit(1); },
      [](const DataFrame& t) { return t.filter("depth > '9'"); },
      [](const DataFrame& t) { return t.groupBy("depth").count().orderBy("depth"); },
      [](const DataFrame& t) {
        return t.cache().join(t.select("year"), "year").agg({faro::expr("min(nullif(depth, '***'))")});
      }};
  for (const long size : {0, 9}) {
    const DataFrame table = csv("year,depth\n1990,9.5\n1991,10.5\n1992,***\n1993,7.5\n", {.blockSize = size});
    for (const auto& ordering : orderings)
      EXPECT_THAT(errorOf([&] { ordering(table).collect(); }), HasSubstr("in.csv, line 4, column \"depth\": \"***\""));
    EXPECT_EQ(summary(table.agg({faro::max(col("depth").cast("string")).alias("m")})), "m:string | 9.5");
    EXPECT_EQ(table.filter("depth = '***'").count(), 1);
  }
  EXPECT_EQ(summary(csv("d\n9.5\n10.5\n***\n", {.nullValues = "***"}).agg({faro::max("d")})), "max_d:double | 10.5");
  for (const char* cells :
       {"missing\n9\n10\n", "+09.500\n-33.900\n+60.100\n", "08\n99\n100\n", "<0.1\n9\n10\n11*\n12\n", "+9\n+10\n",
        "9.5\n10.5\n<0.1\n<0.1\nND\n", "\"9.5\"\n\"10.5\"\n\"-\"\n", "9\n10\n\"7\"\nlost\n"})
    EXPECT_THAT(errorOf([&] { csv(std::string("x\n") + cells, {.header = true}).orderBy("x").collect(); }),
                HasSubstr(".types"))
        << cells;
}

TEST_F(CsvMeaning, CodesAndWordsStillSort) {
  for (const Strings& cells : {Strings{"10001", "00501", "02134"},
                               {"053", "05111", "05"},
                               {"250.00", "038.9"},
                               {"00501", "unknown", "10001"},
                               {"Bo", "7", "Al", "Cy"},
                               {"+4420123456", "+15551234567"},
                               {"2024-10", "2024-02"}}) {
    std::string text = "x\n";
    for (const std::string& cell : cells) text += cell + "\n";
    EXPECT_EQ(csv(text, {.header = true}).orderBy("x").rdd<std::string>().collect(), sorted(cells));
  }
  EXPECT_EQ(summary(csv("k,x\na,\"9\"\nb,\"10\"\n").agg({faro::max("x")})), "max_x:string | 9");
}

TEST_F(CsvMeaning, AnInferredKeyDoesNotMergeCellsThatDiffer) {
  const std::string text = "job,n\n100.1,1\n100.2,2\n100.10,3\n";
  const DataFrame jobs = csv(text);
  const DataFrame ten = ctx.readCsv(write("ten.csv", "job,m\n100.10,1\n"));
  for (const DataFrame& merged : {jobs.groupBy("job").count(), jobs.distinct(), jobs.agg({faro::countDistinct("job")}),
                                  ctx.readCsv(write("one.csv", "job,n\n100.1,1\n")).join(ten, "job")}) {
    EXPECT_THAT(errorOf([&] { merged.collect(); }),
                AllOf(HasSubstr("100.10 would be the same as 100.1"), HasSubstr(", line ")));
  }
  EXPECT_THAT(errorOf([&] { jobs.writeCsv(path("out"), {.partitionBy = "job"}); }), HasSubstr(".types"));
  EXPECT_EQ(csv(text, {.types = {{"job", Type::string}}}).groupBy("job").count().count(), 3);
  EXPECT_EQ(csv(text, {.types = {{"job", Type::float64}}}).groupBy("job").count().count(), 2);
  EXPECT_EQ(csv("x\n1.50\n2.5\n1.50\n3\n").distinct().count(), 3);
}

TEST_F(CsvMeaning, ACachedFrameOutlivesItsFile) {
  const DataFrame table = csv("x,y\n1.5,2a\n2.5,3b\n").cache();
  table.count();
  onRoot([&] { std::filesystem::remove(path("in.csv")); });
  EXPECT_EQ(table.distinct().orderBy("y").count(), 2);
}

TEST_F(CsvMeaning, ACastThatFailsLaterNamesItsCell) {
  const DataFrame table = csv("year,depth\n1990,9.5\n1991,10.5\n1992,#DIV/0!\n1993,7.5\n", {.blockSize = 12});
  for (const DataFrame& failing : {table.agg({faro::sum("depth")}), table.filter("depth > 1"),
                                   table.select(faro::expr("CAST(replace(depth, '#', '') AS double)")),
                                   table.repartition(3, "year").withColumnRenamed("depth", "d").select(col("d") * 2)}) {
    EXPECT_THAT(errorOf([&] { failing.collect(); }), HasSubstr("in.csv, line 4, column \"depth\": the text"));
  }
}

TEST_F(CsvMeaning, AnyTableThatFaroWritesReadsBackTheSame) {
  const Strings names = {"x",     "2021", "2022",  "a;b", "a|b", "#id", "# n",        "my name",
                         " pad ", "=x",   "Total", "1 2", "[1,", "NA",  "2024-01-31", "{\"a"};
  const Strings texts = {"a",   "007",  "12",   "",   "Total", "sum",  "1 2", "a  b", "Room 1", "# x", "#",
                         "x;y", "x\ty", "a\nb", "\"", "NA",    "=1+1", "-",   "true", "2020",   "9.5"};
  std::mt19937 random(5);
  for (int trial = 0; trial < 150; ++trial) {
    using Cells = std::tuple<std::optional<std::string>, std::optional<std::string>, std::optional<long>>;
    std::vector<Cells> rows(random() % 5);
    const auto text = [&]() { return texts[random() % texts.size()]; };
    for (Cells& row : rows) row = {text(), text(), static_cast<long>(2019 + (random() % 3))};
    if (rows.size() > 1 && random() % 3 == 0) rows.back() = {text(), std::nullopt, std::nullopt};
    Strings chosen = names;
    std::ranges::shuffle(chosen, random);
    chosen.resize(3);
    const DataFrame all = ctx.parallelize(rows, 2).toDataFrame(chosen);
    std::ranges::shuffle(chosen, random);
    chosen.resize(1 + (random() % 3));
    const DataFrame table = all.select(chosen);
    const std::string file = path(std::array{"t.csv", "t.tsv", "parts"}.at(trial % 3));
    table.writeCsv(file, {.overwrite = true});
    try {
      const DataFrame back = ctx.readCsv(file);
      EXPECT_TRUE(back.columns() == chosen && back.collect() == table.collect())
          << trial << ": " << summary(table) << "\n"
          << summary(back);
    } catch (const faro::Error& error) {
      ADD_FAILURE() << trial << ": " << summary(table) << "\n" << error.what();
    }
  }
}

TEST_F(CsvMeaning, TextThatASpreadsheetWouldRunIsMarked) {
  const DataFrame table =
      ctx.parallelize(std::vector<std::pair<std::string, long>>{{"=1+1", -1}, {"@A1", 2}, {"a=b", 3}})
          .toDataFrame({"+s", "n"});
  table.writeCsv(path("plain.csv"));
  table.writeCsv(path("sheet.csv"), {.forSpreadsheet = true});
  EXPECT_EQ(read("plain.csv"), "\"+s\",n\n\"=1+1\",-1\n\"@A1\",2\na=b,3\n");
  EXPECT_EQ(read("sheet.csv"), "\"'+s\",n\n\"'=1+1\",-1\n\"'@A1\",2\na=b,3\n");
  for (const char* name : {"x.json", "x.parquet", "x.h5", "x.json.gz"})
    EXPECT_THAT(errorOf([&] { table.writeCsv(path(name)); }), HasSubstr("another format"));
}

TEST_F(CsvMeaning, TheUsersNotesInAFolderAreNotRows) {
  csv("k,v\na,1\n").writeCsv(path("out"));
  write("out/notes.txt", "This run was good,\nI think\n");
  write("out/plots/a.png", std::string("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16));
  write("out/more.txt", "k,v\nb,2\n");
  EXPECT_EQ(summary(ctx.readCsv(path("out"))), "k:string v:long | b 2 | a 1");
}

}  // namespace
