#pragma once

#include <cstdint>

#include "faro/shuffle/sample.hpp"
#include "frame/column/builder.hpp"
#include "frame/column/codec.hpp"
#include "frame/keys/sorting.hpp"

namespace faro::detail {

struct SortSpec {
  Positions keys;
  SortOrders orders;
  Dictionaries dictionaries;
};

/// Appends the keys of the rows that a picker picks from a slice.
void pickKeys(Comm& comm, const Slice& slice, const SortSpec& spec, Picker picker, ChunkBuilder& sample);

/// Passes on a slice's rows in order, however many they are.
void sortSlice(const Task& task, const SortSpec& spec, const Slice& slice, ChunkSink sink);
/// The same a bucket at a time, if the buckets are already in order.
void sortBuckets(const Task& task, const SortSpec& spec, const Slice& whole, ChunkSink sink);

/// Passes on some rows of a task's input, whose stable sort starts with the same `count` rows as that of them all.
void filterTopN(const Task& task, const SortSpec& spec, std::uint64_t count);

}  // namespace faro::detail
