#include "support/harness.hpp"

namespace {

using Grids = FaroTest;

TEST_F(Grids, PairsInAnyOrderBecomeADenseDataset) {
  const auto cells = ctx.range(0, 100'000, 5).map([](long i) { return std::pair(i * 7919 % 600'000, 0.5F * i); });
  cells.saveAsGrid(path("g.h5"), "flat", {60, 100, 100}, {.fill = -1, .attributes = {{"units", "kg"}}});
  cells
      .map([](auto cell) {
        return std::pair(std::array{cell.first / 1000, cell.first % 1000}, std::array{cell.second, 1.0F});
      })
      .reduceByKey([](auto a, auto) { return a; })
      .saveAsGrid(path("g.h5"), "vectors", {600, 1000}, {.compression = faro::Compression::gzip});
  python(R"(
file, i = h5py.File('g.h5'), np.arange(100000)
cells = np.full(600000, -1, 'f4')
cells[i * 7919 % 600000] = 0.5 * i
assert file['flat'].dtype == 'f4' and file['flat'].attrs['units'] == 'kg'
assert np.array_equal(file['flat'], cells.reshape(60, 100, 100))
assert np.array_equal(file['vectors'], np.stack([cells.clip(0), cells >= 0], -1).reshape(600, 1000, 2))
)");
}

TEST_F(Grids, ACellThatIsGivenTwiceOrIsOutsideIsNamed) {
  using Cell = std::pair<std::array<int, 2>, bool>;
  const auto save = [&](const std::vector<Cell>& cells, const Longs& shape) {
    return errorOf([&] { ctx.parallelize(cells, 2).saveAsGrid(path("g.h5"), "x", shape); });
  };
  EXPECT_THAT(save({{{1, 2}, true}, {{1, 2}, true}}, {2, 3}), HasSubstr("the cell [1, 2] is given twice"));
  EXPECT_THAT(save({{{0, 3}, true}}, {2, 3}), HasSubstr("[0, 3] is outside a grid of 2 x 3"));
  EXPECT_THAT(save({{{0, 0}, true}}, {2, 3, 4}), HasSubstr("3 axes"));
  EXPECT_THAT(save({}, {1L << 40, 1L << 40}), HasSubstr("too large"));
  EXPECT_THAT(filesIn(), IsEmpty());
}

TEST_F(Grids, GroupsTakeAttributes) {
  const auto header = [](double time) {
    return faro::Hdf5SaveOptions{
        .groupAttributes = {{"Header", {{"Time", time}, {"NumPart", Longs{0, 3}}}}, {"/", {{"code", "x"}}}}};
  };
  ctx.range(0, 3).saveAsHdf5(path("s.h5"), "PartType1/ParticleIDs", header(0.5));
  ctx.sql("SELECT 1 AS x").writeHdf5(path("s.h5"), "table", header(0.5));
  EXPECT_THAT(errorOf([&] { ctx.range(0, 3).saveAsHdf5(path("s.h5"), "other", header(1)); }),
              HasSubstr("another value for \"Time\""));
  faro::Hdf5SaveOptions later = header(2);
  later.overwrite = true;
  ctx.range(0, 3).saveAsHdf5(path("s.h5"), "other", later);
  python(R"(
file = h5py.File('s.h5')
assert file['Header'].attrs['Time'] == 2 and list(file['Header'].attrs['NumPart']) == [0, 3] and file.attrs['code'] == 'x'
)");
}

TEST_F(Grids, NetcdfTakesAttributesAndAFillValue) {
  const faro::DataFrame rows = ctx.sql("SELECT id % 2 AS y, id / 2 AS x, id * 10 AS n FROM range(3)");
  rows.writeNetcdf(path("g.nc"), {"y", "x"},
                   {.attributes = {{"n", {{"_FillValue", -9}, {"units", "m"}}}}, .globalAttributes = {{"title", "t"}}});
  python(R"(
file = h5py.File('g.nc')
assert file['n'][:].tolist() == [[0, -9, 20], [-9, 10, -9]] and file['n'].dims[1][0][:].tolist() == [0, 0.5, 1]
assert (file['n'].attrs['_FillValue'], file['n'].attrs['units'], file.attrs['title']) == (-9, b'm', b't')
)");
  const faro::DataFrame grid = ctx.readNetcdf(path("g.nc"), {"n"}).cache();
  EXPECT_THAT((grid.filter("n IS NULL").rdd<long, double>({"y", "x"}).collect()),
              ElementsAre(std::pair(0, 0.5), std::pair(1, 0.0), std::pair(1, 1.0)));
  EXPECT_THAT(
      errorOf([&] { rows.writeNetcdf(path("h.nc"), {"y", "x"}, {.attributes = {{"n", {{"_FillValue", 10}}}}}); }),
      HasSubstr("has the value 10"));
}

TEST_F(Grids, AFullDiskLeavesNoNetcdfFile) {
  const faro::DataFrame rows = ctx.sql("SELECT id, id / 2 AS x FROM range(1000)");
  const FullDisk full(12'000);
  EXPECT_THAT(errorOf([&] { rows.writeNetcdf(path("g.nc"), "id"); }), HasSubstr("File too large"));
  EXPECT_THAT(filesIn(), IsEmpty());
}

}  // namespace
