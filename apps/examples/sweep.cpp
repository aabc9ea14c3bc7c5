// A parameter sweep whose runs differ greatly in cost: the period of a pendulum, against its starting angle.

#include <cmath>
#include <faro/faro.hpp>
#include <numbers>

namespace {

/// In units of the period of a small swing. The nearer to upright it starts, the longer this takes.
double periodFrom(double degrees) {
  constexpr double kStep = 1e-5;
  double angle = degrees * std::numbers::pi / 180;
  double speed = 0;
  long steps = 0;
  for (; angle > 0; ++steps) {
    speed -= std::sin(angle) * kStep;
    angle += speed * kStep;
  }
  return 4 * static_cast<double>(steps) * kStep / (2 * std::numbers::pi);
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [](faro::Context& ctx) {
    const auto angles = ctx.parallelize({1.0, 30.0, 60.0, 90.0, 120.0, 150.0, 170.0, 179.0, 179.9, 179.999});
    const auto periods = angles.mapBalanced([](double degrees) { return std::pair(degrees, periodFrom(degrees)); });
    for (const auto& [degrees, period] : periods.collect()) ctx.println("{} {:.3f}", degrees, period);
  });
}
