#include <algorithm>
#include <fstream>
#include <set>

#include "spark/ports.hpp"

namespace {

using Two = std::pair<long, long>;
using Pairs = faro::Dataset<Two>;
using Arguments = std::vector<std::string>;

constexpr std::plus<> kPlus;

struct Parity {
  static int numPartitions() { return 2; }
  static long getPartition(long key) { return key % 2; }
  bool operator==(const Parity&) const = default;
};

Pairs doubled(const faro::Dataset<long>& numbers) { return numbers.keyBy(std::identity()); }

/// One of the recorded inputs, such as "hash(4)", with its own shuffle already done.
Pairs input(const faro::Context& sc, const std::string& name) {
  const int count = name == "custom" ? 2 : std::stoi(name.substr(name.find('(') + 1));
  Pairs rows = doubled(sc.range(0, 40, count));
  if (name == "custom") rows = rows.partitionBy(Parity());
  if (name.starts_with("hash")) rows = rows.partitionBy(count);
  if (name.starts_with("range")) rows = rows.partitionBy(faro::RangePartitioner(count, rows));
  rows.count();
  return rows;
}

template <class T>
auto sortedParts(const faro::Dataset<T>& dataset) {
  auto parts = dataset.glom().collect();
  for (auto& part : parts) std::sort(part.begin(), part.end());
  return parts;
}

/// A port that gives [partitions, kind of partitioner, shuffles].
template <class Step>
Port layoutOf(const faro::Context& sc, Step step) {
  return [&sc, step](const Arguments& names) {
    const Pairs x = input(sc, names.front());
    const Pairs y = input(sc, names.back());
    const auto before = sc.metrics().shuffles;
    const auto result = step(x, y);
    result.count();
    return json(std::tuple(result.getNumPartitions(), result.partitioner().kind(), sc.metrics().shuffles - before));
  };
}

#define LAYOUT(text, ...) \
  ports[text] =           \
      layoutOf(sc, [=]([[maybe_unused]] const Pairs& x, [[maybe_unused]] const Pairs& y) { return __VA_ARGS__; })

void addLocalLayouts(Ports& ports, const faro::Context& sc) {
  const auto same = [](auto& rows, auto& emit) {
    for (const Two& row : rows) emit(row);
  };
  const auto sameWithIndex = [same](int /*index*/, auto& rows, auto& emit) { same(rows, emit); };
  LAYOUT("x.map(p => p)", x.map(std::identity()));
  LAYOUT("x.flatMap(p => Seq(p))", x.flatMap([](Two p) { return std::array{p}; }));
  LAYOUT("x.mapValues(_ + 1)", x.mapValues([](long v) { return v + 1; }));
  LAYOUT("x.flatMapValues(v => Seq(v, v))", x.flatMapValues([](long v) { return std::array{v, v}; }));
  LAYOUT("x.filter(_._2 > 3)", x.filter([](Two p) { return p.second > 3; }));
  LAYOUT("x.filterByRange(12, 25)", x.filter([](Two p) { return p.first >= 12 && p.first <= 25; }));
  LAYOUT("x.keys", x.keys());
  LAYOUT("x.values", x.values());
  LAYOUT("x.keyBy(_._1)", x.keyBy(&Two::first));
  LAYOUT("x.glom()", x.glom());
  for (const bool preserves : {false, true}) {
    const std::string end = preserves ? ", preservesPartitioning = true)" : ")";
    LAYOUT("x.mapPartitions(i => i" + end, x.mapPartitions<Two>(same, {preserves}));
    LAYOUT("x.mapPartitionsWithIndex((n, i) => i" + end, x.mapPartitionsWithIndex<Two>(sameWithIndex, {preserves}));
  }
  LAYOUT("x.cache()", x.cache());
  LAYOUT("x.sample(false, 0.5, 1)", x.sample(0.5, 1));
  LAYOUT("x.zipWithIndex()", x.zipWithIndex());
  LAYOUT("x.zipWithUniqueId()", x.zipWithIndex());
  LAYOUT("x.zip(x)", x.zip(x));
}

void addUnaryLayouts(Ports& ports, const faro::Context& sc) {
  LAYOUT("x.distinct()", x.distinct());
  LAYOUT("x.sortByKey()", x.sortByKey());
  LAYOUT("x.sortByKey(false)", x.sortByKey(false));
  LAYOUT("x.sortByKey(true, 2)", x.sortByKey(true, 2));
  LAYOUT("x.sortBy(_._1)", x.sortBy(&Two::first));
  LAYOUT("x.groupBy(_._1)", x.groupBy(&Two::first));
  LAYOUT("x.reduceByKey(_ + _)", x.reduceByKey(kPlus));
  LAYOUT("x.groupByKey()", x.groupByKey());
  LAYOUT("x.aggregateByKey(0)(_ + _, _ + _)", x.aggregateByKey(0L, kPlus, kPlus));
  LAYOUT("x.foldByKey(0)(_ + _)", x.foldByKey(0, kPlus));
  LAYOUT("x.combineByKey((v: Int) => v, (a: Int, v: Int) => a + v, (a: Int, b: Int) => a + b)",
         x.combineByKey(std::identity(), kPlus, kPlus));
  for (const int n : {2, 3, 4, 8}) {
    LAYOUT(fmt::format("x.distinct({})", n), x.distinct(n));
    LAYOUT(fmt::format("x.reduceByKey(_ + _, {})", n), x.reduceByKey(kPlus, n));
    LAYOUT(fmt::format("x.groupByKey({})", n), x.groupByKey(n));
    LAYOUT(fmt::format("x.partitionBy(new HashPartitioner({}))", n), x.partitionBy(faro::HashPartitioner(n)));
    LAYOUT(fmt::format("x.repartitionAndSortWithinPartitions(new HashPartitioner({}))", n),
           x.repartitionAndSortWithinPartitions(n));
    LAYOUT(fmt::format("x.coalesce({})", n), x.coalesce(n));
    LAYOUT(fmt::format("x.coalesce({}, shuffle = true)", n), x.repartition(n));
    LAYOUT(fmt::format("x.repartition({})", n), x.repartition(n));
  }
  LAYOUT("x.partitionBy(new RangePartitioner(4, x))", x.partitionBy(faro::RangePartitioner(4, x)));
  LAYOUT("x.partitionBy(new Parity)", x.partitionBy(Parity()));
  LAYOUT("x.partitionBy(new Parity).reduceByKey(_ + _)", x.partitionBy(Parity()).reduceByKey(kPlus));
  LAYOUT("x.map(p => p).reduceByKey(_ + _)", x.map(std::identity()).reduceByKey(kPlus));
  LAYOUT("x.mapValues(_ + 1).reduceByKey(_ + _)", x.mapValues([](long v) { return v + 1; }).reduceByKey(kPlus));
  LAYOUT("x.reduceByKey(_ + _).join(x.groupByKey())", x.reduceByKey(kPlus).join(x.groupByKey()));
}

void addBinaryLayouts(Ports& ports, const faro::Context& sc) {
  for (const std::string other : {"(x)", "(y)"}) {  // given one name, x and y are alike
    LAYOUT("x.union" + other, x.unionWith(y));
    LAYOUT("x.join" + other, x.join(y));
    LAYOUT("x.subtractByKey" + other, x.subtractByKey(y));
    LAYOUT("x.intersection" + other, x.intersection(y));
  }
  LAYOUT("x.cogroup(y)", x.cogroup(y));
  LAYOUT("x.leftOuterJoin(y)", x.leftOuterJoin(y));
  LAYOUT("x.rightOuterJoin(y)", x.rightOuterJoin(y));
  LAYOUT("x.fullOuterJoin(y)", x.fullOuterJoin(y));
  LAYOUT("x.subtract(y)", x.subtract(y));
  LAYOUT("x.cartesian(y)", x.cartesian(y));
  for (const int n : {4, 5}) LAYOUT(fmt::format("x.join(y, {})", n), x.join(y, n));
  LAYOUT("x.join(y, new Parity)", x.join(y, Parity()));
}

void addSlices(Ports& ports, const faro::Context& sc) {
  const auto numbers = [&sc](long first, long last, faro::PartitionCount partitions) {
    return sc.parallelize(sc.range(first, last + 1).collect(), partitions);
  };
  ports["parallelize"] = [=](const Arguments& n) { return json(numbers(1, std::stol(n[0]), std::stol(n[1])).glom()); };
  ports["coalesce"] = [=](const Arguments& n) {
    return json(numbers(0, std::stol(n[0]) - 1, std::stol(n[0])).coalesce(std::stol(n[1])).glom());
  };
  ports["repartition_sizes"] = [=](const Arguments& n) {
    return json(numbers(1, std::stol(n[0]), std::stol(n[1])).repartition(std::stol(n[2])).partitionSizes());
  };
  PORT("sc.defaultParallelism", sc.defaultParallelism());
  PORT("sc.parallelize(1 to 18).getNumPartitions", numbers(1, 18, {}).getNumPartitions());
  PORT("parts(sc.parallelize(1 to 18))", numbers(1, 18, {}).glom());
  PORT("parts(sc.parallelize((1 to 18).toList, 4))", numbers(1, 18, 4).glom());
  PORT("parts(sc.range(0, 10, 3, 3))", sc.range(0, 4, 3).map([](long i) { return 3 * i; }).glom());
  PORT("sc.runJob(sc.parallelize(1 to 3, 10), (c: TaskContext, i: Iterator[Int]) => c.partitionId())",
       numbers(1, 3, 10).mapPartitionsWithIndex<long>([](int index, auto& /*records*/, auto& emit) { emit(index); }));
  PORT("parts(sc.parallelize(1 to 4, 2).union(sc.parallelize(5 to 7, 3)))",
       numbers(1, 4, 2).unionWith(numbers(5, 7, 3)).glom());
  PORT("parts(sc.parallelize(1 to 8, 4).filter(_ > 6))", numbers(1, 8, 4).filter([](long v) { return v > 6; }).glom());
  PORT("parts(sc.parallelize(1 to 2, 2).cartesian(sc.parallelize(3 to 5, 3)))",
       numbers(1, 2, 2).cartesian(numbers(3, 5, 3)).glom());
  PORT("parts(sc.parallelize(1 to 10, 2).coalesce(1))", numbers(1, 10, 2).coalesce(1).glom());
  PORT("parts(sc.parallelize(1 to 18, 4).coalesce(2))", numbers(1, 18, 4).coalesce(2).glom());
  PORT("parts(sc.parallelize(1 to 8, 4).filter(_ <= 4).coalesce(2))",
       numbers(1, 8, 4).filter([](long v) { return v <= 4; }).coalesce(2).glom());
  PORT("sortedParts(sc.parallelize(1 to 10, 2).coalesce(5, shuffle = true))", numbers(1, 10, 2).repartition(5).glom());
  PORT("{ val r = sc.parallelize(0 until 10, 10).cache(); r.count(); parts(r.coalesce(3)) }",
       numbers(0, 9, 10).cache().coalesce(3).glom());
  PORT("sortedParts(sc.parallelize(1 to 10, 2).repartition(4))", numbers(1, 10, 2).repartition(4).glom());
  PORT("sortedParts(sc.parallelize(1 to 12, 4).repartition(2))", numbers(1, 12, 4).repartition(2).glom());
  PORT("sizes(sc.parallelize(Seq.fill(12)(7), 1).repartition(4))",
       sc.parallelize(std::vector(12, 7L), 1).repartition(4).partitionSizes());
}

void addTextFiles(Ports& ports, const faro::Context& sc) {
  const auto parts = [&sc](const std::string& text, int least, long blockSize) {
    const std::string file = sc.broadcast([&] {
      std::ofstream("lines.txt") << text;
      return std::string("lines.txt");
    });
    return sc.textFile(file, {.blockSize = blockSize, .minPartitions = least}).glom();
  };
  const std::string lines = "aaa\nbbb\nccc\nddd\neee\nfff\nggg\nhhh\n";
  for (const int least : {1, 2, 3, 5})
    PORT(fmt::format("parts(textFile(sc, lines, {}))", least), parts(lines, least, 0));
  PORT("parts(textFile(sc, lines, 1, blockBytes = 8))", parts(lines, 1, 8));
  PORT(R"(parts(textFile(sc, "", 2)))", parts("", 2, 0));
  PORT(R"(parts(textFile(sc, "a\r\n\nb\rc", 1)))", parts("a\r\n\nb\rc", 1, 100));
}

void addPlacements(Ports& ports, const faro::Context& sc) {
  PORT("(0 until 100).map(i => new HashPartitioner(4).getPartition(i.toDouble)).distinct",
       sc.range(0, 100)
           .map([](long i) { return long{faro::HashPartitioner(4).getPartition(static_cast<double>(i))}; })
           .distinct()
           .takeOrdered(9));
  PORT("new HashPartitioner(-1).numPartitions", faro::HashPartitioner(-1).numPartitions());
  PORT("(new HashPartitioner(4) == new HashPartitioner(4), new HashPartitioner(4) == new HashPartitioner(5))",
       std::pair(faro::HashPartitioner(4) == faro::HashPartitioner(2 * 2),
                 faro::HashPartitioner(4) == faro::HashPartitioner(5)));
  PORT("sizes(sc.parallelize(0 until 100, 2).map(i => (i, i)).partitionBy(new HashPartitioner(20)))",
       doubled(sc.range(0, 100, 2)).partitionBy(20).partitionSizes());
  PORT(
      "sortedParts(sc.parallelize(Seq((1,10),(2,20),(1,11),(3,30),(2,21),(1,12)), 3).partitionBy(new "
      "HashPartitioner(2)))",
      sortedParts(sc.parallelize<Two>({{1, 10}, {2, 20}, {1, 11}, {3, 30}, {2, 21}, {1, 12}}, 3).partitionBy(2)));
  PORT("sortedParts(sc.parallelize(0 until 8, 3).map(i => (i, i)).partitionBy(new Parity).keys)",
       sortedParts(doubled(sc.range(0, 8, 3)).partitionBy(Parity()).keys()));
  PORT("sortedParts(sc.parallelize(-5 to 5, 2).map(i => (i, i)).partitionBy(new HashPartitioner(3)).keys)",
       sortedParts(doubled(sc.range(-5, 6, 2)).partitionBy(3).keys()));
  PORT("sizes(sc.parallelize(0 until 100, 2).map(i => (i * 20, i)).partitionBy(new HashPartitioner(4)))",
       doubled(sc.range(0, 100, 2).map([](long i) { return 20 * i; })).partitionBy(4).partitionSizes());
  ports["(1 to 20).map(k => hash(k).join(plain(10 * k)).getNumPartitions)"] = [&sc](const Arguments& /*none*/) {
    std::vector<int> counts;
    for (int k = 1; k <= 20; ++k)
      counts.push_back(
          input(sc, fmt::format("hash({})", k)).join(input(sc, fmt::format("plain({})", 10 * k))).getNumPartitions());
    return json(counts);
  };
  const auto zeroKeys = [](auto& rows, auto& emit) {
    for (const Two& row : rows) emit(0, row.second);
  };
  PORT("sortedParts(hash(4).filter(_._1 < 8).mapPartitions(_.map(p => (0, p._2)), true).reduceByKey(_ + _))",
       input(sc, "hash(4)")
           .filter([](Two p) { return p.first < 8; })
           .mapPartitions<Two>(zeroKeys, {true})
           .reduceByKey(kPlus));
  PORT("sortedParts(range(4).keys)", sortedParts(input(sc, "range(4)").keys()));
  PORT("sizes(range(3))", input(sc, "range(3)").partitionSizes());
  PORT("range(4).partitioner == range(4).partitioner",
       input(sc, "range(4)").partitioner() == input(sc, "range(4)").partitioner());
  PORT("Seq(-1,9,10,19,20,39,99).map(range(4).partitioner.get.getPartition)",
       sc.parallelize<long>({-1, 9, 10, 19, 20, 39, 99}).map([by = input(sc, "range(4)").partitioner()](long key) {
         return long{by.getPartition(key)};
       }));
  for (const bool up : {true, false}) {
    PORT(fmt::format("parts(sc.parallelize(1 to 10, 2).map(i => (i, i)).sortByKey({}, 3).keys)", up),
         doubled(sc.range(1, 11, 2)).sortByKey(up, 3).keys().glom());
  }
  PORT("parts(sc.parallelize(Seq(3,1,2), 2).map(i => (i, i)).sortByKey(true, 8).keys)",
       doubled(sc.parallelize<long>({3, 1, 2}, 2)).sortByKey(true, 8).keys().glom());
  PORT("parts(sc.parallelize(Seq.fill(6)(7), 2).map(i => (i, i)).sortByKey(true, 4).keys)",
       doubled(sc.parallelize(std::vector(6, 7L), 2)).sortByKey(true, 4).keys().glom());
  PORT("parts(sc.parallelize(Seq[(Int,Int)](), 3).sortByKey())", doubled(sc.range(0, 0, 3)).sortByKey().glom());
  PORT(
      "parts(sc.parallelize(Seq(5,2,4,1,3,0), 2).map(i => (i, i)).repartitionAndSortWithinPartitions(new "
      "HashPartitioner(2)).keys)",
      doubled(sc.parallelize<long>({5, 2, 4, 1, 3, 0}, 2)).repartitionAndSortWithinPartitions(2).keys().glom());
}

}  // namespace

void addPartitioning(Ports& ports, const faro::Context& sc) {
  addLocalLayouts(ports, sc);
  addUnaryLayouts(ports, sc);
  addBinaryLayouts(ports, sc);
  addSlices(ports, sc);
  addTextFiles(ports, sc);
  addPlacements(ports, sc);
}
