// A tour of partitions. docs/tutorial.md walks through it.

#include <fmt/ranges.h>

#include <faro/faro.hpp>

namespace {

void slices(faro::Context& ctx) {
  ctx.println("1..18 in 4 partitions: {}", ctx.range(1, 19, 4).glom().collect());

  const auto numbers = ctx.range(1, 11, 2);
  ctx.println("1..10 in 2 partitions: {}", numbers.glom().collect());
  ctx.println("repartition(4): {}", numbers.repartition(4).glom().collect());
  ctx.println("coalesce(1): {}", numbers.coalesce(1).glom().collect());
}

void byPositionOrByKey(faro::Context& ctx) {
  const auto pairs = ctx.range(0, 100).keyBy([](long n) { return n; });
  ctx.println("repartition(20) sizes: {}", pairs.repartition(20).partitionSizes());
  ctx.println("partitionBy(20) sizes: {}", pairs.partitionBy(20).partitionSizes());

  const auto digits = ctx.range(0, 100).keyBy([](long n) { return n % 10; });
  ctx.println("ten keys, repartition(20) sizes: {}", digits.repartition(20).partitionSizes());
  ctx.println("ten keys, partitionBy(20) sizes: {}", digits.partitionBy(20).partitionSizes());
}

struct BySuit {
  static int numPartitions() { return 4; }
  static int getPartition(const std::string& suit) { return static_cast<int>(std::string_view("cdhs").find(suit[0])); }
  bool operator==(const BySuit&) const = default;
};

void highestCards(faro::Context& ctx) {
  const auto cards = ctx.parallelize<std::pair<std::string, int>>({{"clubs", 4},
                                                                   {"hearts", 12},
                                                                   {"spades", 7},
                                                                   {"clubs", 11},
                                                                   {"diamonds", 2},
                                                                   {"hearts", 3},
                                                                   {"spades", 13},
                                                                   {"diamonds", 9}});
  const auto highest = cards.reduceByKey([](int a, int b) { return std::max(a, b); }, BySuit());
  ctx.println("highest cards: {}", highest.glom().collect());
}

struct Mean {
  double total = 0;
  long count = 0;
};

template <class K>
auto meanByKey(const faro::Dataset<std::pair<K, double>>& values) {
  return values.mapValues([](double value) { return Mean{value, 1}; })
      .reduceByKey([](Mean a, Mean b) { return Mean{a.total + b.total, a.count + b.count}; })
      .mapValues([](Mean mean) { return mean.total / static_cast<double>(mean.count); });
}

void meanAges(faro::Context& ctx) {
  const auto ages = ctx.parallelize<std::pair<std::string, double>>(
      {{"Shelbyville", 30}, {"Springfield", 10}, {"Shelbyville", 45}, {"Springfield", 39}, {"Springfield", 8}});
  ctx.println("mean ages: {}", meanByKey(ages).sortByKey().collect());
}

void gradeAverages(faro::Context& ctx) {
  const auto grades =
      ctx.parallelize<std::pair<int, double>>({{1, 4.0}, {2, 3.0}, {3, 2.0}, {1, 3.0}, {2, 3.5}, {1, 2.0}});
  const auto before = ctx.metrics().shuffles;
  const auto byStudent = grades.partitionBy(2);
  ctx.println("grades by student: {}", byStudent.glom().collect());
  ctx.println("shuffles for partitionBy: {}", ctx.metrics().shuffles - before);
  ctx.println("grade averages: {}", meanByKey(byStudent).takeOrdered(3));
  ctx.println("shuffles with the averages: {}", ctx.metrics().shuffles - before);
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [](faro::Context& ctx) {
    slices(ctx);
    byPositionOrByKey(ctx);
    highestCards(ctx);
    meanAges(ctx);
    gradeAverages(ctx);
  });
}
