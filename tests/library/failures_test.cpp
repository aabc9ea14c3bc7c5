#include <climits>
#include <filesystem>

#include "support/harness.hpp"

namespace {

enum class Phase : std::uint8_t { none, read, route, encode, decode, combine, consume, spill };

Phase armed = Phase::none;
int callsLeft = 0;
bool fired = false;

void reach(Phase phase) {
  if (phase != armed || callsLeft-- > 0) return;
  fired = true;
  throw std::runtime_error("injected");
}

/// A number that can fail on its way into or out of a shuffle.
class Fragile {
 public:
  Fragile(long value = 0) : value_(value) {}
  long value() const { return value_; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    reach(Archive::is_saving::value ? Phase::encode : Phase::decode);
    archive & value_;
  }

 private:
  long value_;
};

struct FragilePartitioner {
  static int numPartitions() { return 14; }
  static long getPartition(long key) {
    reach(Phase::route);
    return key % 14;
  }
  bool operator==(const FragilePartitioner&) const = default;
};

using Row = std::pair<long, Fragile>;
using Rows = faro::Dataset<Row>;

Fragile add(const Fragile& a, const Fragile& b) {
  reach(Phase::combine);
  return a.value() + b.value();
}

/// The step gets the columns k, v and name, and must give the first two.
std::function<Rows(const Rows&)> asFrame(const std::function<faro::DataFrame(const faro::DataFrame&)>& step) {
  return [step](const Rows& rows) {
    const auto plain = rows.map(
        [](const Row& row) { return std::tuple(row.first, row.second.value(), fmt::format("n{}", row.first)); });
    return step(plain.toDataFrame({"k", "v", "name"})).rdd<long, long>({"k", "v"}).mapValues([](long value) {
      return Fragile(value);
    });
  };
}

/// Each keeps the sum of the values.
std::map<std::string, std::function<Rows(const Rows&)>> operations() {
  const auto firstSide = [](const auto& sides) { return sides.first; };
  const auto total = [](const std::vector<Fragile>& values) {
    return std::accumulate(values.begin(), values.end(), Fragile(), add);
  };
  return {
      {"frame groupBy", asFrame([](const auto& rows) {
         return rows.groupBy({"k", "name"}).agg({faro::sum("v").alias("v"), faro::countDistinct("v")});
       })},
      {"frame join", asFrame([](const auto& rows) { return rows.join(rows.select({"v", "name"}), "v"); })},
      {"frame broadcast", asFrame([](const auto& rows) { return rows.crossJoin(rows.agg({faro::max("name")})); })},
      {"frame orderBy", asFrame([](const auto& rows) { return rows.orderBy("name"); })},
      {"frame cache", asFrame([](const auto& rows) { return rows.cache().repartition(5); })},
      {"partitionBy", [](const Rows& rows) { return rows.partitionBy(FragilePartitioner()); }},
      {"reduceByKey", [](const Rows& rows) { return rows.reduceByKey(add, FragilePartitioner()); }},
      {"groupByKey", [=](const Rows& rows) { return rows.groupByKey(FragilePartitioner()).mapValues(total); }},
      {"join",
       [=](const Rows& rows) { return rows.join(rows.reduceByKey(add), FragilePartitioner()).mapValues(firstSide); }},
      {"broadcast",
       [=](const Rows& rows) { return rows.join(faro::broadcast(rows.reduceByKey(add))).mapValues(firstSide); }},
      {"skewed",
       [=](const Rows& rows) {
         const auto hot = rows.map([](const Row& row) { return Row(row.first % 3 == 0 ? row.first : 1, row.second); });
         return hot.join(faro::skewed(hot.reduceByKey(add)), FragilePartitioner()).mapValues(firstSide);
       }},
      {"frame hot window", asFrame([](const auto& rows) {
         const faro::Window window = faro::Window().partitionBy(faro::col("k") > 9).orderBy("v");
         return rows.withColumn("v", faro::max("v").over(window));
       })},
      {"sortByKey", [](const Rows& rows) { return rows.sortByKey(); }},
      {"cache", [](const Rows& rows) { return rows.cache(); }},
      {"repartition", [](const Rows& rows) { return rows.repartition(15); }},
      {"coalesce", [](const Rows& rows) { return rows.cache().coalesce(3); }},
      {"zip", [](const Rows& rows) { return rows.zip(rows.repartition(9)).values(); }},
      {"mapBalanced",
       [](const Rows& rows) {
         return rows.mapBalanced([](const Row& row) { return Row(row.first, add(row.second, 0)); });
       }},
      {"mapPartitions", [](const Rows& rows) {
         return rows.partitionBy(FragilePartitioner()).mapPartitions<Row>([](auto& records, auto& emit) {
           for (const Row& row : records) emit(row.first, add(row.second, 0));
         });
       }}};
}

class Injected : public FaroTest {
 protected:
  static constexpr long kRows = 7000;

  /// Returns whether the failure struck.
  bool survives(const std::function<Rows(const Rows&)>& operation, Phase phase, int rank) {
    const faro::Context small(MPI_COMM_WORLD,
                              {.memory = phase == Phase::spill ? 16'384U : 131'072U, .scratch = path()});
    const auto input = small.range(0, kRows, 14).map([](long i) {
      reach(Phase::read);
      return Row(i % 997, i);
    });
    const auto values = operation(input).map([](const Row& row) {
      reach(Phase::consume);
      return row.second.value();
    });
    std::string message;
    {
      const FullDisk disk(phase == Phase::spill && ctx.rank() == rank ? 0 : LONG_MAX);
      armed = ctx.rank() == rank ? phase : Phase::none;
      callsLeft = 20;
      fired = false;
      try {
        EXPECT_EQ(values.sum(), kRows * (kRows - 1) / 2);
      } catch (const faro::Error& error) {
        message = error.what();
      }
      armed = Phase::none;
    }
    const bool struck = mostOf(fired || !message.empty() ? 1 : 0) == 1;
    if (struck) {
      EXPECT_THAT(message, AllOf(HasSubstr(phase == Phase::spill ? "cannot write a spill file" : "injected"),
                                 HasSubstr("failures_test.cpp:"), HasSubstr("rank " + std::to_string(rank) + ")")));
    }
    EXPECT_EQ(values.sum(), kRows * (kRows - 1) / 2) << "after the failure";
    EXPECT_THAT(filesIn(), IsEmpty());
    return struck;
  }
};

TEST_F(Injected, EachPhaseOfEachOperationFailsOnEveryRankAndCanBeRunAgain) {
  std::map<Phase, int> strikes;
  for (const auto& [name, operation] : operations()) {
    for (const Phase phase :
         {Phase::read, Phase::route, Phase::encode, Phase::decode, Phase::combine, Phase::consume, Phase::spill}) {
      for (const int rank : std::set{0, lastRank()}) {
        SCOPED_TRACE(name + ", phase " + std::to_string(static_cast<int>(phase)) + ", rank " + std::to_string(rank));
        const bool struck = survives(operation, phase, rank);
        strikes[phase] += struck ? 1 : 0;
        EXPECT_TRUE(struck || phase != Phase::read);
      }
    }
  }
  for (const auto& [phase, count] : strikes) EXPECT_GE(count, 3) << "phase " << static_cast<int>(phase);
}

using Failures = FaroTest;

TEST_F(Failures, AMessageNamesTheCauseTheLineThePartitionAndTheRank) {
  const int line = __LINE__ + 1;
  const auto failing = ctx.range(0, 10, 10).map([](long i) { return i == 9 ? throw std::domain_error("nine") : i; });
  EXPECT_EQ(errorOf([&] { failing.filter([](long) { return true; }).count(); }),
            fmt::format("nine (in map at {}:{}, partition 9, rank {})", __FILE__, line, 9 * ctx.size() / 10));
}

TEST_F(Failures, AFailureStopsRanksThatAreDeepInAnEndlessStage) {
  const auto endless = ctx.range(0, LONG_MAX, ctx.size()).filter([failing = ctx.rank() == lastRank()](long) {
    return failing ? throw std::bad_alloc() : false;
  });
  EXPECT_THAT(errorOf([&] { endless.count(); }), HasSubstr("out of memory"));
  EXPECT_THAT(errorOf([&] { endless.repartition(3).count(); }), HasSubstr("out of memory"));

  const auto flood = ctx.range(0, ctx.size(), ctx.size()).flatMap<long>([](long i, auto& emit) {
    if (i == 0) throw 42;  // NOLINT(hicpp-exception-baseclass)
    while (true) emit(i);
  });
  EXPECT_THAT(errorOf([&] { flood.distinct().count(); }), HasSubstr("not a std::exception"));
}

TEST_F(Failures, AHandlerInsideACallbackCannotHideAFailureElsewhere) {
  const auto careless = ctx.range(0, 100).flatMap<long>([](long i, auto& emit) {
    try {
      emit(i);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  });
  EXPECT_THAT(
      errorOf([&] { careless.map([](long i) { return i == 50 ? throw std::runtime_error("later") : i; }).count(); }),
      HasSubstr("later"));
}

TEST_F(Failures, APartitionNumberOutOfRangeIsRefused) {
  EXPECT_THAT(errorOf([&] { ctx.range(-1, 1).keyBy(std::identity()).partitionBy(FragilePartitioner()).count(); }),
              HasSubstr("gave -1, which is not from 0 to 13"));
}

TEST_F(Failures, AnActionInsideACallbackNamesBothLines) {
  const auto inner = ctx.range(0, 3);
  const auto outer = inner.map([inner](long i) { return i + inner.count(); });
  const int line = __LINE__ + 1;
  const std::string message = errorOf([&] { outer.collect(); });
  EXPECT_THAT(message, AllOf(HasSubstr(fmt::format("count at {}:{}", __FILE__, line - 2)),
                             HasSubstr(fmt::format("collect at {}:{}", __FILE__, line))));
}

class Disagreement : public FaroTest {
 protected:
  void SetUp() override {
    if (ctx.size() == 1) GTEST_SKIP() << "one rank cannot disagree";
  }
  void TearDown() override { EXPECT_EQ(ctx.range(0, 10).sum(), 45) << "the context must stay usable"; }

  bool odd() const { return ctx.rank() == lastRank(); }
};

TEST_F(Disagreement, DifferentActionsNameBothLines) {
  const auto numbers = ctx.range(0, 10);
  const int line = __LINE__;
  const auto act = [&] {
    if (ctx.isRoot()) numbers.count();
    numbers.collect();
  };
  EXPECT_THAT(errorOf(act), AllOf(HasSubstr(fmt::format("rank 0 reached count at {}:{}", __FILE__, line + 2)),
                                  HasSubstr(fmt::format("rank 1 reached collect at {}:{}", __FILE__, line + 3))));
}

TEST_F(Disagreement, DifferentPartitionCountsAreFound) {
  EXPECT_THAT(errorOf([&] { ctx.range(0, 10).repartition(odd() ? 3 : 4).count(); }),
              AllOf(HasSubstr("has repartition at"), HasSubstr("(4 partitions,"), HasSubstr("(3 partitions,")));
}

TEST_F(Disagreement, DifferentDataForParallelizeIsFound) {
  EXPECT_THAT(errorOf([&] { ctx.parallelize({1, 2, odd() ? 3 : 4}).count(); }),
              AllOf(HasSubstr("has parallelize at"), HasSubstr("checksum")));
}

TEST_F(Disagreement, DifferentArgumentsAndDatasetsAreFound) {
  EXPECT_THAT(errorOf([&] { ctx.range(0, 10).take(odd() ? 1 : 2); }), HasSubstr("a count of 1"));
  EXPECT_THAT(errorOf([&] { ctx.textFile(odd() ? "a" : "b"); }), HasSubstr("disagree"));
  std::vector<faro::Dataset<long>> cached;
  for (const long end : {5, 6})
    cached.emplace_back(ctx.range(0, 9).filter([end](long i) { return i < end; }).cache()).count();
  EXPECT_THAT(errorOf([&] { cached[odd() ? 0 : 1].count(); }), HasSubstr("stored at step"));
}

TEST_F(Disagreement, ARankThatLeavesEarlyIsReported) {
  const faro::Context brief(MPI_COMM_WORLD);
  for (int attempt = 0; attempt < 2 && !odd(); ++attempt) {
    EXPECT_THAT([&] { brief.range(0, 10).count(); }, testing::ThrowsMessage<faro::Error>(HasSubstr(fmt::format(
                                                         "rank {} reached the end of the program", lastRank()))));
  }
}

}  // namespace
