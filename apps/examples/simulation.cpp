// An MPI simulation that uses Faro between its steps. Particles drift around a ring that is cut into one slab for
// each rank, and after each step Faro hands every particle to the rank whose slab it is now in.

#include <mpi.h>

#include <cmath>
#include <faro/faro.hpp>

namespace {

struct Particle {
  double position = 0;  // from 0 up to 1
  double velocity = 0;
};

/// With one partition for each rank, partition r is on rank r.
struct Slabs {
  int count;

  int numPartitions() const { return count; }
  int getPartition(double position) const { return std::min(count - 1, static_cast<int>(position * count)); }
  bool operator==(const Slabs&) const = default;
};

void simulate(MPI_Comm comm) {
  constexpr int kParticles = 10'000;
  faro::Context ctx(comm);
  std::vector<Particle> mine;
  for (int i = ctx.rank(); i < kParticles; i += ctx.size())
    mine.push_back({.position = 0, .velocity = (i + 0.5) / kParticles});

  for (int step = 1; step <= 4; ++step) {
    for (Particle& particle : mine) particle.position = std::fmod(particle.position + (particle.velocity / 4), 1);

    const auto particles = ctx.fromLocal(std::move(mine));
    const double centre = particles.map(&Particle::position).mean();
    mine = particles.keyBy(&Particle::position).partitionBy(Slabs{ctx.size()}).values().collectLocal();

    long busiest = std::ssize(mine);
    MPI_Allreduce(MPI_IN_PLACE, &busiest, 1, MPI_LONG, MPI_MAX, comm);
    ctx.println("step {}: centre {:.3f}, at most {} particles on a rank", step, centre, busiest);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  try {
    simulate(comm);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(comm, 1);
  }
  MPI_Comm_free(&comm);
  MPI_Finalize();
}
