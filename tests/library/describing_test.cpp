#include <regex>

#include "support/harness.hpp"

namespace {

using Describing = FaroTest;

/// With each source line as its distance from `first`.
std::string relative(std::string text, int first) {
  const std::regex place(R"(\S*describing_test\.cpp:(\d+))");
  for (std::smatch match; std::regex_search(text, match, place);)
    text.replace(match.position(), match.length(), fmt::format("+{}", std::stoi(match[1]) - first));
  return text;
}

std::string printedBy(const std::function<std::string()>& describe) {
  testing::internal::CaptureStdout();
  std::string text = describe();
  const std::string printed = testing::internal::GetCapturedStdout();
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  EXPECT_EQ(printed, rank == 0 ? text : "");
  return text;
}

TEST_F(Describing, ExplainNamesEachShuffleAndWhyOneIsSkippedAndRunsNothing) {
  const int first = __LINE__;
  const auto rows = ctx.range(0, 9, 3).keyBy([](long) -> long { throw std::logic_error("it ran"); });
  const auto placed = rows.partitionBy(4);
  const auto joined = placed.partitionBy(4).join(rows);
  EXPECT_EQ(relative(joined.explain(), first), R"(Stage 1: 3 partitions
  range at +1: from 0 to 9
  keyBy at +1
  partitionBy at +2: shuffle into 4 partitions by hash
Stage 2: 4 partitions by hash, from stage 1
  partitionBy at +3: no shuffle, because partitionBy at +2 left the records in 4 partitions by hash
  join at +3: no shuffle, because partitionBy at +2 left the records in 4 partitions by hash
Stage 3: 3 partitions
  range at +1: from 0 to 9
  keyBy at +1
  join at +3: shuffle into 4 partitions by hash
Stage 4: 4 partitions by hash, from stages 2 and 3
  join at +3
2 shuffles, 2 skipped
)");
}

TEST_F(Describing, ExplainCountsTheShufflesThatThenRun) {
  const auto rows = pairsOf(ctx, 100, 10, 3);
  const auto ordered = rows.reduceByKey(std::plus{}).sortByKey().sortByKey().join(faro::broadcast(rows)).coalesce(2);
  EXPECT_THAT(ordered.explain(), AllOf(HasSubstr("by range"), HasSubstr("copied"), HasSubstr("2 shuffles, 1 skipped")));
  EXPECT_EQ(shufflesOf([&] { ordered.count(); }), 2);
  EXPECT_THAT(ordered.explain(), AllOf(HasSubstr("already stored"), HasSubstr("0 shuffles")));
}

TEST_F(Describing, AFewPartitionsGetABarEach) {
  const auto rows = ctx.range(0, 12, 3).filter([](long n) { return n < 5; });
  EXPECT_EQ(printedBy([&] { return rows.describePartitions(); }),
            fmt::format("5 records in 3 partitions on {} rank{}; 1 empty\n"
                        "the largest is partition 0 on rank 0, with 2.40 times the mean\n"
                        "partition  rank  records\n"
                        "        0     0        4  {:#<40}\n"
                        "        1     {}        1  {:#<10}\n"
                        "        2     {}        0\n",
                        ctx.size(), ctx.size() > 1 ? "s" : "", "", ctx.size() / 3, "", 2 * ctx.size() / 3));
  EXPECT_THAT(printedBy([&] { return rows.toDataFrame("n").describePartitions(); }), HasSubstr("5 records in 3"));
}

TEST_F(Describing, ThousandsGetAHistogram) {
  const auto rows = ctx.range(0, 5000, 5000).flatMap([](long n) { return Longs(n == 0 ? 99 : 1); });
  const std::string text = printedBy([&] { return rows.describePartitions(); });
  EXPECT_THAT(text, AllOf(HasSubstr("4999  #####"), HasSubstr("  91-99            0           1  #\n")));
  EXPECT_EQ(std::ranges::count(text, '\n'), 13);
}

}  // namespace
