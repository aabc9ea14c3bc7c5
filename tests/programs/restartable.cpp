// A job with a checkpoint, a loop and a sorted result, which the tests of restarts and clusters interrupt.
// The arguments are the number of rounds and each one's pause in milliseconds.

#include <faro/faro.hpp>
#include <thread>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    constexpr long kPages = 5000;
    const auto links = ctx.range(0, 20 * kPages)
                           .map([](long i) { return std::pair(i % kPages, i * i / 7 % kPages); })
                           .groupByKey()
                           .checkpoint("links");
    auto ranks = links.mapValues([](const auto& /*targets*/) { return 1.0; });
    std::vector<double> highest;
    ctx.iterate("ranks", std::tie(ranks, highest), [&](auto& /*state*/) {
      ranks = links.join(ranks)
                  .flatMap<std::pair<long, double>>([](const auto& page, auto& emit) {
                    emit(page.first, 0.15);
                    for (const long target : page.second.first) emit(target, 0.85 * page.second.second / 20);
                  })
                  .reduceByKey(std::plus{});
      highest.push_back(ranks.values().max());
      std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(argv[2])));
      return std::ssize(highest) < std::stoi(argv[1]);
    });
    for (const double rank : highest) ctx.println("-1 {}", rank);
    for (const auto& [page, rank] : ranks.sortByKey().checkpoint("sorted").collect()) ctx.println("{} {}", page, rank);
  });
}
