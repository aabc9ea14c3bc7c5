// test_parquet.py and test_arrow.py compare with other programs. These cover the calls on any number of ranks.

#include "support/harness.hpp"

namespace {

using faro::DataFrame;

DataFrame mixedRows(const faro::Context& ctx) {
  return ctx.sql(
      R"(SELECT id, nullif(concat('w', id % 9), 'w0') AS word, concat('name', id) AS name, nullif(id % 5, 1) / 4 AS x,
    id % 3 = 0 AS flag, CAST(id / 8 AS decimal(25,3)) AS price, if(id % 4 = 0, NULL, array(id, NULL)) AS items FROM range(9000))");
}

class Parquet : public FaroTest {
  void SetUp() override {
    if (FARO_HAS_PARQUET == 0) GTEST_SKIP() << "this build has no Parquet";
  }
};

TEST_F(Parquet, FilesAndFoldersGiveTheirRowsBack) {
  const DataFrame rows = mixedRows(ctx);
  rows.writeParquet(path("one.parquet"));
  rows.writeParquet(path("parts"), {.compression = faro::Compression::zstd});
  rows.writeParquet(path("folders"), {.partitionBy = {"word", "flag"}});
  for (const std::string name : {"one.parquet", "parts", "folders"}) {
    const DataFrame back = ctx.readParquet(path(name));
    EXPECT_EQ(back.schema(), rows.schema());
    EXPECT_EQ(back.orderBy("id").collect(), rows.collect());
    const std::string few = "id % 4500 = 4499 AND word > 'w1'";
    EXPECT_EQ(back.filter(few).orderBy("id").collect(), rows.filter(few).collect());
    EXPECT_EQ(back.cache().groupBy("word").count().orderBy("word").collect(),
              rows.groupBy("word").count().orderBy("word").collect());
  }
}

TEST_F(Parquet, TheRowGroupsThatAFilterLeavesAreSharedEvenly) {
  const int parts = ctx.defaultParallelism();
  ctx.range(0, 400L * parts, 4 * parts).toDataFrame("id").writeParquet(path("parts"));
  const DataFrame all = ctx.readParquet(path("parts"));
  EXPECT_THAT(all.partitionSizes(), testing::Each(400));
  EXPECT_THAT(all.filter(faro::col("id") < 100 * parts).partitionSizes(), testing::Each(100));
}

TEST_F(Parquet, AFullDiskLeavesNothing) {
  const DataFrame rows = mixedRows(ctx).limit(300).cache();
  rows.count();
  for (const std::string name : {"one.parquet", "parts"}) {
    const FullDisk full(2000);
    EXPECT_THAT(errorOf([&] { rows.writeParquet(path(name)); }), HasSubstr("cannot write"));
  }
  EXPECT_THAT(filesIn(), IsEmpty());
}

using ArrowStreams = FaroTest;

TEST_F(ArrowStreams, EachRankPassesItsOwnRows) {
  const DataFrame rows = mixedRows(ctx).repartition(ctx.size(), "word").cache();
  ArrowArrayStream stream{};
  rows.toArrow(&stream);
  const DataFrame back = ctx.fromArrow(&stream);
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_EQ(back.schema(), rows.schema());
  EXPECT_EQ(back.partitionSizes(), rows.partitionSizes());
  EXPECT_EQ(back.collect(), rows.collect());
  EXPECT_THAT(errorOf([&] { ctx.fromArrow(&stream); }), HasSubstr("has been released"));
}

TEST_F(ArrowStreams, RanksMustHaveTheSameColumns) {
  if (ctx.size() == 1) GTEST_SKIP() << "it needs more than one rank";
  std::array<ArrowArrayStream, 2> streams{};
  ctx.sql("SELECT 1 AS a").toArrow(streams.data());
  ctx.sql("SELECT 'x' AS a").toArrow(&streams[1]);
  EXPECT_THAT(errorOf([&] { ctx.fromArrow(&streams[ctx.isRoot() ? 0 : 1]); }), HasSubstr("differ in their columns"));
  for (ArrowArrayStream& stream : streams) {
    if (stream.release != nullptr) stream.release(&stream);
  }
}

}  // namespace
