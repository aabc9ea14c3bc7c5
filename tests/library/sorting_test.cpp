// Sorts take short cuts where the input or the key allows. Each must give the order of std::stable_sort.

#include <bit>
#include <random>

#include "support/harness.hpp"

namespace {

/// Its order is by its last member, so the guess that members are compared in turn is wrong.
struct Person {
  std::string name;
  int age = 0;
  bool operator<(const Person& other) const { return age < other.age; }
};

/// The guess is right, except that it would part keys that tie.
struct Reading {
  int hour = 0;
  int serial = 0;
  bool operator<(const Reading& other) const { return hour < other.hour; }
};

/// The guess is right.
class Version {
 public:
  explicit Version(int number = 0) : major_(number / 100), minor_(std::to_string(number % 100)) {}
  bool operator<(const Version& other) const { return std::tie(major_, minor_) < std::tie(other.major_, other.minor_); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & major_ & minor_;
  }

 private:
  int major_;
  std::string minor_;
};

class Sorting : public FaroTest {
 protected:
  static constexpr int kRows = 6000;

  /// `keyOf(number, row)` makes a key.
  template <class KeyOf>
  void expectStableOnAnyPattern(KeyOf keyOf) const {
    using Row = std::pair<decltype(keyOf(0, 0)), long>;
    std::mt19937 random(5);
    const std::vector<std::function<int(int)>> patterns = {[&](int) { return static_cast<int>(random() % 100'000); },
                                                           [&](int) { return static_cast<int>(random() % 7); },
                                                           [](int i) { return i / 3; },
                                                           [](int i) { return -i; },
                                                           [](int i) { return -i / 3; },
                                                           [](int i) { return i + 1 == kRows ? 1 : i; },
                                                           [](int i) { return std::abs(i - 2000); },
                                                           [](int i) { return i % 500; }};
    for (std::size_t pattern = 0; pattern < patterns.size(); ++pattern) {
      std::vector<Row> rows(kRows);
      for (int i = 0; i < kRows; ++i) rows[i] = {keyOf(patterns[pattern](i), i), i};
      for (const bool ascending : {true, false}) {
        Longs expected(kRows);
        std::iota(expected.begin(), expected.end(), 0);
        std::ranges::stable_sort(expected, [&](long a, long b) {
          return ascending ? rows[a].first < rows[b].first : rows[b].first < rows[a].first;
        });
        EXPECT_TRUE(ctx.parallelize(rows, 3).sortByKey(ascending, 2).values().collect() == expected)
            << "pattern " << pattern << (ascending ? ", ascending" : ", descending");
      }
    }
  }
};

TEST_F(Sorting, Numbers) {
  expectStableOnAnyPattern([](int number, int /*row*/) { return number; });
}

TEST_F(Sorting, AnOwnOrderThatGoesMemberByMember) {
  expectStableOnAnyPattern([](int number, int /*row*/) { return Version(number); });
}

TEST_F(Sorting, AnOwnOrderThatSkipsTheFirstMember) {
  expectStableOnAnyPattern([](int number, int row) { return Person{std::to_string(row % 11), number}; });
}

TEST_F(Sorting, AnOwnOrderThatSkipsTheLastMember) {
  expectStableOnAnyPattern([](int number, int row) { return Reading{number, -row}; });
}

TEST_F(Sorting, ALimitGivesTheStartOfTheStableOrder) {
  const auto rows =
      ctx.range(0, 30'000, 3).map([](long i) { return std::tuple(i * 7919 % 1000, i / 10, std::to_string(i)); });
  const faro::DataFrame frame = rows.toDataFrame({"mixed", "rising", "name"});
  for (const faro::Expr& key : {faro::asc("mixed"), faro::desc("rising"), faro::desc("name")}) {
    const Strings all = frame.orderBy(key).select("name").rdd<std::string>().collect();
    for (const long count : {0, 1, 45, 3000, 40'000}) {
      const Strings first = frame.orderBy(key).limit(count).select("name").rdd<std::string>().collect();
      EXPECT_TRUE(first == Strings(all.begin(), all.begin() + std::min(count, 30'000L))) << key.text() << count;
    }
  }
}

TEST_F(Sorting, FirstRowsAreSortedOnceAndThenComeFromTheWholeSortIfThatHasRun) {
  const faro::DataFrame ordered = pairsOf(ctx, 5000, 100, 3).toDataFrame({"k", "v"}).orderBy("k");
  EXPECT_EQ(shufflesOf([&] {
              ordered.showString(20);
              ordered.showString(5);
            }),
            1);
  EXPECT_EQ(shufflesOf([&] {
              ordered.collect();
              ordered.showString(50);
            }),
            1);
}

// The comparison settles an item's value only when it must, and makes each likely pivot the least that is left.
TEST_F(Sorting, TheWorstPivotsStillTakeFewComparisons) {
  constexpr int kOpen = kRows;
  std::vector<int> values(kRows, kOpen);
  int settled = 2;
  values[0] = 1;  // so that it is not in order from the start
  values[1] = 0;
  std::uint32_t candidate = 0;
  long comparisons = 0;
  std::vector<std::uint32_t> indices = faro::detail::firstIndices(kRows);
  faro::detail::sortIndices(indices, [&](std::uint32_t a, std::uint32_t b) {
    ++comparisons;
    if (values[a] == kOpen && values[b] == kOpen) values[a == candidate ? a : b] = settled++;
    if (values[a] == kOpen || values[b] == kOpen) candidate = values[a] == kOpen ? a : b;
    return values[a] < values[b];
  });
  const long levels = std::bit_width(unsigned{kRows});
  EXPECT_TRUE(std::ranges::is_sorted(indices, {}, [&](std::uint32_t index) { return values[index]; }));
  EXPECT_EQ(sorted(indices), faro::detail::firstIndices(kRows));
  EXPECT_GT(comparisons, 3 * levels * kRows / 2);  // the pivots were indeed poor
  EXPECT_LT(comparisons, 5 * levels * kRows);
}

}  // namespace
