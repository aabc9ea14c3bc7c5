#include <boost/serialization/base_object.hpp>
#include <boost/serialization/split_member.hpp>
#include <cmath>
#include <cstring>
#include <random>

#include "support/harness.hpp"

struct Noted {
  int id = 0;
  int note = 0;
  bool operator==(const Noted& other) const { return id == other.id; }
};

template <>
struct std::hash<Noted> {
  std::size_t operator()(const Noted& key) const { return key.id; }
};

namespace {

using faro::detail::decoded;
using faro::detail::encoded;
using faro::detail::equalKeys;
using faro::detail::hashOf;
using Records = FaroTest;

enum class Colour : std::uint8_t { red, green };

struct Particle {
  char kind;
  double position[3];
  Colour colour;
  bool operator==(const Particle&) const = default;
};

struct Everything {
  std::optional<int> maybe;
  std::string name;
  std::vector<Particle> particles;
  std::map<std::string, std::set<int>> index;
  std::variant<int, std::string> either;
  std::tuple<bool, float, std::list<short>> rest;
  std::vector<bool> flags;
  std::unordered_map<int, std::deque<std::string>> table;
  std::complex<double> wave;
  bool operator==(const Everything&) const = default;
};

struct Tree {
  int value = 0;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};

class Named {
 public:
  std::string name;

 private:
  friend class boost::serialization::access;
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& BOOST_SERIALIZATION_NVP(name);
  }
};

class Account : public Named {
 public:
  Account() = default;
  Account(const std::string& owner, long cents) : history_{cents} { name = owner; }
  long balance() const { return history_.at(0); }

 private:
  friend class boost::serialization::access;
  template <class Archive>
  void save(Archive& archive, unsigned /*version*/) const {
    archive << boost::serialization::base_object<Named>(*this) << history_;
  }
  template <class Archive>
  void load(Archive& archive, unsigned /*version*/) {
    archive >> boost::serialization::base_object<Named>(*this) >> history_;
  }
  BOOST_SERIALIZATION_SPLIT_MEMBER()

  std::vector<long> history_;
};

/// Equal and ordered by `id` alone, backwards.
struct Tagged {
  int id;
  int noise;
  bool operator==(const Tagged& other) const { return id == other.id; }
  bool operator<(const Tagged& other) const { return id > other.id; }
};

Everything everything(int seed) {
  return {.maybe = seed % 2 == 0 ? std::nullopt : std::optional(seed),
          .name = std::string(seed * 37 % 300, 'n'),
          .particles = std::vector(seed % 3, Particle{'p', {1, 2, 1.0 * seed}, Colour::green}),
          .index = {{"a", {seed, 2}}, {"", {}}},
          .either = seed % 3 == 0 ? decltype(Everything::either)("text") : seed,
          .rest = {true, 0.5F, {1, 2}},
          .flags = {true, false, seed % 2 == 0},
          .table = {{seed, {"x", "y"}}, {-1, {}}},
          .wave = {1, -1}};
}

}  // namespace

template <>
struct std::hash<Tagged> {
  std::size_t operator()(const Tagged& tagged) const { return tagged.id; }
};

namespace {

static_assert(!faro::Record<const char*> && !faro::Record<std::string_view> && !faro::Record<std::span<int>>);
static_assert(!faro::Record<std::pair<int, std::vector<int*>>> && !faro::Record<std::shared_ptr<int>>);

TEST_F(Records, PlainStructsTravelWithNoBoilerplate) {
  std::vector<Everything> all;
  all.reserve(40);
  for (int seed = 0; seed < 40; ++seed) all.push_back(everything(seed));
  EXPECT_TRUE(ctx.parallelize(all, 5).repartition(1).collect() == all);

  const Tree tree{1, {{2, {{3, {}}}}, {4, {}}}};
  EXPECT_TRUE(decoded<Tree>(encoded(tree).view()) == tree);
}

TEST_F(Records, ClassesTravelThroughSerialize) {
  const auto accounts =
      ctx.range(0, 300, 4).map([](long i) { return Account("owner " + std::to_string(i % 100), i % 100); });
  Longs balances;
  for (const Account& account : accounts.distinct().collect()) {
    EXPECT_EQ(account.name, "owner " + std::to_string(account.balance()));
    balances.push_back(account.balance());
  }
  EXPECT_EQ(sorted(balances), ctx.range(0, 100).collect());
}

/// It saves as many of its counts as it says, through a temporary.
struct Tally {
  std::string label;
  double weight = 0;
  int length = 0;
  std::array<int, 12> counts{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & label & weight & length;
    for (int i = 0; i < length; ++i) {
      int count = counts.at(i);
      archive & count;
      counts.at(i) = count;
    }
  }
};

TEST_F(Records, ClassesAreEqualJustWhenTheirSavedFieldsAre) {
  std::vector<Tally> tallies;
  for (const std::string& label :
       Strings{"", {'\0'}, "a", std::string(15, 'a'), std::string(16, 'a'), std::string(17, 'a')}) {
    for (const double weight : {0.0, 1.0, double{NAN}}) {
      for (const int length : {1, 4, 5, 12}) {
        tallies.push_back({label, weight, length});
        tallies.emplace_back(Tally{label, weight, length}).counts.at(length - 1) = 1;
      }
    }
  }
  for (const Tally& tally : tallies) {
    Tally same = tally;
    if (same.weight != 1) same.weight = -same.weight;
    if (same.length < 12) same.counts.back() = 7;
    EXPECT_EQ(hashOf(same), hashOf(tally));
    for (const Tally& other : tallies) ASSERT_EQ(equalKeys(same, other), &other == &tally);
  }
}

TEST_F(Records, StringsOfEveryLengthOverwriteOneAnother) {
  const auto textOf = [](std::size_t length) { return std::string(length, static_cast<char>('a' + (length % 26))); };
  for (std::size_t before = 0; before < 36; ++before) {
    for (std::size_t after = 0; after < 36; ++after) {
      const std::pair<std::string, std::string> wanted(textOf(after), textOf(after));
      std::pair<std::string, std::string> slot(textOf(before), textOf(before));
      const faro::detail::Bytes bytes = encoded(wanted);
      const std::vector<char> exact(bytes.view().begin(), bytes.view().end());  // so that an overread is caught
      faro::detail::Reader in({exact.data(), exact.size()});
      faro::detail::decode(in, slot);
      ASSERT_EQ(slot, wanted);
      ASSERT_EQ(std::strlen(slot.first.c_str()), after);
    }
  }
}

TEST_F(Records, ZerosAreOneKeyAndSoAreNaNsWhichSortLast) {
  const double nan = std::nan("");
  const auto rows = ctx.parallelize<std::pair<double, long>>(
      {{nan, 1}, {0.0, 2}, {-std::nan("7"), 4}, {-0.0, 8}, {INFINITY, 16}, {-1, 32}}, 3);
  EXPECT_THAT(rows.reduceByKey(std::plus{}).sortByKey().values().collect(), ElementsAre(32, 10, 16, 5));
  EXPECT_THAT(rows.sortByKey(false).values().collect(), ElementsAre(1, 4, 16, 2, 8, 32));
}

TEST_F(Records, HashesDependOnValuesAlone) {
  Particle a{};
  Particle b{};
  std::memset(&b, 0xff, sizeof b);
  b.kind = 0;
  std::fill_n(b.position, 3, -0.0);
  b.colour = a.colour = Colour::red;
  EXPECT_TRUE(equalKeys(a, b));
  EXPECT_EQ(hashOf(a), hashOf(b));

  std::string reused(100, 'x');
  reused = "short";
  EXPECT_EQ(hashOf(reused), hashOf(std::string("short")));
  EXPECT_EQ(hashOf(std::unordered_set<int>({1, 2, 3}, 100)), hashOf(std::unordered_set<int>{3, 2, 1}));

  const faro::HashPartitioner partitioner(7);
  for (const int key : {-100, -1, 0, 5, 100}) {
    EXPECT_EQ(partitioner.getPartition(static_cast<std::int8_t>(key)), partitioner.getPartition(long{key}));
    EXPECT_EQ(partitioner.getPartition(std::pair(key, 1.5F)), partitioner.getPartition(std::pair(long{key}, 1.5)));
  }
}

TEST_F(Records, IntegersFollowOneRuleForAnyNumberOfPartitions) {
  std::mt19937_64 random(3);
  for (const std::uint64_t count : {1, 2, 3, 64, 1000, 1 << 19}) {
    for (int i = 0; i < 200; ++i) {
      const std::uint64_t key = random() >> (i % 64);
      ASSERT_EQ(faro::HashPartitioner(static_cast<long>(count)).getPartition(key),
                faro::detail::integerPartition(key / count, key % count, count));
    }
  }
}

TEST_F(Records, ATypesOwnHashAndOrderTakePrecedence) {
  const auto rows = ctx.range(0, 30, 4).map(
      [](long i) { return std::pair(Tagged{static_cast<int>(i % 3), static_cast<int>(i)}, i % 3); });
  EXPECT_THAT(rows.reduceByKey(std::plus{}).sortByKey().values().collect(), ElementsAre(20, 10, 0));
}

TEST_F(Records, BoolsWorkAsRecordsKeysAndValues) {
  const auto flags = ctx.parallelize(std::vector{true, false, true}, 2);
  EXPECT_THAT(flags.collect(), ElementsAre(true, false, true));
  EXPECT_THAT(flags.top(2), ElementsAre(true, true));
  using Group = std::pair<bool, std::vector<bool>>;
  EXPECT_THAT(flags.groupBy(std::identity()).sortByKey().collect(),
              ElementsAre(Group(false, {false}), Group(true, {true, true})));
}

TEST_F(Records, CompositeKeysSortMemberByMember) {
  using Key = std::tuple<std::array<char, 9>, std::string, int>;
  std::mt19937 random(1);
  std::vector<std::pair<Key, long>> rows(3000);
  for (long index = 0; auto& [key, value] : rows) {
    auto& [bytes, text, number] = key;
    for (const int at : {0, 8}) bytes.at(at) = static_cast<char>(random() % 2 * 200);
    for (text.assign(random() % 2 * 16, 'p'); random() % 3 != 0;) text += "\0a\xff"[random() % 3];
    number = static_cast<int>(random() % 5) - 2;
    value = index++;
  }
  EXPECT_TRUE(ctx.parallelize(rows, 3).sortByKey(true, 5).collect() == sorted(rows));
}

TEST_F(Records, DamagedBytesGiveAnErrorOrAValueAndNeverReadOutOfBounds) {
  const std::string whole(encoded(everything(7)).view());
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const std::vector<char> cut(whole.begin(), whole.begin() + static_cast<long>(size));
    EXPECT_THROW(decoded<Everything>({cut.data(), cut.size()}), faro::Error);
  }
  std::mt19937 random(2);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<char> bytes(whole.begin(), whole.end());
    for (int flips = 0; flips < 4; ++flips) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      decoded<Everything>({bytes.data(), bytes.size()});
    } catch (const faro::Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("damaged"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

struct Person {
  std::string name;
  int age = 0;
  bool operator<(const Person& other) const { return age < other.age; }
};

TEST_F(Records, KeysThatTheirOwnOrderTiesAreCountedApart) {
  const auto counts = ctx.parallelize<Person>({{"a", 30}, {"b", 30}, {"a", 30}}).countByValue();
  EXPECT_EQ(std::tuple(counts.size(), counts.at({"a", 30}), counts.at({"b", 30})), std::tuple(2U, 2, 1));
}

TEST_F(Records, KeysThatTheirOwnEqualityJoinsStillMeetAfterASort) {
  const auto rows = ctx.range(0, 400).map([](int i) { return std::pair(Noted{.id = i % 3, .note = i}, 1); });
  EXPECT_EQ(rows.sortByKey(true, 8).reduceByKey(std::plus{}).count(), 3);
}

enum class Priority : std::uint8_t {};
bool operator<(Priority a, Priority b) { return static_cast<int>(a) > static_cast<int>(b); }

TEST_F(Records, AnEnumSortsByItsOwnOrder) {
  const auto rows = ctx.range(0, 200).keyBy([](long i) { return static_cast<Priority>(199 - i); });
  EXPECT_EQ(rows.repartition(3).sortByKey().values().collect(), ctx.range(0, 200).collect());
}

struct Hashtags {
  std::unordered_set<int> tags;
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & tags;
  }
};

TEST_F(Records, AnUnorderedContainerDependsOnNeitherItsOwnPastNorItsSlot) {
  EXPECT_EQ(ctx.parallelize<Hashtags>({{{1, 2, 3}}, {{3, 2, 1}}}).distinct().count(), 1);
  const faro::detail::Bytes bytes = encoded(std::unordered_set{5, 18, 31, 6, 44, 19});
  const auto fresh = decoded<std::unordered_set<int>>(bytes.view());
  std::unordered_set<int> reused(1000);
  faro::detail::Reader in(bytes.view());
  faro::detail::decode(in, reused);
  EXPECT_THAT(std::vector(reused.begin(), reused.end()), ElementsAreArray(fresh));
}

TEST_F(Records, WordsSplitAtAsciiWhiteSpace) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string line;
    for (std::size_t left = random() % 200; left > 0; --left)
      line += random() % (2 + (trial % 80)) == 0 ? " \t\n\v\f\r"[random() % 6] : "a\x08\x0e\xa0"[random() % 4];
    std::istringstream stream(line);
    Strings found;
    for (const std::string_view word : faro::words(line)) found.emplace_back(word);
    EXPECT_EQ(found, Strings(std::istream_iterator<std::string>(stream), {}));
  }
}

}  // namespace
