// The partitions of a DataFrame. docs/tutorial.md walks through it.

#include <fmt/ranges.h>

#include <faro/faro.hpp>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 2) throw faro::Error("usage: frame_tour residents.csv");
    const auto residents = ctx.readCsv(argv[1], {.blockSize = 1 << 20});
    residents.show();
    ctx.println("as read: {} partition", residents.getNumPartitions());

    const auto spread = residents.repartition(4);
    ctx.println("repartition(4): {} partitions of sizes {}", spread.getNumPartitions(), spread.partitionSizes());
    const auto names = spread.rdd<std::string>("name");
    ctx.println("through rdd: {} partitions, {}", names.getNumPartitions(), names.glom().collect());
    ctx.println("coalesce(1): {} partition", spread.coalesce(1).getNumPartitions());

    residents.filter(faro::col("age") > 9)
        .groupBy("city")
        .agg({faro::count(), faro::mean("age")})
        .orderBy("city")
        .show();
  });
}
