// TeraSort: generates 100-byte records with 10-byte keys, sorts them, and validates the result.

#include <algorithm>
#include <faro/faro.hpp>
#include <random>

namespace {

using Key = std::array<unsigned char, 10>;
using Record = std::pair<Key, std::array<unsigned char, 90>>;

Record generate(std::int64_t index) {
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0> random(index * index);
  random.discard(2);
  Record record;
  for (unsigned char& byte : record.first) byte = random() >> 56;
  for (std::size_t i = 0; i < record.second.size(); ++i) record.second[i] = index >> (8 * (i % 8));
  return record;
}

/// The same for any order of the same records.
std::size_t checksumOf(const faro::Dataset<Record>& records) {
  return records
      .map([](const Record& record) {
        return std::hash<std::string_view>()({reinterpret_cast<const char*>(&record), sizeof record});
      })
      .fold(0, std::plus{});
}

bool isSorted(const faro::Dataset<Record>& records) {
  // Each partition checks itself, and gives its first and last keys so that the seams can be checked too.
  const auto ends = records.keys().mapPartitions<Key>([](auto& keys, auto& emit) {
    if (keys.empty()) return;
    Key last = *keys.begin();
    emit(last);
    for (const Key& key : keys) {
      if (key < std::exchange(last, key)) throw faro::Error("a partition is out of order");
    }
    emit(last);
  });
  return std::ranges::is_sorted(ends.collect());
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    if (argc != 2) throw faro::Error("usage: terasort RECORDS");
    const auto records = ctx.range(0, std::stol(argv[1])).map(generate);
    const auto sorted = records.sortByKey();
    if (!isSorted(sorted) || checksumOf(sorted) != checksumOf(records)) throw faro::Error("the result is not valid");
    ctx.println("{} records sorted and validated", sorted.count());
  });
}
