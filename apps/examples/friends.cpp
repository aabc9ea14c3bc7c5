// Finds the friends-of-friends groups of a periodic Gadget snapshot. A group is named by its least particle ID.

#include <faro/faro.hpp>

struct Particle {
  long id;
  long group;
  std::array<double, 3> position;
};

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 4) throw faro::Error("usage: friends 'SNAPSHOT*.hdf5' LINKING_LENGTH OUTPUT.h5");
    const double link = std::stod(argv[2]);
    const double side = ctx.hdf5Info(argv[1]).front().at("Header").attribute("BoxSize").number();
    const faro::Names columns = {"PartType1/ParticleIDs", "PartType1/Coordinates"};
    auto particles = ctx.readHdf5<long, std::array<double, 3>>(argv[1], columns).map([](const auto& row) {
      return Particle{row.first, row.first, row.second};
    });
    const faro::Box space{.high = {side, side, side}, .periodic = true};
    const faro::BoxPartitioner boxes(ctx.defaultParallelism(), space, particles, &Particle::position);

    const auto renames = ctx.accumulator<long>();
    const auto takeLeastNames = [=](auto& records, auto& emit) {
      auto near = std::ranges::to<std::vector>(records);
      std::vector<std::pair<std::size_t, std::size_t>> friends;
      boxes.forEachPair(near, &Particle::position, link, [&](auto i, auto j) { friends.emplace_back(i, j); });
      for (bool changed = true; std::exchange(changed, false); std::ranges::reverse(friends)) {
        for (const auto& [i, j] : friends) {
          long& a = near[i].record.group;
          long& b = near[j].record.group;
          if (a == b) continue;
          a = b = std::min(a, b);
          changed = true;
          renames.add(1);
        }
      }
      for (const auto& [particle, isGhost] : near) {
        if (!isGhost) emit(particle);
      }
    };
    // Ghosts carry the names from box to box, until a round changes none.
    for (long before = -1; before != renames.value();) {
      before = renames.value();
      particles =
          particles.withGhosts(&Particle::position, boxes, link).mapPartitions<Particle>(takeLeastNames).cache();
      particles.count();
    }
    const auto groups = particles.map([](const Particle& one) { return std::pair(one.id, one.group); });
    groups.saveAsHdf5(argv[3], {"id", "group"}, {.overwrite = true});
  });
}
