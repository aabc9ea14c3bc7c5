// Finds k clusters among the rows of an N x 3 dataset in an HDF5 file.

#include <fmt/ranges.h>

#include <algorithm>
#include <faro/faro.hpp>

namespace {

using Point = std::array<double, 3>;

struct Total {
  Point sum{};
  long count = 0;
};

double squaredDistance(const Point& a, const Point& b) {
  double total = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis) total += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return total;
}

long nearest(const std::vector<Point>& centres, const Point& point) {
  return std::ranges::min_element(centres, {}, [&](const Point& centre) { return squaredDistance(centre, point); }) -
         centres.begin();
}

void addTo(Total& total, const Total& other) {
  for (std::size_t axis = 0; axis < total.sum.size(); ++axis) total.sum[axis] += other.sum[axis];
  total.count += other.count;
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 4) throw faro::Error("usage: kmeans FILE DATASET K");
    const auto points = ctx.readHdf5<Point>(argv[1], argv[2]).cache();
    std::vector<Point> start = points.take(std::stoi(argv[3]));
    if (start.empty()) throw faro::Error("there must be at least one point and one cluster");

    // With FARO_CHECKPOINT_DIR set, a job that was cut short can resume from its last finished round.
    const auto found = ctx.iterate("centres", std::move(start), [&](std::vector<Point>& centres) {
      const auto totals =
          points.map([centres](const Point& point) { return std::pair(nearest(centres, point), Total{point, 1}); })
              .reduceByKey(addTo);
      double moved = 0;
      for (auto [cluster, total] : totals.collect()) {
        for (double& sum : total.sum) sum /= static_cast<double>(total.count);
        moved += squaredDistance(std::exchange(centres[cluster], total.sum), total.sum);
      }
      return moved > 1e-12;
    });
    for (const Point& centre : found) ctx.println("{:.6f}", fmt::join(centre, " "));
  });
}
