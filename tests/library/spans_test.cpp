// With hundreds of small partitions on a rank, one task makes many. No result may show it.

#include "support/harness.hpp"

namespace {

using faro::col;

class Spans : public FaroTest {
 protected:
  /// `glom` takes one partition at a time, and `collect` as many as it can.
  template <class T>
  static void expectSameEitherWay(const faro::Dataset<T>& dataset, std::size_t count) {
    std::vector<T> singly;
    for (const std::vector<T>& partition : dataset.glom().collect())
      singly.insert(singly.end(), partition.begin(), partition.end());
    EXPECT_EQ(singly.size(), count);
    EXPECT_TRUE(dataset.collect() == singly);
  }

  const int many = 400 * ctx.size();
};

TEST_F(Spans, KeyedStepsGiveTheSameRecordsInTheSameOrder) {
  const auto rows = pairsOf(ctx, 12'000, 5000, many);
  const auto others = ctx.range(4000, 7000, many).map([](long i) { return LongPair(i, -i); });
  expectSameEitherWay(rows.reduceByKey(std::plus{}), 5000);
  expectSameEitherWay(rows.groupByKey(), 5000);
  expectSameEitherWay(rows.fullOuterJoin(others), 14'000);
  expectSameEitherWay(rows.cogroup(others), 7000);
  expectSameEitherWay(rows.sortByKey(false).filter([](const LongPair& row) { return row.second % 2 == 0; }), 6000);
  EXPECT_EQ(rows.sortByKey().collect(), sorted(rows.collect()));
}

TEST_F(Spans, AccumulatorsThatGrowKeepTheOrderOfTheirKeys) {
  const auto append = [](std::string& all, const std::string& more) { all += more; };
  const auto texts = pairsOf(ctx, 12'000, 3000, many).mapValues([](long i) { return std::string(i % 900, 'x'); });
  expectSameEitherWay(texts.reduceByKey(append), 3000);
}

TEST_F(Spans, AMutableFunctionStillStartsEachPartitionAfresh) {
  const auto numbers = ctx.range(0, 3L * many, many);
  EXPECT_EQ(numbers.map([seen = 0L](long) mutable { return seen++; }).sum(), 3L * many);
  EXPECT_EQ(numbers.filter([seen = 0](long) mutable { return seen++ == 0; }).collect().size(), many);
}

TEST_F(Spans, FilesGiveEachRecordOnce) {
  python(R"(
for name, first in ("a", 0), ("b", 5000):
    h5py.File(name + ".h5", "w")["x"] = np.arange(first, first + 5000)
    np.arange(first, first + 5000).tofile(name + ".bin")
    open(name + ".txt", "w").write("".join(f"{i}\n" for i in range(first, first + 5000)))
)");
  const Longs all = ctx.range(0, 10'000).collect();
  EXPECT_EQ(ctx.readHdf5<long>(path("*.h5"), "x", {.partitions = many}).collect(), all);
  EXPECT_EQ(ctx.binaryRecords<long>(path("*.bin"), {.partitions = many}).collect(), all);
  const auto lines = ctx.textFile(path("*.txt"), {.minPartitions = many});
  EXPECT_EQ(lines.map([](const std::string& line) { return std::stol(line); }).collect(), all);
  expectSameEitherWay(ctx.textFile(path("*.txt"), {.minPartitions = many, .linesPerRecord = 4}), 2500);
}

TEST_F(Spans, FramesKeepTheirPartitionsAndTheirTotals) {
  const faro::DataFrame rows = pairsOf(ctx, 12'000, 5000, many).toDataFrame({"k", "v"});
  const faro::DataFrame ordered = rows.groupBy("k").agg({faro::sum("v")}).join(rows, "k").orderBy("v");
  EXPECT_EQ(ordered.select("v").rdd<long>().collect(), ctx.range(0, 12'000).collect());
  EXPECT_EQ(ordered.cache().partitionSizes(), ordered.partitionSizes());
  EXPECT_EQ(rows.filter(col("v") < 100).agg({faro::count(), faro::sum("v")}).rdd<LongPair>().first(),
            LongPair(100, 4950));
}

TEST_F(Spans, AFailureNamesPartitionsThatHoldItsRecord) {
  const auto failing =
      ctx.range(0, many, many).map([](long i) { return i == 300 ? throw std::domain_error("bad") : i; });
  const std::string message = errorOf([&] { failing.sum(); });
  if (message.contains("partition 300,")) return;
  const std::string lead = "one of the partitions ";
  ASSERT_THAT(message, HasSubstr(lead));
  EXPECT_LE(std::stoi(message.substr(message.find(lead) + lead.size())), 300);
  EXPECT_GE(std::stoi(message.substr(message.rfind(" to ") + 4)), 300);
}

}  // namespace
