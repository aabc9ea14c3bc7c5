// Times a join of two datasets that were saved with one partitioner, and of the same parts read with none.

#include "timing.hpp"

namespace {

using Pairs = faro::Dataset<std::pair<long, double>>;

Fetch joinOf(const Pairs& left, const Pairs& right) {
  return summarize(left.join(right).map([](const auto& row) { return row.second.first * row.second.second; }));
}

Fetch save(faro::Context& ctx, const std::string& data) {
  for (const std::string side : {"/left", "/large"}) {
    const faro::DataFrame frame = ctx.loadTable(data + side);
    frame.rdd<long, double>()
        .partitionBy(frame.getNumPartitions())
        .saveTable(data + side + "_pairs", {.overwrite = true});
  }
  return ready();
}

Fetch inPlace(faro::Context& ctx, const std::string& data) {
  const auto load = [&](const char* name) { return ctx.loadTable<std::pair<long, double>>(data + name); };
  return joinOf(load("/left_pairs"), load("/large_pairs"));
}

Fetch shuffled(faro::Context& ctx, const std::string& data) {
  const auto read = [&](const char* name) { return ctx.readHdf5<std::pair<long, double>>(data + name, "records"); };
  return joinOf(read("/left_pairs/*.h5"), read("/large_pairs/*.h5"));
}

}  // namespace

int main(int argc, char** argv) {
  return timeJobs(argc, argv, {{"save", save}, {"in_place", inPlace}, {"shuffled", shuffled}});
}
