#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "faro/exec/node.hpp"
#include "faro/partition/hash_partitioner.hpp"
#include "faro/partition/range_placement.hpp"

namespace faro::detail {

/// A partitioner as a checkpoint holds it. A custom one is code, so only the fact that there was one is kept.
struct StoredLabel {
  enum class Kind : std::uint8_t { none, hash, ascending, descending, custom };
  Kind kind = Kind::none;
  std::string bounds{};
};

/// All that compiled code needs in order to checkpoint one type of record.
struct CheckpointType {
  const RecordType* record;
  const char* (*name)();
  StoredLabel (*save)(const PlacementPtr& label);
  /// Null unless the label is a hash or a range.
  PlacementPtr (*load)(const StoredLabel& label, int partitions);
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

template <class T>
inline constexpr CheckpointType kCheckpointType = {
    .record = &kRecordType<T>, .name = [] { return typeid(T).name(); }, .save = saveLabel<T>, .load = loadLabel<T>};

/// A dataset's handle, which a checkpoint may point to other records. It may be empty.
struct DatasetHandle {
  NodePtr* node;
  const CheckpointType* type;
};

/// Collective. Stores the handle's records, or finds them stored, and points the handle to them.
void checkpoint(const Step& step, DatasetHandle handle, const std::string& name, const std::string& key);

/// A loop's state, with its type hidden.
struct LoopState {
  /// Encodes the plain values, and lists the datasets.
  FunctionRef<void(Bytes& values, std::vector<DatasetHandle>& datasets)> take;
  FunctionRef<void(Reader& values)> setValues;
};

/// Collective. Repeats `round` until it returns false, from where an earlier run of the job had got to.
void iterate(const std::shared_ptr<Runtime>& runtime, const Step& step, const std::string& name, const std::string& key,
             const LoopState& state, FunctionRef<bool()> round);

/// Collective if the job keeps checkpoints. Makes the records of a source in memory part of its lineage.
NodePtr withContentsNoted(NodePtr source);

/// Makes SIGUSR1 ask for a stop after the next checkpoint, unless the program has its own use for the signal.
void listenForWarning();

}  // namespace faro::detail
