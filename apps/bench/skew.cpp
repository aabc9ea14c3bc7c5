// Jobs on hot keys, each beside the same job on even keys with as much output. It takes the number of rows and of runs,
// and prints a line of JSON for each case.

#include <algorithm>
#include <cmath>
#include <faro/faro.hpp>
#include <map>

namespace {

using Pairs = faro::Dataset<std::pair<long, long>>;
using Sizes = std::vector<std::int64_t>;
using Job = std::function<Sizes()>;

double chance(long row) { return static_cast<double>(faro::detail::mix(row) >> 11) * 0x1p-53; }

/// Each gives a row one of so many keys.
std::map<std::string, long (*)(long row, long keys)> distributions() {
  return {{"even", [](long row, long keys) { return static_cast<long>(chance(row) * static_cast<double>(keys)); }},
          {"one key on 60%",
           [](long row, long keys) {
             return chance(~row) < 0.6 ? 7 : static_cast<long>(chance(row) * static_cast<double>(keys));
           }},
          {"Zipf", [](long row, long keys) { return static_cast<long>(std::pow(keys, chance(row))) - 1; }}};
}

/// Counting alone would let the optimiser drop the columns.
Sizes sizesWith(const faro::DataFrame& frame, const faro::Expr& value) {
  return frame.filter(value.isNull() || value != -1).partitionSizes();
}

std::map<std::string, Job> jobsOn(const Pairs& large, const Pairs& other) {
  using faro::col;
  const faro::DataFrame facts = large.toDataFrame({"k", "v"}).cache();
  const faro::DataFrame lookup = other.toDataFrame({"k", "w"}).cache();
  const faro::DataFrame grouped = facts.withColumn("k", col("k") % 100'003);
  const faro::Window window = faro::Window().partitionBy("k").orderBy("v");
  return {{"frame join", [=] { return sizesWith(facts.join(lookup, "k"), col("v") + col("w")); }},
          {"frame full join", [=] { return sizesWith(lookup.join(facts, "k", "full"), col("v") + col("w")); }},
          {"dataset join", [=] { return large.join(faro::skewed(other)).partitionSizes(); }},
          {"dataset join, not split", [=] { return large.join(other).partitionSizes(); }},
          {"window", [=] { return sizesWith(grouped.withColumn("n", faro::sum("v").over(window)), col("n")); }},
          {"median", [=] { return sizesWith(grouped.groupBy("k").agg({faro::median("v").alias("n")}), col("n")); }},
          {"distinct count",
           [=] { return sizesWith(grouped.groupBy("k").agg({faro::countDistinct("v").alias("n")}), col("n")); }}};
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc < 3) throw faro::Error("usage: skew ROWS RUNS [MATCHING]");
    const long rows = std::stol(argv[1]);
    const long keys = rows / 2;
    const Pairs other = ctx.range(0, keys, ctx.size()).keyBy(std::identity()).cache();
    for (const auto& [name, keyOf] : distributions()) {
      const Pairs large = ctx.range(0, rows, ctx.size()).keyBy([=](long row) { return keyOf(row, keys); }).cache();
      for (const auto& [job, run] : jobsOn(large, other)) {
        if (argc > 3 && !fmt::format("{}, {}", job, name).contains(argv[3])) continue;
        const Sizes sizes = run();
        std::vector<double> seconds(std::stoi(argv[2]));
        for (double& took : seconds) {
          took = -MPI_Wtime();
          run();
          took += MPI_Wtime();
        }
        std::ranges::sort(seconds);
        const auto total = static_cast<double>(std::ranges::fold_left(sizes, 0L, std::plus()));
        ctx.println(R"({{"job": "{}", "keys": "{}", "seconds": {:.4f}, "largest": {:.3f}}})", job, name,
                    seconds.at(seconds.size() / 2), static_cast<double>(std::ranges::max(sizes) * ctx.size()) / total);
      }
    }
  });
}
