// A frame's groups, against a map, for keys whose ranges decide how they are looked up.

#include <climits>
#include <map>
#include <random>

#include "support/harness.hpp"

namespace {

using faro::col;
using MaybeLong = std::optional<long>;
using MaybeText = std::optional<std::string>;
using Input = std::tuple<MaybeLong, long, long, MaybeText>;

constexpr long kRows = 12'000;

class Grouping : public FaroTest {
 protected:
  /// Each rank gets `kRows` rows, whose first key is `keyOf(row, random)`.
  std::vector<Input> rowsWith(const std::function<MaybeLong(long, long)>& keyOf) const {
    std::mt19937 random(7);
    std::vector<Input> rows;
    for (long row = 0; row < kRows * ctx.size(); ++row) {
      const MaybeLong key = keyOf(row % kRows, static_cast<long>(random()));
      const long second = static_cast<long>(random() % 3) - 1;
      const std::size_t length = random() % 200;
      const MaybeText text = std::string(length, static_cast<char>(random()));
      rows.emplace_back(key, second, row, length % 3 == 0 && second != 0 ? text : std::nullopt);
    }
    return rows;
  }
  faro::DataFrame frameOf(const std::vector<Input>& rows) const {
    return ctx.parallelize(rows, ctx.size()).toDataFrame({"a", "b", "v", "text"});
  }

  void expectNumbers(const std::function<MaybeLong(long, long)>& keyOf) const {
    using Group = std::tuple<MaybeLong, long, long, long, long>;
    const std::vector<Input> rows = rowsWith(keyOf);
    std::map<std::pair<MaybeLong, long>, Group> groups;
    for (const auto& [a, b, v, text] : rows) {
      auto& [first, second, count, sum, least] = groups.try_emplace({a, b}, a, b, 0, 0, v).first->second;
      ++count;
      sum += v;
    }
    std::vector<Group> expected;
    expected.reserve(groups.size());
    for (const auto& [key, group] : groups) expected.push_back(group);
    const faro::DataFrame result =
        frameOf(rows).groupBy({"a", "b"}).agg({faro::count(), faro::sum("v"), faro::min("v")});
    EXPECT_TRUE(sorted(result.rdd<Group>().collect()) == expected);
  }
};

TEST_F(Grouping, NarrowKeysStayApartAtEitherEndOfTheLongs) {
  expectNumbers([](long /*row*/, long random) { return LONG_MAX - (random % 5); });
  expectNumbers([](long /*row*/, long random) { return LONG_MIN + (random % 5); });
  expectNumbers(
      [](long row, long random) { return (row > 9000 && row % 2 == 0 ? LONG_MIN : LONG_MAX - 4) + random % 5; });
}

TEST_F(Grouping, NullIsAKeyOfItsOwn) {
  expectNumbers([](long /*row*/, long random) { return random % 4 == 0 ? MaybeLong() : random % 7 - 3; });
  expectNumbers(
      [](long row, long random) { return row < 6000 || random % 4 == 0 ? MaybeLong() : 1'000'000 + row % 9; });
}

TEST_F(Grouping, KeysMayDriftJumpOrFillTheTable) {
  expectNumbers([](long row, long /*random*/) { return row / 500; });
  expectNumbers([](long row, long /*random*/) { return -row / 500; });
  expectNumbers([](long row, long random) { return row == 9999 ? 1L << 32 : random % 16; });
  expectNumbers([](long /*row*/, long random) { return random % 1000; });
}

TEST_F(Grouping, TheLeastAndMostStringsSkipNulls) {
  using Group = std::tuple<long, MaybeText, MaybeText, long>;
  const std::vector<Input> rows = rowsWith([](long row, long /*random*/) { return row; });
  std::vector<Group> expected = {{-1, {}, {}, 0}, {0, {}, {}, 0}, {1, {}, {}, 0}};
  for (const auto& [a, b, v, text] : rows) {
    auto& [key, least, most, count] = expected.at(b + 1);
    if (!text) continue;
    least = std::min(least.value_or(*text), *text);
    most = std::max(most, text);
    ++count;
  }
  const std::vector<faro::Expr> results = {faro::min("text"), faro::max("text"), faro::count("text")};
  EXPECT_EQ(sorted(frameOf(rows).groupBy("b").agg(results).rdd<Group>().collect()), expected);
  EXPECT_EQ(frameOf(rows).filter("b = 1").agg(results).rdd<MaybeText>("max_text").first(), std::get<2>(expected[2]));
}

TEST_F(Grouping, ASumOfSmallAndLargeLongsIsExactOrAnError) {
  const faro::DataFrame rows = pairsOf(ctx, 5000, 2, 1).toDataFrame({"k", "v"});
  const auto sumWith = [&](long first) {
    return rows.agg({faro::sum(faro::when(col("v") == 0, first).otherwise(col("v")))}).rdd<long>().first();
  };
  EXPECT_EQ(sumWith(LONG_MIN), LONG_MIN + 12'497'500);
  EXPECT_EQ(sumWith(LONG_MAX - 12'497'500), LONG_MAX);
  EXPECT_THAT(errorOf([&] { sumWith(LONG_MAX - 12'497'499); }), HasSubstr("integer overflow"));
  const faro::Expr upAndDown =
      faro::expr("CASE WHEN v = 0 THEN 9223372036854775807 WHEN v = 3000 THEN 1 WHEN v = 3001 THEN -1 ELSE 0 END");
  EXPECT_EQ(rows.agg({faro::sum(upAndDown)}).rdd<long>().first(), LONG_MAX);
}

}  // namespace
