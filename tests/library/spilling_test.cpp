// Hard shapes, on a budget far smaller than the data. tests/large has them at full size, under a hard cap.

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "core/memory_limit.hpp"
#include "support/harness.hpp"

namespace {

namespace fs = std::filesystem;

constexpr long kRows = 60'000;
constexpr long kSum = kRows * (kRows - 1) / 2;

class Spilling : public FaroTest {
 protected:
  Spilling() : FaroTest({.memory = 32'768}) {}
  void TearDown() override { EXPECT_GT(ctx.metrics().bytesSpilled, 0); }

  /// Nine rows in ten have the key 0.
  faro::Dataset<LongPair> skewed(long rows) const {
    return ctx.range(0, rows, 3).map([](long i) { return LongPair(i % 10 == 0 ? i : 0, i); });
  }
};

/// The links under /proc to this process's spill files.
std::vector<fs::path> spillFilesIn(const std::string& folder) {
  std::vector<fs::path> links;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    if (fs::read_symlink(entry, ignored).string().starts_with(folder)) links.push_back(entry);
  }
  return links;
}

TEST_F(Spilling, OnePartitionMayBeLargerThanTheBudget) {
  const auto rows = pairsOf(ctx, kRows, kRows / 2, 4);
  EXPECT_EQ(rows.partitionBy(1).values().collect(), ctx.range(0, kRows).collect());
  EXPECT_EQ(rows.sortByKey(true, 1).collect(), sorted(rows.collect()));
  const auto sums = rows.reduceByKey(std::plus{}, 1);
  EXPECT_EQ(sums.filter([](LongPair row) { return row.second == (2 * row.first) + (kRows / 2); }).count(), kRows / 2);
  EXPECT_EQ(sums.join(rows, 1).count(), kRows);
}

TEST_F(Spilling, OneKeyMayHaveMostOfTheRows) {
  const auto rows = skewed(kRows);
  EXPECT_EQ(rows.sortByKey().collect(), sorted(rows.collect()));
  EXPECT_EQ(rows.reduceByKey(std::plus{}).values().sum(), kSum);
  EXPECT_EQ(rows.groupByKey().lookup(0), std::vector<Longs>{rows.lookup(0)});
  EXPECT_EQ(rows.join(pairsOf(ctx, kRows, kRows, 2)).count(), kRows);
}

TEST_F(Spilling, AKeyThatIsHotOnBothSidesJoinsInChunks) {
  const auto left =
      skewed(1000).unionWith(pairsOf(ctx, kRows, 1, 2).map([](LongPair row) { return LongPair(-1, row.second); }));
  const auto right =
      skewed(1500).unionWith(pairsOf(ctx, kRows, 1, 2).map([](LongPair row) { return LongPair(-2, row.second); }));
  const long matches = (901L * 1351) + 99;
  EXPECT_EQ(left.join(right).count(), matches);
  EXPECT_EQ(left.leftOuterJoin(right).count(), matches + kRows);
  EXPECT_EQ(left.fullOuterJoin(right).count(), matches + kRows + kRows + 50);
  EXPECT_EQ(left.subtractByKey(right).values().sum(), kSum);
}

struct Colliding {
  long id;
  bool operator==(const Colliding&) const = default;
};

}  // namespace

template <>
struct std::hash<Colliding> {
  std::size_t operator()(const Colliding& /*key*/) const { return 1; }
};

namespace {

TEST_F(Spilling, KeysThatNoHashCanSeparateStillJoin) {
  const auto keyed = [&](long begin, long end) {
    return ctx.range(0, 5000).map([=](long i) { return std::pair(Colliding{begin + (i % (end - begin))}, i); });
  };
  EXPECT_EQ(keyed(0, 500).fullOuterJoin(keyed(400, 900)).count(), (100 * 10 * 10) + 4000 + 4000);
}

TEST_F(Spilling, SubtractingAKeyThatIsHotOnBothSidesTakesOnePass) {
  EXPECT_EQ(skewed(200'000).subtractByKey(pairsOf(ctx, 200'000, 1, 3)).count(), 19'999);
}

TEST_F(Spilling, RecordsMayBeLargerThanTheBudget) {
  const auto rows = ctx.range(0, 24, 3).map(
      [](long i) { return std::pair(std::string(50'000, 'k') + std::to_string(i % 8), std::string(40'000, 'v')); });
  const auto lengths = rows.reduceByKey(std::plus{}).sortByKey(false).map([](const auto& row) {
    return LongPair(row.first.back() - '0', row.second.size());
  });
  EXPECT_THAT(lengths.keys().collect(), ElementsAre(7, 6, 5, 4, 3, 2, 1, 0));
  EXPECT_EQ(lengths.values().collect(), Longs(8, 120'000));
}

TEST_F(Spilling, ARerunRepeatsTheOrderAndTheRoundingExactly) {
  const auto run = [&] {
    return ctx.range(0, kRows, 5)
        .map([](long i) { return std::pair(i * i % 4999, 1.0 / static_cast<double>(i + 1)); })
        .reduceByKey(std::plus{})
        .collect();
  };
  EXPECT_EQ(run(), run());
}

using Scratch = FaroTest;

TEST_F(Scratch, SpillFilesHaveNoNameAndGiveTheirSpaceBack) {
  const faro::Context small(MPI_COMM_WORLD, {.memory = 32'768, .scratch = path()});
  auto cached = small.range(0, kRows * ctx.size(), ctx.size()).cache();
  cached.count();
  EXPECT_THAT(filesIn(), IsEmpty());
  const fs::path file = spillFilesIn(path()).at(0);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  const auto size = fs::file_size(file);
  for (int round = 0; round < 3; ++round) {
    cached = small.range(0, kRows * ctx.size(), ctx.size()).cache();
    cached.count();
  }
  EXPECT_LT(fs::file_size(file), 2 * size);
}

TEST_F(Scratch, DamageOnTheDiskIsAnError) {
  const faro::Context small(MPI_COMM_WORLD, {.memory = 32'768, .scratch = path()});
  const auto cached = small.range(0, kRows * ctx.size(), ctx.size()).cache();
  cached.count();
  if (ctx.rank() == lastRank()) {
    EXPECT_EQ(pwrite(std::stoi(spillFilesIn(path()).at(0).filename()), "damage", 6, 1000), 6);
  }
  EXPECT_THAT(errorOf([&] { cached.sum(); }), HasSubstr("damaged on the scratch disk"));
}

TEST_F(Scratch, AMissingFolderIsNamed) {
  const faro::Context small(MPI_COMM_WORLD, {.memory = 32'768, .scratch = path("absent")});
  EXPECT_THAT(errorOf([&] { small.range(0, kRows).cache().count(); }),
              AllOf(HasSubstr(path("absent")), HasSubstr("FARO_SCRATCH")));
}

using Budget = FaroTest;

TEST_F(Budget, TheTightestControlGroupCounts) {
  write("v2/job/memory.max", "3000\n");
  write("v2/job/step/memory.max", "max\n");
  EXPECT_EQ(faro::detail::cgroupMemoryLimit(write("unified", "0::/job/step\n"), path("v2")), 3000);
  write("v1/memory/job/memory.limit_in_bytes", "5000\n");
  EXPECT_EQ(faro::detail::cgroupMemoryLimit(write("split", "3:cpu:/\n4:memory:/job\n"), path("v1")), 5000);
}

TEST_F(Budget, RanksShareTheSmallestBudget) {
  EXPECT_EQ(faro::Context(MPI_COMM_WORLD, {.memory = (1U << 20) + ctx.rank()}).config().memory, 1 << 20);
}

}  // namespace
