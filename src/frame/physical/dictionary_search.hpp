#pragma once

#include <vector>

#include "frame/column/codec.hpp"
#include "frame/keys/group_table.hpp"

namespace faro::detail {

/// Collective. Finds dictionaries for those of a store's string columns whose values repeat or are few. If it finds
/// any, it puts them into `dictionaries` and gives the store written anew. `rows` is the total of all ranks.
StorePtr withDictionaries(const std::shared_ptr<Runtime>& runtime, StorePtr store, std::uint64_t rows,
                          const Positions& columns, const Dictionaries& dictionaries);

}  // namespace faro::detail
