#include "support/harness.hpp"

namespace {

class Accumulators : public FaroTest {
 protected:
  auto counting() const {
    return [calls = calls](long i) {
      calls.add(1);
      return i;
    };
  }

  faro::Accumulator<long> calls = ctx.accumulator<long>();
};

TEST_F(Accumulators, AStepCountsOnceHoweverManyActionsRunIt) {
  for (const int partitions : {3, 4000}) {
    const long before = calls.value();
    const auto twice = ctx.range(0, 9000, partitions).map(counting()).map(counting());
    EXPECT_EQ(twice.count() + twice.unionWith(twice).count() + twice.distinct().count(), 36'000);
    EXPECT_EQ(calls.value() - before, 18'000);
  }
}

TEST_F(Accumulators, ARunThatWasCutShortIsReplaced) {
  const auto numbers = ctx.range(0, 90'000, 3).map(counting());
  EXPECT_EQ(numbers.first(), 0);
  EXPECT_GT(calls.value(), 0);
  errorOf([&] { numbers.foreach([](long i) { return i == 45'000 ? throw std::runtime_error("injected") : i; }); });
  EXPECT_EQ(numbers.count(), 90'000);
  EXPECT_EQ(numbers.first(), 0);
  EXPECT_EQ(calls.value(), 90'000);
}

TEST_F(Accumulators, StepsThatPullTheirInputCountOnceToo) {
  const auto passed = ctx.range(0, 5000, 3).map(counting()).mapPartitions<long>([this](auto& records, auto& emit) {
    for (const long record : records) emit(counting()(record));
  });
  for (int round = 0; round < 2; ++round) {
    passed.foreachPartition([this](auto& records) {
      for (const long record : records) counting()(record);
    });
  }
  EXPECT_EQ(calls.value(), 4 * 5000);
}

TEST_F(Accumulators, ABalancedMapThatFailedIsReplaced) {
  bool fails = true;
  const auto mapped = ctx.range(0, 200, 3).mapBalanced(
      [&](long i) { return fails && i == 150 ? throw std::runtime_error("injected") : counting()(i); });
  errorOf([&] { mapped.count(); });
  fails = false;
  EXPECT_EQ(mapped.count(), 200);
  EXPECT_EQ(calls.value(), 200);
}

TEST_F(Accumulators, ForeachAndCombiningFunctionsCountEveryCall) {
  long made = 0;
  const auto add = [&](long a, long b) { return ++made, counting()(a + b); };
  const auto sums = pairsOf(ctx, 3000, 50, 4).reduceByKey(add).values();
  for (int round = 0; round < 2; ++round) {
    sums.reduce(add);
    sums.foreach([&](long sum) { add(sum, 0); });
  }
  EXPECT_EQ(calls.value(), sumOf(made));
}

}  // namespace
