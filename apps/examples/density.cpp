// Bins the particles of some snapshots into a cubic grid, and saves their mean number density with its units.
// Each snapshot has an N x 3 dataset "coordinates", with the attributes "box" (the periodic box's side) and "units".

#include <cmath>
#include <faro/faro.hpp>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 4) throw faro::Error("usage: density 'SNAPSHOTS*.h5' CELLS_PER_SIDE OUTPUT.h5");
    const long side = std::stol(argv[2]);
    const auto snapshots = ctx.hdf5Info(argv[1]);
    const faro::Hdf5Object& coordinates = snapshots.front().at("coordinates");
    const double cellSize = coordinates.attribute("box").number() / static_cast<double>(side);
    const double weight = 1 / (std::pow(cellSize, 3) * static_cast<double>(snapshots.size()));

    const auto particles = ctx.readHdf5<std::array<double, 3>>(argv[1], "coordinates").map([=](const auto& position) {
      long cell = 0;
      for (const double along : position) {
        if (!std::isfinite(along)) throw faro::Error("a coordinate is not a finite number");
        const long index = std::lround(std::floor(along / cellSize));
        cell = (cell * side) + (index >= 0 && index < side ? index : ((index % side) + side) % side);
      }
      return std::pair(cell, 1L);
    });

    particles.reduceByKey(std::plus{})
        .mapValues([=](long count) { return weight * static_cast<double>(count); })
        .saveAsGrid(
            argv[3], "density", {side, side, side},
            {.overwrite = true,
             .attributes = {{"units", coordinates.attribute("units").text() + "^-3"}, {"cell_size", cellSize}}});
    ctx.println("{} snapshots binned into {}", snapshots.size(), argv[3]);
  });
}
