// Counts the words of some text files, and prints the most frequent.

#include <faro/faro.hpp>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc < 2) throw faro::Error("usage: wordcount FILE [OUTPUT_FOLDER]");
    const auto counts = ctx.textFile(argv[1])
                            .flatMap<std::pair<std::string, long>>([](const std::string& line, auto& emit) {
                              for (const std::string_view word : faro::words(line)) emit(word, 1);
                            })
                            .reduceByKey(std::plus{});

    ctx.println("{} words on {} ranks. Distinct words in each partition:", counts.values().sum(), ctx.size());
    for (int partition = 0; const std::int64_t size : counts.partitionSizes())
      ctx.println("{:>10}: {}", partition++, size);
    ctx.println("The most frequent:");
    for (const auto& [word, n] : counts.top(10, [](const auto& entry) { return entry.second; }))
      ctx.println("{:>10} {}", n, word);

    if (argc > 2)
      counts.map([](const auto& entry) { return std::to_string(entry.second) + " " + entry.first; })
          .saveAsTextFile(argv[2]);
  });
}
