#include "support/harness.hpp"

namespace {

using faro::col;
using faro::DataFrame;

class SavedTables : public FaroTest {
 protected:
  DataFrame rowsOf(const std::string& columns, long count = 600) const {
    return ctx.sql(fmt::format("SELECT {} FROM range({})", columns, count));
  }

  /// The partitioner that was loaded puts each row where it was saved.
  template <class K>
  void expectPlacedAsSaved(const std::string& folder, const std::string& kind) const {
    const auto table = ctx.loadTable<std::pair<K, long>>(folder);
    ASSERT_EQ(table.partitioner().kind(), kind);
    for (int partition = 0; const auto& rows : table.glom().collect()) {
      for (const auto& [key, value] : rows) EXPECT_EQ(table.partitioner().getPartition(key), partition) << folder;
      ++partition;
    }
  }

  /// One side moves, and finds its own rows in the other.
  void expectFramePlacedAsSaved(const std::string& folder, const Strings& keys) const {
    const DataFrame table = ctx.loadTable(folder);
    const DataFrame loose = ctx.readHdf5Table(folder + "/*.h5");
    faro::Expr same = true;
    for (const std::string& key : keys) same = same && col(key).eqNullSafe(col(key));
    const long rows = table.count();
    EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(table.join(loose, same, "full").count(), rows) << folder; }), 1);
  }
};

struct Cell {
  long x;
  long y;
  bool operator==(const Cell&) const = default;
};

struct Halves {
  int numPartitions() const { return 2; }
  int getPartition(long key) const { return key < 5 ? 0 : 1; }
  bool operator==(const Halves&) const = default;
};

TEST_F(SavedTables, DatasetsKeepTheirPartitionsAndJoinWithNoShuffle) {
  const auto left = pairsOf(ctx, 500, 100, 3).partitionBy(5);
  const auto right = pairsOf(ctx, 70, 70, 2).mapValues([](long n) { return std::to_string(n); }).partitionBy(5);
  left.saveTable(path("left"));
  right.saveTable(path("right"));
  const auto a = ctx.loadTable<LongPair>(path("left"));
  const auto b = ctx.loadTable<std::pair<long, std::string>>(path("right"));
  EXPECT_EQ(a.glom().collect(), left.glom().collect());
  const auto expected = sorted(left.join(right).collect());
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(sorted(a.join(b).collect()), expected); }), 0);
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(a.reduceByKey(std::plus{}).count(), 100); }), 0);
  right.partitionBy(3).saveTable(path("right"), {.overwrite = true});
  const auto fewer = ctx.loadTable<std::pair<long, std::string>>(path("right"));
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(sorted(a.join(fewer).collect()), expected); }), 1);
  python("assert sum(len(h5py.File(f'left/part-0000{i}.h5')['records']) for i in range(5)) == 500");
  EXPECT_EQ(ctx.read(path("left")).count(), 500);
}

TEST_F(SavedTables, RangesAndEmptyPartitionsAreKept) {
  const auto words =
      pairsOf(ctx, 300, 40, 3).map([](LongPair p) { return std::pair(std::to_string(p.first), p.second); });
  words.sortByKey(false, 4).saveTable(path("down"));
  words.partitionBy(100).saveTable(path("sparse"));
  expectPlacedAsSaved<std::string>(path("down"), "range");
  expectPlacedAsSaved<std::string>(path("sparse"), "hash");
  const auto lists = pairsOf(ctx, 3, 3, 7).map([](LongPair p) { return Longs(p.first, p.second); });
  lists.saveTable(path("lists"));
  EXPECT_EQ(ctx.loadTable<Longs>(path("lists")).glom().collect(), lists.glom().collect());
}

TEST_F(SavedTables, APlacementThatIsCodeIsNotKept) {
  const auto pairs = pairsOf(ctx, 20, 10, 2);
  pairs.partitionBy(Halves()).saveTable(path("custom"));
  EXPECT_FALSE(ctx.loadTable<LongPair>(path("custom")).partitioner());
  pairs.map([](LongPair p) { return std::pair(Cell{p.first, 0}, p.second); }).partitionBy(3).saveTable(path("cells"));
  EXPECT_FALSE((ctx.loadTable<std::pair<LongPair, long>>(path("cells")).partitioner()));
  pairs.map([](LongPair p) { return std::pair(p, p.second); }).partitionBy(3).saveTable(path("plain"));
  EXPECT_FALSE((ctx.loadTable<std::pair<Cell, long>>(path("plain")).partitioner()));
}

TEST_F(SavedTables, AWrongTypeIsAnError) {
  pairsOf(ctx, 20, 10, 2).partitionBy(2).saveTable(path("pairs"));
  EXPECT_THAT(errorOf([&] { ctx.loadTable<std::pair<int, long>>(path("pairs")); }),
              HasSubstr("are (int64, int64), and not (int32, int64)"));
  rowsOf("id").saveTable(path("frame"));
  EXPECT_THAT(errorOf([&] { ctx.loadTable<long>(path("frame")); }), HasSubstr("holds a frame"));
  EXPECT_THAT(errorOf([&] { ctx.loadTable(path()); }), HasSubstr("is not a saved table"));
  EXPECT_THAT(errorOf([&] { rowsOf("array(id) AS a").saveTable(path("lists")); }), HasSubstr("holds lists"));
  EXPECT_THAT(errorOf([&] { rowsOf("id").saveTable(path("frame")); }), HasSubstr("already exists"));
}

TEST_F(SavedTables, AChangedPartIsNoticed) {
  const auto errorAfter = [&](const std::string& script) {
    pairsOf(ctx, 50, 50, 2).partitionBy(3).saveTable(path("t"), {.overwrite = true});
    python("import os, shutil\n" + script);
    return errorOf([&] { ctx.loadTable<LongPair>(path("t")); });
  };
  EXPECT_THAT(errorAfter(R"(
before = os.stat("t/part-00001.h5")
with h5py.File("t/part-00001.h5", "r+") as file: file["records"][0] = (999, 0)
os.utime("t/part-00001.h5", ns=(before.st_atime_ns, before.st_mtime_ns)))"),
              HasSubstr("part-00001.h5 has been changed"));
  EXPECT_THAT(errorAfter("os.remove('t/part-00002.h5')"), HasSubstr("part-00002.h5 has been removed"));
  EXPECT_THAT(errorAfter("shutil.copy('t/part-00000.h5', 't/part-00003.h5')"),
              HasSubstr("part-00003.h5 has been added"));
  EXPECT_THAT(
      errorAfter("text = open('t/_manifest').read(); open('t/_manifest', 'w').write(text.replace('part 1', 'part 2'))"),
      HasSubstr("has been edited"));
  EXPECT_THAT(errorAfter("open('t/_manifest', 'w').write('faro table 2\\n')"), HasSubstr("a later release"));
}

TEST_F(SavedTables, FramesJoinAndGroupWithNoShuffle) {
  const std::string wide = "CAST(id * 1e20 AS decimal(30,2))";
  for (const std::string& key :
       Strings{"nullif(id % 200 - 50, 7)", "id * 1000003", "concat('k', id % 300)", "id / 4", wide}) {
    const DataFrame left = rowsOf(key + " AS k, id AS a");
    const DataFrame right = rowsOf(key + " AS k, -id AS b", 250);
    left.repartition(6, "k").saveTable(path("left"), {.overwrite = true});
    right.repartition(6, "k").saveTable(path("right"), {.overwrite = true});
    const DataFrame a = ctx.loadTable(path("left"));
    const DataFrame b = ctx.read(path("right"));
    EXPECT_EQ(a.partitionSizes(), left.repartition(6, "k").partitionSizes());
    for (const std::string how : {"inner", "left", "right", "full", "semi", "anti"}) {
      std::vector<faro::Row> rows;
      EXPECT_EQ(shufflesOf([&] { rows = a.join(b, "k", how).collect(); }), 0) << key << how;
      EXPECT_EQ(sorted(rows), sorted(left.join(right, "k", how).collect())) << key << how;
    }
    EXPECT_EQ(shufflesOf([&] { a.join(b, "k").groupBy("k").count().collect(); }), 0);
  }
}

TEST_F(SavedTables, AHotKeyInPlaceJoinsInBlocks) {
  rowsOf("if(id < 3000, 1, id) AS k, id AS a", 4000).repartition(100, "k").saveTable(path("hot"));
  rowsOf("id AS k", 5000).repartition(100, "k").saveTable(path("all"));
  EXPECT_EQ(ctx.loadTable(path("hot")).join(ctx.loadTable(path("all")), "k", "full").count(), 4000 + 5000 - 1001);
}

TEST_F(SavedTables, FramesKeepTheirRanges) {
  const DataFrame rows = rowsOf("nullif(concat('k', id % 7), 'k3') AS word, id / 2 AS x");
  rows.repartitionByRange(5, {faro::desc("word"), "x"}).saveTable(path("ranges"));
  expectFramePlacedAsSaved(path("ranges"), {"word", "x"});
  const DataFrame table = ctx.loadTable(path("ranges"));
  EXPECT_EQ(shufflesOf([&] { EXPECT_EQ(table.join(ctx.loadTable(path("ranges")), {"word", "x"}).count(), 514); }), 0);
  rows.filter("x < 0").orderBy("x").saveTable(path("empty"));
  EXPECT_EQ(ctx.loadTable(path("empty")).join(rows, "x", "full").count(), 600);
}

// If this fails, a hash, an encoding or the manifest has changed, and users' tables would join wrongly.
TEST_F(SavedTables, TablesOfTheFirstFormatAreStillInPlace) {
  const std::string released = FARO_RELEASED "/tables-1/";
  expectPlacedAsSaved<long>(released + "longs", "hash");
  expectPlacedAsSaved<std::tuple<std::string, double, std::int16_t>>(released + "tuples", "hash");
  expectPlacedAsSaved<std::string>(released + "ranges", "range");
  expectFramePlacedAsSaved(released + "frame-longs", {"id"});
  const Strings keys = {"word", "x", "day", "flag", "price", "id"};
  expectFramePlacedAsSaved(released + "frame-keys", keys);
  expectFramePlacedAsSaved(released + "frame-ranges", keys);
}

}  // namespace
