// Times a climatology and a percentile from netCDF to netCDF, and a mass histogram from a snapshot to a grid.

#include "timing.hpp"

namespace {

Fetch monthlyMeans(faro::Context& ctx, const std::string& data) {
  ctx.readNetcdf(data + "/tas_*.nc")
      .groupBy({faro::expr("month(time)").alias("month"), "lat", "lon"})
      .agg({faro::avg("tas").alias("tas")})
      .writeNetcdf(data + "/faro.nc", {"month", "lat", "lon"}, {.overwrite = true});
  return ready();
}

Fetch percentiles(faro::Context& ctx, const std::string& data) {
  ctx.readNetcdf(data + "/tas_*.nc")
      .groupBy("lat", "lon")
      .agg({faro::percentile("tas", 0.95).alias("tas")})
      .writeNetcdf(data + "/faro.nc", {"lat", "lon"}, {.overwrite = true});
  return ready();
}

Job histogram(long side) {
  return [side](faro::Context& ctx, const std::string& data) {
    ctx.readHdf5<std::array<float, 3>, float>(data + "/snap.*.hdf5", {"PartType0/Coordinates", "PartType0/Masses"})
        .map([side](const auto& particle) {
          long cell = 0;
          for (const float along : particle.first)
            cell = (cell * side) + static_cast<long>(along * static_cast<float>(side));
          return std::pair(cell, double{particle.second});
        })
        .reduceByKey(std::plus{})
        .saveAsGrid(data + "/faro.h5", "mass", {side, side, side}, {.overwrite = true});
    return ready();
  };
}

}  // namespace

int main(int argc, char** argv) {
  return timeJobs(argc, argv,
                  {{"means", monthlyMeans},
                   {"percentiles", percentiles},
                   {"histogram_64", histogram(64)},
                   {"histogram_128", histogram(128)},
                   {"histogram_256", histogram(256)}});
}
