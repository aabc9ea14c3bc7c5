// Ranks pages, from a text file with one link on each line: the source's name, and then the target's.

#include <faro/faro.hpp>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 3) throw faro::Error("usage: pagerank LINKS ROUNDS");
    using Link = std::pair<std::string, std::string>;
    const auto edges = ctx.textFile(argv[1]).flatMap<Link>([](const std::string& line, auto& emit) {
      std::vector<std::string_view> names;
      for (const std::string_view name : faro::words(line)) names.push_back(name);
      if (names.size() == 2) {
        emit(names[0], names[1]);
      } else if (!names.empty()) {
        throw faro::Error("a link must have two names: " + line);
      }
    });

    // Every page, with its targets. Cached in place, so no round moves it again.
    const auto targeted = edges.map([](const Link& link) { return std::pair(link.second, true); }).distinct();
    const auto links = edges.cogroup(targeted).mapValues([](auto sides) { return sides.first; }).cache();

    auto ranks = links.mapValues([](const auto& /*targets*/) { return 1.0; });
    int roundsLeft = std::stoi(argv[2]);
    if (roundsLeft < 1) throw faro::Error("there must be at least one round");
    // With FARO_CHECKPOINT_DIR set, a job that was cut short can resume from its last finished round.
    ctx.iterate("ranks", std::tie(ranks, roundsLeft), [&](auto& /*state*/) {
      ranks = links.join(ranks)
                  .flatMap<std::pair<std::string, double>>([](const auto& page, auto& emit) {
                    const auto& [targets, rank] = page.second;
                    emit(page.first, 0);  // keeps a page that nothing links to
                    for (const std::string& target : targets) emit(target, rank / static_cast<double>(targets.size()));
                  })
                  .reduceByKey(std::plus{})
                  .mapValues([](double incoming) { return 0.15 + (0.85 * incoming); });
      return --roundsLeft > 0;
    });
    for (const auto& [page, rank] : ranks.top(10, [](const auto& entry) { return entry.second; }))
      ctx.println("{:.6f} {}", rank, page);
  });
}
