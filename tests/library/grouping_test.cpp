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

TEST_F(Grouping, QuantilesOfKeysThatRepeatSeldomOrOftenAndHaveNulls) {
  using Row = std::pair<long, std::optional<double>>;
  for (const long keys : {3, 700, 60'000}) {
    std::mt19937 random(3);
    std::vector<Row> rows;
    std::map<long, std::vector<double>> groups;
    for (long i = 0; i < 150'000; ++i) {
      const long key = i % keys * 1'000'003;
      // The first values fit in floats, and the later ones do not.
      const double value = static_cast<double>(random() % 1000) / (i < 40'000 ? 4 : 7);
      const bool isNull = key % 3 == 0 || random() % 5 == 0;
      rows.emplace_back(key, isNull ? std::nullopt : std::optional(value));
      groups[key].insert(groups[key].end(), isNull ? 0 : 1, value);
    }
    std::vector<Row> expected;
    for (auto& [key, values] : groups) {
      std::ranges::sort(values);
      const std::size_t count = values.size();
      expected.emplace_back(
          key, count == 0 ? std::nullopt : std::optional((values[(count - 1) / 2] + values[count / 2]) / 2));
    }
    const auto medians = ctx.parallelize(rows, 4).toDataFrame({"k", "x"}).groupBy("k").agg({faro::median("x")});
    EXPECT_EQ(sorted(medians.rdd<long, std::optional<double>>().collect()), expected);
  }
}

TEST_F(Grouping, ADatasetsIntegerKeysKeepTheirValuesInOrderAsTheirRangeChanges) {
  const auto firstAndLast = [](LongPair a, LongPair b) { return LongPair(a.first, b.second); };
  for (const long least : {LONG_MIN, -300L, LONG_MAX - 2000}) {
    const auto keyOf = [least](long i) { return least + (i * 7919 % (i % 50'000 < 20'000 ? 200 : 2001)); };
    std::map<long, LongPair> expected;
    for (long i = 0; i < 200'000; ++i) expected.try_emplace(keyOf(i), i, i).first->second.second = i;
    const auto rows = ctx.range(0, 200'000, 2).map([=](long i) { return std::pair(keyOf(i), LongPair(i, i)); });
    EXPECT_THAT(sorted(rows.reduceByKey(firstAndLast).collect()), ElementsAreArray(expected));
  }
}

}  // namespace
