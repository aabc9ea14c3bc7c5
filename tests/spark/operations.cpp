#include <fmt/ranges.h>

#include <climits>
#include <numeric>

#include "spark/ports.hpp"

namespace {

using Numbers = faro::Dataset<long>;
using Row = std::pair<std::string, long>;
using Rows = faro::Dataset<Row>;
using Two = std::pair<long, long>;

constexpr std::plus<> kPlus;

Two addOne(Two total, long value) { return {total.first + value, total.second + 1}; }
Two addBoth(Two a, Two b) { return {a.first + b.first, a.second + b.second}; }

void addUnary(Ports& ports, const faro::Context& sc, const std::string& name, const Numbers& x) {
  PORT(name + ".map(_ * 2)", x.map([](long v) { return v * 2; }));
  PORT(name + ".flatMap(v => Seq.fill(v % 3)(v))", x.flatMap([](long v) { return std::vector(v % 3, v); }));
  PORT(name + ".filter(_ % 2 == 1)", x.filter([](long v) { return v % 2 == 1; }));
  PORT(name + ".mapPartitions(i => Iterator(i.sum)).collect()",
       x.mapPartitions<long>([](auto& all, auto& emit) { emit(std::accumulate(all.begin(), all.end(), 0L)); }));
  PORT(name + ".mapPartitionsWithIndex((n, i) => i.map(v => (n, v)))",
       x.mapPartitionsWithIndex<Two>([](int n, auto& all, auto& emit) {
         for (const long v : all) emit(n, v);
       }));
  PORT(name + ".glom().collect()", x.glom());
  PORT(name + ".distinct()", x.distinct());
  PORT(name + ".keyBy(_ % 3)", x.keyBy([](long v) { return v % 3; }));
  PORT(name + ".groupBy(_ % 3)", x.groupBy([](long v) { return v % 3; }));
  PORT(name + ".sortBy(v => v).collect()", x.sortBy(std::identity()));
  PORT(name + ".sortBy(v => v, false).collect()", x.sortBy(std::identity(), false));
  PORT(name + ".zipWithIndex().collect()", x.zipWithIndex());
  PORT(name + ".zipWithUniqueId().collect()",
       x.mapPartitionsWithIndex<Two>([n = x.getNumPartitions()](long id, auto& all, auto& emit) {
         for (const long v : all) emit(v, std::exchange(id, id + n));
       }));
  PORT(name + ".coalesce(2).collect()", x.coalesce(2));
  PORT(name + ".repartition(4)", x.repartition(4));
  for (const char* fraction : {"0.0", "1.0", "1.5", "-0.1"})
    PORT(fmt::format("{}.sample(false, {}, 1)", name, fraction), x.sample(std::stod(fraction), 1));
}

template <class T>
void addNumeric(Ports& ports, const faro::Context& sc, const std::string& name, const faro::Dataset<T>& x) {
  PORT(name + ".min()", x.min());
  PORT(name + ".max()", x.max());
  PORT(name + ".sum()", x.sum());
  PORT(name + ".mean()", x.mean());
  PORT(name + ".stats()", x.stats());
  for (const int n : {-1, 0, 1, 2, 3, 4, 99}) {
    PORT(fmt::format("{}.take({})", name, n), x.take(n));
    PORT(fmt::format("{}.top({})", name, n), x.top(n));
    PORT(fmt::format("{}.takeOrdered({})", name, n), x.takeOrdered(n));
    PORT(fmt::format("{}.histogram({})", name, n), x.histogram(n));
  }
  for (const std::vector<double>& edges : {std::vector{1.0, 3.0, 6.0}, {1.0}, {6.0, 3.0, 1.0}, {0.0, 2.0, 4.0}}) {
    PORT(fmt::format("{}.histogram(Array({:.1f}))", name, fmt::join(edges, ", ")), x.histogram(edges));
  }
}

void addActions(Ports& ports, const faro::Context& sc, const std::string& name, const Numbers& x) {
  addNumeric(ports, sc, name, x);
  PORT(name + ".collect()", x.collect());
  PORT(name + ".count()", x.count());
  PORT(name + ".isEmpty()", x.isEmpty());
  PORT(name + ".first()", x.first());
  for (const char* call : {".reduce(_ + _)", ".treeReduce(_ + _)"}) PORT(name + call, x.reduce(kPlus));
  for (const long zero : {0, 10}) PORT(fmt::format("{}.fold({})(_ + _)", name, zero), x.fold(zero, kPlus));
  PORT(name + ".aggregate((0, 0))((a, v) => (a._1 + v, a._2 + 1), (a, b) => (a._1 + b._1, a._2 + b._2))",
       x.aggregate(Two(), addOne, addBoth));
  for (const char* call : {".aggregate", ".treeAggregate"})
    PORT(name + call + "(10)(_ + _, _ + _)", x.aggregate(10L, kPlus, kPlus));
  PORT(name + ".countByValue()", x.countByValue());
}

void addKeyed(Ports& ports, const faro::Context& sc, const std::string& name, const Rows& x) {
  PORT(name + ".top(2)", x.top(2));
  PORT(name + ".takeOrdered(2)", x.takeOrdered(2));
  for (const char* key : {"a", "z"}) PORT(fmt::format("{}.lookup(\"{}\")", name, key), x.lookup(key));
  PORT(name + ".countByKey()", x.countByKey());
  PORT(name + ".countByValue()", x.countByValue());
  PORT(name + ".collectAsMap()", x.groupByKey().mapValues([](const auto& all) { return all.back(); }).takeOrdered(99));
  PORT(name + ".reduceByKeyLocally(_ + _)", x.reduceByKey(kPlus).takeOrdered(99));
  PORT(name + ".keys", x.keys());
  PORT(name + ".values", x.values());
  PORT(name + ".mapValues(_ * 10)", x.mapValues([](long v) { return v * 10; }));
  PORT(name + ".flatMapValues(v => 3 to v)",
       x.flatMapValues([](long v) { return std::views::iota(3L, std::max(3L, v + 1)); }));
  PORT(name + ".distinct()", x.distinct());
  PORT(name + ".reduceByKey(_ + _)", x.reduceByKey(kPlus));
  PORT(name + ".groupByKey()", x.groupByKey());
  for (const long zero : {0, 100}) PORT(fmt::format("{}.foldByKey({})(_ + _)", name, zero), x.foldByKey(zero, kPlus));
  PORT(name + ".aggregateByKey((0, 0))((a, v) => (a._1 + v, a._2 + 1), (a, b) => (a._1 + b._1, a._2 + b._2))",
       x.aggregateByKey(Two(), addOne, addBoth));
  PORT(name + ".aggregateByKey(100)(_ + _, _ + _)", x.aggregateByKey(100L, kPlus, kPlus));
  PORT(name + ".combineByKey((v: Int) => v * 100, (a: Int, v: Int) => a + v, (a: Int, b: Int) => a + b)",
       x.combineByKey([](long v) { return v * 100; }, kPlus, kPlus));
  PORT(name + ".sortByKey().collect()", x.sortByKey());
  PORT(name + ".sortByKey(false).collect()", x.sortByKey(false));
  PORT(name + ".partitionBy(new HashPartitioner(2))", x.partitionBy(2));
  PORT(name + ".repartitionAndSortWithinPartitions(new HashPartitioner(2)).glom().collect()",
       x.repartitionAndSortWithinPartitions(2).glom());
  PORT(name + ".coalesce(1).foldByKey(100)(_ + _)", x.coalesce(1).foldByKey(100, kPlus));
  PORT(name + R"(.filterByRange("b", "c"))",
       x.filter([](const Row& row) { return row.first >= "b" && row.first <= "c"; }));
  PORT(name + R"(.partitionBy(new HashPartitioner(2)).lookup("a").sorted)", x.partitionBy(2).lookup("a"));
}

template <class T>
void addSets(Ports& ports, const faro::Context& sc, const std::string& call, const faro::Dataset<T>& x,
             const faro::Dataset<T>& y) {
  const auto text = [&](const char* method) { return fmt::format(fmt::runtime(call), method); };
  PORT(text("subtract"), x.subtract(y));
  PORT(text("intersection"), x.intersection(y));
  for (const char* suffix : {"", ".collect()"}) PORT(text("union") + suffix, x.unionWith(y));
  if constexpr (std::is_same_v<T, Row>) {
    PORT(text("cogroup"), x.cogroup(y));
    PORT(text("join"), x.join(y));
    PORT(text("leftOuterJoin"), x.leftOuterJoin(y));
    PORT(text("rightOuterJoin"), x.rightOuterJoin(y));
    PORT(text("fullOuterJoin"), x.fullOuterJoin(y));
    PORT(text("subtractByKey"), x.subtractByKey(y));
  } else {
    PORT(text("cartesian"), x.cartesian(y));
    PORT(text("zip") + ".collect()", x.zip(y));
  }
}

void addOddKeys(Ports& ports, const faro::Context& sc) {
  const auto nullKv =
      sc.parallelize<std::pair<std::optional<std::string>, long>>({{std::nullopt, 1}, {"a", 2}, {std::nullopt, 3}}, 2);
  PORT("nullKv.countByKey()", nullKv.countByKey());
  PORT("nullKv.reduceByKey(_ + _)", nullKv.reduceByKey(kPlus));
  PORT("nullKv.join(nullKv)", nullKv.join(nullKv));
  PORT("nullKv.sortByKey().collect()", nullKv.sortByKey());
  const auto doubleKv = sc.parallelize<std::pair<double, long>>({{0.0, 1}, {-0.0, 2}, {NAN, 4}, {NAN, 8}}, 2);
  PORT("doubleKv.reduceByKey(_ + _).values", doubleKv.reduceByKey(kPlus).values());
  PORT("doubleKv.groupByKey().values", doubleKv.groupByKey().values());
  PORT("doubleKv.coalesce(1).reduceByKey(_ + _).values", doubleKv.coalesce(1).reduceByKey(kPlus).values());
  PORT("sc.parallelize(Seq((Array(1), 1)), 1).reduceByKey(_ + _)",
       sc.parallelize({std::pair(std::array{1}, 1L)}, 1).reduceByKey(kPlus));
}

void addPrograms(Ports& ports, const faro::Context& sc, const Numbers& nums, const Numbers& other) {
  const auto words = sc.parallelize({"to be", "or not", "", "to be"}, 2).flatMap(faro::words);
  PORT(R"(words.flatMap(_.split(" ")).filter(_.nonEmpty).map((_, 1)).reduceByKey(_ + _))",
       words.map([](const std::string& word) { return Row(word, 1); }).reduceByKey(kPlus));
  PORT("nums.sample(false, 0.5, 42).collect().sameElements(nums.sample(false, 0.5, 42).collect())",
       nums.sample(0.5, 42).collect() == nums.sample(0.5, 42).collect());
  const auto divided = nums.map([](long v) { return v == 9 ? throw std::domain_error("/ by zero") : 1 / (v - 9); });
  PORT("nums.map(v => 1 / (v - 9)).getNumPartitions", divided.getNumPartitions());
  PORT("nums.map(v => 1 / (v - 9))", divided);
  PORT("sc.emptyRDD[Int].fold(10)(_ + _)", sc.range(0, 0).fold(10, kPlus));
  PORT("sc.parallelize(Seq(Int.MaxValue, 1), 2).reduce(_ + _)", sc.parallelize({INT_MAX, 1}, 2).sum());
  PORT("sc.parallelize(Seq(9007199254740993L), 1).sum().toLong", sc.parallelize({9007199254740993L}, 1).sum());

  const Rows cards = sc.parallelize<Row>({{"clubs", 4},
                                          {"hearts", 12},
                                          {"spades", 7},
                                          {"clubs", 11},
                                          {"diamonds", 2},
                                          {"hearts", 3},
                                          {"spades", 13},
                                          {"diamonds", 9}},
                                         3);
  PORT("cards.reduceByKey(math.max(_, _))", cards.reduceByKey([](long a, long b) { return std::max(a, b); }));
  const Rows ages = sc.parallelize<Row>(
      {{"Shelbyville", 30}, {"Springfield", 10}, {"Shelbyville", 45}, {"Springfield", 39}, {"Springfield", 8}}, 3);
  PORT("ages.mapValues((_, 1)).reduceByKey((a, b) => (a._1 + b._1, a._2 + b._2)).mapValues(p => p._1.toDouble / p._2)",
       ages.mapValues([](long age) { return Two(age, 1); }).reduceByKey(addBoth).mapValues([](Two p) {
         return static_cast<double>(p.first) / static_cast<double>(p.second);
       }));
  const auto grades =
      sc.parallelize<std::pair<long, double>>({{1, 4.0}, {2, 3.0}, {3, 2.0}, {1, 3.0}, {2, 3.5}, {1, 2.0}}, 3);
  PORT("grades.partitionBy(new HashPartitioner(2)).groupByKey().mapValues(g => g.sum / g.size)",
       grades.partitionBy(2).groupByKey().mapValues(
           [](const auto& g) { return std::reduce(g.begin(), g.end()) / static_cast<double>(g.size()); }));

  PORT(R"(other.cartesian(sc.parallelize(Seq("x","y"), 2)))", other.cartesian(sc.parallelize({"x", "y"}, 2)));
  PORT("nums.zip(nums.map(_ * 2)).collect()", nums.zip(nums.map([](long v) { return v * 2; })));
  PORT("sc.parallelize(1 to 4, 2).zip(sc.parallelize(1 to 8, 2).filter(_ <= 4)).collect()",
       sc.range(1, 5, 2).zip(sc.range(1, 9, 2).filter([](long v) { return v <= 4; })));
  const Rows none = sc.parallelize(std::vector<Row>());
  PORT("sc.emptyRDD[(Int,Int)].reduceByKey(_ + _)", none.reduceByKey(kPlus));
  PORT("sc.emptyRDD[(Int,Int)].join(sc.emptyRDD[(Int,Int)])", none.join(none));
}

}  // namespace

void addOperations(Ports& ports, const faro::Context& sc) {
  const std::map<std::string, Numbers> numbers = {{"nums", sc.parallelize<long>({3, 1, 4, 1, 5, 9, 2, 6, 5, 3}, 3)},
                                                  {"other", sc.parallelize<long>({1, 1, 5, 7}, 2)},
                                                  {"one", sc.parallelize<long>({7}, 3)},
                                                  {"empty", sc.range(0, 0, 3)}};
  const std::map<std::string, Rows> rows = {
      {"kv", sc.parallelize<Row>({{"b", 2}, {"a", 1}, {"c", 5}, {"a", 3}, {"b", 2}, {"a", 4}}, 3)},
      {"kw", sc.parallelize<Row>({{"a", 10}, {"d", 40}, {"a", 20}, {"b", 2}}, 2)},
      {"emptyKv", sc.parallelize(std::vector<Row>(), 2)}};
  for (const auto& [name, x] : numbers) {
    addUnary(ports, sc, name, x);
    addActions(ports, sc, name, x);
    for (const auto& [other, y] : numbers) addSets(ports, sc, fmt::format("{}.{{}}({})", name, other), x, y);
  }
  for (const auto& [name, x] : rows) {
    addKeyed(ports, sc, name, x);
    for (const auto& [other, y] : rows) addSets(ports, sc, fmt::format("{}.{{}}({})", name, other), x, y);
  }
  addNumeric(ports, sc, "withNaN", sc.parallelize<double>({1.0, NAN, 3.0}, 2));
  addOddKeys(ports, sc);
  addPrograms(ports, sc, numbers.at("nums"), numbers.at("other"));
}
