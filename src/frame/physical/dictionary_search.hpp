#pragma once

#include <optional>
#include <vector>

#include "frame/column/codec.hpp"
#include "frame/keys/group_table.hpp"

namespace faro::detail {

/// Turns strings into the codes of a dictionary that has them all.
struct Recoder {
  GroupTable strings;
  RowNumbers codes{};  ///< for each group of the table
  DictionaryPtr dictionary{};

  Vector recode(const Vector& plain);
};

/// Finds dictionaries for those of some columns whose strings repeat or are few.
///
/// Each rank finds the distinct strings of its own rows, and gives up on a column as soon as they look too many. The
/// ranks then merge the strings of the columns that none has given up on.
class DictionarySearch {
 public:
  /// `rows` is the total of all ranks.
  DictionarySearch(std::shared_ptr<Runtime> runtime, std::size_t columns, std::uint64_t rows);

  bool isOpen(std::size_t column) const { return candidates_[column].isOpen; }
  /// The strings are those of so many `rows`.
  void add(std::size_t column, const Vector& strings, std::uint64_t rows);
  /// Collective. For each column, nothing unless it has got a dictionary.
  std::vector<std::optional<Recoder>> finish();

 private:
  struct Candidate {
    GroupTable strings{0};
    std::uint64_t rows = 0;
    bool isOpen = true;
  };

  bool looksTooMany(const Candidate& candidate) const;
  void keepThoseThatFit();
  void mergeStrings();

  std::shared_ptr<Runtime> runtime_;
  std::uint64_t rows_;
  std::vector<Candidate> candidates_;
  std::size_t bytes_ = 0;
  RowNumbers groups_;
};

/// Collective. Searches a store's string columns. If it finds any dictionaries, it puts them into `dictionaries` and
/// gives the store written anew. `rows` is the total of all ranks.
StorePtr withDictionaries(const std::shared_ptr<Runtime>& runtime, StorePtr store, std::uint64_t rows,
                          const Positions& columns, const Dictionaries& dictionaries);

}  // namespace faro::detail
