#include "frame/physical/dictionary_search.hpp"

#include <algorithm>

#include "faro/exec/gather.hpp"
#include "frame/column/packing.hpp"
#include "frame/keys/sorting.hpp"

// Each rank finds the distinct strings of its own rows, and gives up on a column as soon as they look too many. The
// ranks then merge the strings of the columns that none has given up on.

namespace faro::detail {
namespace {

/// So few strings get a dictionary even if none repeats, as in a table that others are joined with.
constexpr std::uint64_t kFewStrings = 1 << 14;
constexpr std::uint64_t kMaxStrings = 1 << 22;

Slice allOf(const StorePtr& store) { return {.store = store.get(), .first = 0, .end = ~std::uint64_t{0}}; }

struct Candidate {
  std::size_t column;
  GroupTable strings{0};
  std::uint64_t rows = 0;

  bool looksTooMany(std::uint64_t maxStrings) const {
    if (strings.size() > maxStrings) return true;
    if (strings.size() <= kFewStrings || strings.size() < rows / 2) return false;
    return likelyDistinct(rows, strings.size()) > 2 * static_cast<double>(maxStrings);
  }
};

/// Those that this rank gives up on lose their strings, and have no rows.
void findOwnStrings(Runtime& runtime, const StorePtr& store, const Dictionaries& dictionaries, std::uint64_t maxStrings,
                    std::vector<Candidate>& candidates, std::vector<std::uint64_t>& sizes) {
  const std::size_t limit = runtime.pool().workBytes() / 2;
  Positions columns;
  for (const Candidate& candidate : candidates) columns.push_back(candidate.column);
  std::size_t open = candidates.size();
  bool isDone = false;
  std::size_t bytes = 0;
  RowNumbers groups;
  const auto look = [&](const Chunk& chunk) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (sizes[i] > kMaxStrings) continue;
      GroupTable& strings = candidates[i].strings;
      const std::size_t before = strings.bytes();
      const bool isShort = chunk.columns[i].longestText() <= Dictionary::kMaxStringBytes;
      if (isShort) strings.insert(chunk.only({i}), groups);
      candidates[i].rows += chunk.rows;
      sizes[i] = strings.size();
      bytes += strings.bytes() - before;
      if (isShort && bytes <= limit && !candidates[i].looksTooMany(maxStrings)) continue;
      bytes -= strings.bytes();
      strings = GroupTable(0);
      sizes[i] = kMaxStrings + 1;
      isDone = --open == 0;
    }
  };
  ColumnScan wanted(columns);
  readStored(runtime.comm(), allOf(store), dictionaries, look, &wanted, isDone);
}

std::size_t bytesOf(const Column& values) { return values.bytes() + (values.size() * sizeof(std::uint64_t)); }

/// From distinct strings, of which one is null. `codes` gets the code of each.
DictionaryPtr dictionaryOf(const std::shared_ptr<Runtime>& runtime, const Chunk& strings, RowNumbers& codes) {
  RowSorter sorter({SortOrder()});
  const RowSpan order = sorter.sort(strings);
  codes.resize(order.size());
  for (std::uint32_t code = 0; const std::uint32_t row : order) codes[row] = code++;
  auto dictionary = std::make_shared<Dictionary>();
  const Column& values = *(dictionary->values = takeRows(*strings.columns[0].flat(), order));
  dictionary->hashes.push_back(kNullWord);
  for (std::size_t row = 1; row < values.size(); ++row)
    dictionary->hashes.push_back(wordOf(cellsOf<std::string_view>(values)(row)));
  dictionary->longestText = longestText(values);
  dictionary->pin = Pin({runtime, &runtime->storage()}, bytesOf(values));
  return dictionary;
}

/// Turns one column's strings into the codes of a dictionary.
struct Recoder {
  std::size_t column;
  GroupTable strings;
  RowNumbers codes;  // for each group of the table
  DictionaryPtr dictionary;

  Vector recode(const Chunk& chunk) {
    RowNumbers groups;
    strings.find(chunk.only({column}), groups);
    const Coding coding{.encoding = Encoding::dictionary,
                        .mayHaveNulls = chunk.columns[column].mayHaveNulls(),
                        .limit = static_cast<std::uint32_t>(codes.size()),
                        .dictionary = dictionary};
    const auto fill = [&]<class Code>(Code* to) {
      for (const std::uint32_t group : groups) *to++ = static_cast<Code>(codes[group]);
    };
    return {Type::string, chunk.rows, Codes::make(chunk.rows, Codes::widthFor(coding.limit), fill), coding};
  }
};

/// Collective. Adds the other ranks' strings to each candidate's own.
void mergeStrings(Comm& comm, std::vector<Candidate>& candidates) {
  Bytes mine;
  RowNumbers groups;
  for (std::uint32_t i = 0; i < candidates.size(); ++i) {
    Chunk own = candidates[i].strings.keys();
    own.tag = i;
    if (own.rows > 0) ChunkEncoder(own, {}).appendTo(mine);
    candidates[i].strings.insert({.rows = 1, .columns = {repeated(Type::string, {}, 1)}}, groups);
  }
  comm.allGather(mine.view(), [&](int rank, std::string_view theirs) {
    if (rank != comm.rank())
      decodeChunks(theirs, {}, [&](const Chunk& strings) { candidates[strings.tag].strings.insert(strings, groups); });
  });
}

}  // namespace

StorePtr withDictionaries(const std::shared_ptr<Runtime>& runtime, StorePtr store, std::uint64_t rows,
                          const Positions& columns, const Dictionaries& dictionaries) {
  Comm& comm = runtime->comm();
  const std::uint64_t maxStrings = std::clamp(rows / 4, kFewStrings, kMaxStrings);
  std::vector<Candidate> all;
  all.reserve(columns.size());
  for (const std::size_t column : columns) all.push_back({.column = column});
  std::vector<std::uint64_t> sizes(all.size());
  findOwnStrings(*runtime, store, dictionaries, maxStrings, all, sizes);

  // Merging must cost a rank no more than its own rows did, and the strings of all ranks together must fit.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> mine;
  mine.reserve(all.size());
  for (const Candidate& candidate : all) mine.emplace_back(sizes[mine.size()], candidate.strings.bytes());
  std::vector<std::pair<std::uint64_t, std::uint64_t>> totals(all.size());
  std::size_t room = runtime->pool().workBytes();
  gatherEach(comm, std::pair(mine, Pin::room(runtime->storage())), [&](const auto& theirs) {
    for (std::size_t i = 0; i < all.size(); ++i)
      totals[i] = {totals[i].first + theirs.first[i].first, totals[i].second + theirs.first[i].second};
    room = std::min(room, theirs.second);
  });
  std::vector<Candidate> chosen;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto [strings, bytes] = totals[i];
    if (strings > std::clamp(rows / comm.size(), 4 * kFewStrings, kMaxStrings) || bytes > room) continue;
    room -= bytes;
    chosen.push_back(std::move(all[i]));
  }
  all.clear();
  if (chosen.empty()) return store;
  mergeStrings(comm, chosen);

  std::vector<Recoder> recoders;
  Dictionaries found = dictionaries;
  for (Candidate& candidate : chosen) {
    Recoder& recoder = recoders.emplace_back(Recoder{candidate.column, std::move(candidate.strings), {}, {}});
    recoder.dictionary = dictionaryOf(runtime, recoder.strings.keys(), recoder.codes);
    found[recoder.column] = std::make_shared<DictionaryPtr>(recoder.dictionary);
  }
  store->demote();
  StorePtr recoded = Store::filledBy(runtime->storage(), [&](Store& target) {
    RunReader reader(allOf(store));
    while (const std::optional<Run> run = reader.next()) {
      decodeChunks(run->bytes, dictionaries, [&](const Chunk& plain) {
        Chunk chunk = plain;
        for (Recoder& recoder : recoders) chunk.columns[recoder.column] = recoder.recode(plain);
        ChunkEncoder(chunk, found).putInto(target, reader.bucket());
      });
      comm.poll(Clock::now());
    }
  });
  for (const Recoder& recoder : recoders) *dictionaries[recoder.column] = recoder.dictionary;
  return recoded;
}

}  // namespace faro::detail
