// Prints a text's ten most common words:  mpirun -n 2 build/wordcount book.txt

#include <faro/faro.hpp>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 2) throw faro::Error("usage: wordcount FILE");
    const auto counts = ctx.textFile(argv[1])
                            .flatMap<std::pair<std::string, long>>([](const std::string& line, auto& emit) {
                              for (const std::string_view word : faro::words(line)) emit(word, 1);
                            })
                            .reduceByKey(std::plus{});
    for (const auto& [word, n] : counts.top(10, [](const auto& entry) { return entry.second; }))
      ctx.println("{} {}", n, word);
  });
}
