#pragma once

#include <cstdint>
#include <optional>

#include "faro/exec/emitter.hpp"
#include "faro/record/hash.hpp"
#include "faro/record/key_text.hpp"
#include "faro/store/rows.hpp"
#include "faro/store/store.hpp"

namespace faro::detail {

using NextRun = FunctionRef<std::optional<Run>()>;

/// A type-erased record type: all that non-template code needs in order to move and store records.
struct RecordType {
  /// The result is valid as long as both the batch and the buffer are.
  Rows (*encode)(Batch batch, RowBuffer& buffer);
  void (*decode)(Comm& comm, NextRun next, Sink sink);
  /// The size of each encoded record, or 0 if that varies.
  std::size_t width = 0;
  /// Counts the user's rows in a batch of a frame's chunks. Null if each record is one row.
  std::size_t (*rowsIn)(Batch batch) = nullptr;
  /// Null unless the records are pairs whose keys can be shown.
  std::string (*keyText)(const Keys& keys, std::size_t index) = nullptr;

  std::size_t count(Batch batch) const { return rowsIn != nullptr ? rowsIn(batch) : batch.count; }

  /// Decodes a slice into batches for `sink`. Returns early, soon after `stop` becomes true.
  void replay(Comm& comm, const Slice& slice, Sink sink, const bool& stop = false) const;
};

template <class T>
Rows encodeBatch(Batch batch, RowBuffer& buffer) {
  if constexpr (isRaw<T>()) {
    return {{{static_cast<const char*>(batch.first), batch.count * sizeof(T)}, batch.count}, sizeof(T), nullptr};
  } else {
    if constexpr (FixedSize<T>) {
      char* to = buffer.bytes.reset(batch.count * kFixedSize<T>);
      for (const T& record : batch.as<T>()) encodeFixed(std::exchange(to, to + kFixedSize<T>), record);
    } else {
      buffer.bytes.clear();
      for (std::size_t* end = buffer.ends.data(); const T& record : batch.as<T>()) {
        encodeMember(buffer.bytes, record);
        *end++ = buffer.bytes.size();
      }
    }
    return {{buffer.bytes.view(), batch.count}, kFixedSize<T>, buffer.ends.data()};
  }
}

/// Calls `generate(count, fill)`, which must call `fill(record, index)` for each of a run's records in turn.
template <class T, class Generate>
void decodeRun(const Run& run, const Generate& generate) {
  Reader in(run.bytes);
  if constexpr (FixedSize<T>) {
    const char* from = in.take(run.count * kFixedSize<T>);
    generate(run.count, [from](T& record, std::size_t i) { decodeFixed(from + (i * kFixedSize<T>), record); });
  } else {
    generate(run.count, [&in](T& record, std::size_t /*index*/) { decodeMember(in, record); });
  }
  in.expectEnd();
}

template <class T>
void decodeRuns(Comm& comm, NextRun next, Sink sink) {
  Emitter<T> emit(comm, sink);
  while (const std::optional<Run> run = next())
    decodeRun<T>(*run, [&](std::size_t count, auto fill) { emit.generate(count, fill); });
  emit.flush();
}

template <class K>
std::string keyTextAt(const Keys& keys, std::size_t index) {
  return keyText(keys.at<K>(index));
}

template <class T>
inline constexpr decltype(RecordType::keyText) kKeyText = nullptr;
template <class K, class V>
  requires kHasText<K>
inline constexpr decltype(RecordType::keyText) kKeyText<std::pair<K, V>> = keyTextAt<K>;

template <class T>
inline constexpr RecordType kRecordType = {
    .encode = encodeBatch<T>, .decode = decodeRuns<T>, .width = kFixedSize<T>, .keyText = kKeyText<T>};

using HashKeys = void (*)(const Keys& keys, std::uint64_t* hashes);

template <class K>
void hashKeys(const Keys& keys, std::uint64_t* hashes) {
  const Keys local = keys;  // a copy, which the writes to `hashes` cannot alias
#pragma GCC unroll 4
  for (std::size_t i = 0; i < local.count; ++i) hashes[i] = hashOf(local.at<K>(i));
}

}  // namespace faro::detail
