#include <climits>

#include "support/harness.hpp"

namespace {

TEST(Hdf5Attributes, AnIntegerThatWouldWrapIsRefused) {
  EXPECT_THROW(faro::Attribute(1UL << 63), faro::Error);
  EXPECT_THROW(faro::Attribute(1ULL << 63), faro::Error);
}

using Hdf5Writing = FaroTest;
using faro::Compression;

struct Particle {
  char kind[4];
  float position[3];
  bool alive;
  std::string note;
  bool operator==(const Particle&) const = default;
};

Particle particle(long i) {
  return {{'e', '-'}, {static_cast<float>(i), 0.5F, -1}, i % 2 == 0, std::string(i % 50, 'n')};
}

TEST_F(Hdf5Writing, RecordsReadBackInH5pyAsTheNaturalTypes) {
  const std::string file = path("out.h5");
  const auto numbers = ctx.range(0, 100, 5).filter([](long i) { return i < 20 || i >= 60; });
  numbers.saveAsHdf5(file, "run/numbers",
                     {.attributes = {{"units", "m"}, {"step", 3}, {"box", std::vector{1.5, 2.5}}}});
  numbers.map([](long i) { return std::pair(static_cast<std::uint8_t>(i), std::complex(1.0, 1.0 * i)); })
      .saveAsHdf5(file, {"key", "value"});
  numbers.map([](long i) { return std::array<std::array<int, 3>, 2>{{{1, 2, 3}, {4, 5, static_cast<int>(i)}}}; })
      .saveAsHdf5(file, "arrays");
  numbers.map([](long i) { return Longs(i % 3, i); }).saveAsHdf5(file, "ragged");
  numbers.map([](long i) { return Longs(2, i); }).saveAsHdf5(file, "even");
  numbers.map(particle).saveAsHdf5(file, "particles", {.fields = {"kind", "position", "alive", "note"}});
  ctx.parallelize({std::string("caf\u00e9"), std::string(), std::string(3'000'000, 'x')}).saveAsHdf5(file, "texts");
  python(R"(
f, n = h5py.File("out.h5"), np.r_[0:20, 60:100]
numbers = f["run/numbers"]
assert numbers.dtype == "i8" and (numbers[()] == n).all()
assert numbers.attrs["units"] == "m" and numbers.attrs["step"].shape == () and list(numbers.attrs["box"]) == [1.5, 2.5]
assert f["key"].dtype == "u1" and (f["key"][()] == n).all() and f["value"].dtype == "c16" and (f["value"][()] == 1 + 1j * n).all()
assert f["arrays"].shape == (60, 2, 3) and f["arrays"][59].tolist() == [[1, 2, 3], [4, 5, 99]]
assert [row.tolist() for row in f["ragged"]] == [[i] * (i % 3) for i in n]
assert f["even"].shape == (60, 2) and (f["even"][:, 1] == n).all()
p = f["particles"][()]
assert p["kind"].dtype == "S4" and (p["kind"] == b"e-").all() and p["position"].dtype == "f4" and (p["position"][:, 0] == n).all()
assert p["alive"].dtype == bool and (p["alive"] == (n % 2 == 0)).all() and p["note"].tolist() == [b"n" * (i % 50) for i in n]
assert f["texts"].asstr()[()].tolist() == ["caf\u00e9", "", "x" * 3000000]
)");
  EXPECT_EQ(ctx.readHdf5<Particle>(file, "particles").collect(), numbers.map(particle).collect());
}

TEST_F(Hdf5Writing, GridsAndCompressionSpanChunksAndRanks) {
  const std::string file = path("out.h5");
  const auto cells = ctx.range(0, 3L * 401 * 400, 5);
  cells.saveAsHdf5(file, "plain", {.shape = {3, 401, 400}});
  cells.saveAsHdf5(file, "packed", {.compression = Compression::gzip, .shape = {3, 401, 400}});
  const auto labelled = ctx.range(0, 80'000, 3).keyBy([](long i) { return std::to_string(i); });
  labelled.saveAsHdf5(file, {"a/label", "a/number"}, {.shape = {2, 40'000}});
  labelled.saveAsHdf5(file, {"b/label", "b/number"}, {.compression = Compression::gzip});
  python(R"(
f, cells = h5py.File("out.h5"), np.arange(3 * 401 * 400).reshape(3, 401, 400)
assert f["plain"].chunks is None and np.array_equal(f["plain"], cells)
assert f["packed"].compression == "gzip" and f["packed"].id.get_storage_size() < cells.nbytes / 10 and np.array_equal(f["packed"], cells)
for group, shape in ("a", (2, 40000)), ("b", (80000,)):
    numbers = np.arange(80000).reshape(shape)
    assert np.array_equal(f[group]["number"], numbers) and np.array_equal(f[group]["label"][()].astype(int), numbers)
)");
}

TEST_F(Hdf5Writing, AGridNeedsRecordsInAnOrder) {
  const auto cells = pairsOf(ctx, 12, 6, 3);
  const auto sums = cells.reduceByKey(std::plus{});
  const faro::Hdf5SaveOptions grid{.shape = {2, 3}};
  for (const auto& unordered :
       {sums.values(), sums.checkpoint("sums").coalesce(1).values(), cells.keys().distinct(), sums.join(sums).keys(),
        cells.toDataFrame({"k", "v"}).groupBy("k").count().rdd<long>("count")}) {
    EXPECT_THAT(errorOf([&] { unordered.saveAsHdf5(path("out.h5"), "x", grid); }), HasSubstr("sortByKey"));
  }
  sums.sortByKey().values().saveAsHdf5(path("out.h5"), "sorted", grid);
  pairsOf(ctx, 6, 6, 2).join(faro::broadcast(sums)).values().values().saveAsHdf5(path("out.h5"), "joined", grid);
  python("for grid in h5py.File('out.h5').values(): assert grid[()].tolist() == [[6, 8, 10], [12, 14, 16]]");
}

TEST_F(Hdf5Writing, EmptyDatasetsWork) {
  ctx.range(0, 0).saveAsHdf5(path("out.h5"), "plain");
  ctx.range(0, 0).map(particle).saveAsHdf5(path("out.h5"), "packed", {.compression = Compression::gzip});
  python(R"(
f = h5py.File("out.h5")
assert f["plain"][()].shape == (0,) and f["packed"][()].dtype.names == ("f0", "f1", "f2", "f3")
)");
  EXPECT_TRUE(ctx.readHdf5<long>(path("out.h5"), "plain").isEmpty());
}

TEST_F(Hdf5Writing, TheWorkUpstreamRunsOnce) {
  long calls = 0;
  const auto counted = [&calls](long i) {
    ++calls;
    return i;
  };
  ctx.range(0, 50).map(counted).saveAsHdf5(path("out.h5"), "sized");
  ctx.range(0, 50).filter(counted).saveAsHdf5(path("out.h5"), "unsized", {.compression = Compression::gzip});
  EXPECT_EQ(sumOf(calls), 100);
}

TEST_F(Hdf5Writing, OverwritingKeepsTheOtherContentsAndMayReadTheTarget) {
  python(R"(
with h5py.File("out.h5", "w", userblock_size=512) as f:
    f["x"], f["group/y"], f.attrs["who"] = [1, 2, 3], [9], "me"
)");
  const std::string file = path("out.h5");
  const auto doubled = ctx.readHdf5<long>(file, "x").map([](long i) { return 2 * i; });
  EXPECT_THAT(errorOf([&] { doubled.saveAsHdf5(file, "x"); }), HasSubstr("already has a dataset \"x\""));
  EXPECT_THAT(errorOf([&] { doubled.saveAsHdf5(file, "group", {.overwrite = true}); }), HasSubstr("is a group"));
  doubled.saveAsHdf5(file, "x", {.overwrite = true});
  python(R"(
f = h5py.File("out.h5")
assert list(f["x"]) == [2, 4, 6] and list(f["group/y"]) == [9] and f.attrs["who"] == "me"
)");
}

TEST_F(Hdf5Writing, AFailedWriteLeavesTheFileByteForByte) {
  const std::string file = path("out.h5");
  ctx.range(0, 10).saveAsHdf5(file, "x");
  const std::string before = read("out.h5");
  const faro::Context roomy(MPI_COMM_WORLD, {.memory = 1 << 28});
  const auto numbers = roomy.range(0, 1'000'000, 7);
  const auto texts =
      roomy.range(0, 70, 7).map([](long i) { return std::string(200'000, static_cast<char>('a' + (i % 26))); });
  for (const int rank : std::set{0, lastRank()}) {
    const auto failing =
        numbers.map([fails = ctx.rank() == rank](long i) { return fails ? throw std::runtime_error("injected") : i; });
    EXPECT_THAT(errorOf([&] { failing.saveAsHdf5(file, "x", {.overwrite = true}); }), HasSubstr("injected"));
    for (const long room : {100, 3000, 6000}) {
      const FullDisk disk(ctx.rank() == rank ? room : LONG_MAX);
      EXPECT_THAT(errorOf([&] { numbers.saveAsHdf5(file, "x", {.overwrite = true}); }), HasSubstr("File too large"));
      EXPECT_THAT(errorOf([&] { numbers.saveAsHdf5(file, "y", {.compression = Compression::gzip}); }),
                  HasSubstr("File too large"));
      EXPECT_THAT(errorOf([&] { texts.saveAsHdf5(path("new.h5"), "y"); }), HasSubstr("File too large"));
    }
  }
  EXPECT_TRUE(read("out.h5") == before);
  EXPECT_THAT(filesIn(), ElementsAre("out.h5"));
}

TEST_F(Hdf5Writing, WhatCannotBeWrittenIsRefused) {
  const std::string file = path("out.h5");
  const auto pairs = pairsOf(ctx, 6, 2, 2);
  EXPECT_THAT(errorOf([&] { pairs.saveAsHdf5(file, {"a", "b", "c"}); }),
              HasSubstr("3 dataset name(s) were given for records with 2"));
  EXPECT_THAT(errorOf([&] { pairs.saveAsHdf5(file, "x", {.fields = "one"}); }), HasSubstr("1 field name(s)"));
  EXPECT_THAT(errorOf([&] { pairs.saveAsHdf5(file, "x", {.shape = {2, 2}}); }),
              HasSubstr("4 cells, but there are 6 records"));
  EXPECT_THAT(errorOf([&] { ctx.parallelize({std::string("a\0b", 3)}).saveAsHdf5(file, "x"); }), HasSubstr("NUL"));
  EXPECT_THAT(filesIn(), IsEmpty());
  EXPECT_THAT(errorOf([&] { pairs.saveAsHdf5(write("notes.txt", "mine"), "x", {.overwrite = true}); }),
              HasSubstr("not an HDF5 file"));
  EXPECT_EQ(read("notes.txt"), "mine");
}

}  // namespace
