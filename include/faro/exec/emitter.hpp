#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "faro/core/config.hpp"
#include "faro/core/expect.hpp"
#include "faro/exec/batch.hpp"
#include "faro/record/footprint.hpp"

namespace faro::detail {

/// As `slot = value`, but quicker for short strings, alone or in pairs.
template <class T, class Value>
[[gnu::always_inline]] inline void assignValue(T& slot, Value&& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (value.size() <= kShortString) {
      refill(slot, value, true);
      return;
    }
  }
  if constexpr (KeyValue<T> && !FixedSize<T>) {
    assignValue(slot.first, std::forward<Value>(value).first);
    assignValue(slot.second, std::forward<Value>(value).second);  // NOLINT(bugprone-use-after-move)
  } else {
    slot = std::forward<Value>(value);
  }
}

/// Gives `slot` the value of `T(args...)`, in the storage that it already has where that is possible.
template <class T, class... Args>
void assignFrom(T& slot, Args&&... args) {
  constexpr bool kSingle = sizeof...(Args) == 1;
  if constexpr (kSingle && (std::is_same_v<std::remove_cvref_t<Args>, T> && ...)) {
    (assignValue(slot, std::forward<Args>(args)), ...);
  } else if constexpr (kSingle && std::is_same_v<T, std::string> &&
                       (std::is_convertible_v<Args, std::string_view> && ...)) {
    refill(slot, args...);
  } else if constexpr (KeyValue<T> && sizeof...(Args) == 2) {
    [&]<class First, class Second>(First&& first, Second&& second) {
      assignFrom(slot.first, std::forward<First>(first));
      assignFrom(slot.second, std::forward<Second>(second));
    }(std::forward<Args>(args)...);
  } else {
    FARO_EXPECT((std::is_constructible_v<T, Args...>),
                "emit(args...): the arguments must construct the output record") {
      slot = T(std::forward<Args>(args)...);
    }
  }
}

/// Collects a node's output records into batches. The slots are reused, so their strings and vectors keep their
/// capacity from one batch to the next.
template <class T>
class Emitter {
 public:
  Emitter(Comm& comm, Sink sink) : sizer_(comm, sink, sizeof(T)) { restart(); }

  /// Emits `T(args...)`.
  template <class... Args>
  void operator()(Args&&... args) {
    assignFrom(slot(), std::forward<Args>(args)...);
    commit();
  }
  void operator()(T&& record) {
    assignValue(slot(), std::move(record));
    commit();
  }

  /// The next record, to be overwritten and then committed.
  T& slot() { return *next_; }
  void commit() {
    weigh(next_);
    if (++next_ == end_) [[unlikely]]
      flush();
  }

  /// Emits `count` records, calling `fill(record, index)` for each.
  template <class Fill>
  void generate(std::size_t count, Fill fill) {
    for (std::size_t done = 0; done < count;) {
      T* const slots = next_;
      std::size_t taken = std::min<std::size_t>(count - done, end_ - slots);
      if constexpr (FixedSize<T>) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < taken; ++i) fill(slots[i], done + i);
      } else {
        for (std::size_t i = 0; i < taken; ++i) {
          fill(slots[i], done + i);
          if (!weigh(slots + i)) taken = i + 1;
        }
      }
      done += taken;
      next_ += taken;
      if (next_ == end_) flush();
    }
  }

  [[gnu::noinline]] void flush() {
    sizer_.pass(Batch::of(std::span<T>(slots_.get(), std::exchange(next_, slots_.get()))));
    restart();
  }

 private:
  static constexpr std::size_t kBatchHeapBytes = 128 * kKiB;
  static constexpr std::size_t kKeptHeapBytes = kMiB;
  static constexpr std::size_t kRareHeapPerSlot = 2;

  /// Counts the record's heap memory. If the batch then holds too much, ends it at this record and returns false.
  bool weigh(T* record) {
    const std::size_t heap = heapBytes(*record);
    if (heap == 0) return true;
    if (heap > kKiB) largeHeap_ += heap;
    heap_ += heap;
    if (heap_ > kBatchHeapBytes) end_ = record + 1;
    return heap_ <= kBatchHeapBytes;
  }

  void restart() {
    // Over time every slot would keep the heap buffer of a large record, or of a rare long string, which slows the
    // short strings assigned to it later. So all slots are replaced now and then.
    if (heap_ < kRareHeapPerSlot * capacity_) rareHeap_ += heap_;
    if (sizer_.size() > capacity_ || largeHeap_ > kKeptHeapBytes || rareHeap_ > kRareHeapPerSlot * capacity_) {
      slots_ = std::make_unique<T[]>(sizer_.size());
      capacity_ = sizer_.size();
      largeHeap_ = rareHeap_ = 0;
    }
    next_ = slots_.get();
    end_ = next_ + sizer_.size();
    heap_ = 0;
  }

  T* next_ = nullptr;
  T* end_ = nullptr;
  std::unique_ptr<T[]> slots_;
  std::size_t capacity_ = 0;
  std::size_t heap_ = 0;
  std::size_t largeHeap_ = 0;
  std::size_t rareHeap_ = 0;
  BatchSizer sizer_;
};

}  // namespace faro::detail
