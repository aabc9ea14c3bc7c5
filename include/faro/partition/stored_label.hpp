#pragma once

#include <string>

#include "faro/partition/hash_partitioner.hpp"
#include "faro/partition/range_placement.hpp"

namespace faro::detail {

/// A partitioner as a checkpoint or a saved table holds it. A custom one is code, so only the fact that there was one
/// is kept.
struct StoredLabel {
  enum class Kind : std::uint8_t { none, hash, ascending, descending, custom };
  Kind kind = Kind::none;
  std::string bounds{};
};

template <class T>
StoredLabel saveLabel(const PlacementPtr& label) {
  using enum StoredLabel::Kind;
  if constexpr (KeyValue<T>) {
    using K = typename T::first_type;
    if (dynamic_cast<const HashPlacement<K>*>(label.get()) != nullptr) return {.kind = hash};
    if constexpr (Ordered<K>) {
      if (const auto* range = dynamic_cast<const RangePlacement<K>*>(label.get())) {
        return {.kind = range->ascending() ? ascending : descending,
                .bounds = std::string(encoded(range->splitters().bounds()).view())};
      }
    }
  }
  return {.kind = label ? custom : none};
}

template <class T>
PlacementPtr loadLabel([[maybe_unused]] const StoredLabel& label, [[maybe_unused]] int partitions) {
  using enum StoredLabel::Kind;
  if constexpr (KeyValue<T>) {
    using K = typename T::first_type;
    if (label.kind == hash) return std::make_shared<HashPlacement<K>>(partitions);
    if constexpr (Ordered<K>) {
      if (label.kind == ascending || label.kind == descending) {
        auto splitters =
            std::make_shared<std::optional<Splitters<K>>>(std::in_place, decoded<std::vector<K>>(label.bounds));
        return std::make_shared<RangePlacement<K>>(partitions, std::move(splitters), label.kind == ascending);
      }
    }
  }
  return nullptr;
}

}  // namespace faro::detail
