#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

namespace faro::detail {

template <class T>
T loadRaw(const char* from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof(T));
  return value;
}

template <class T>
void storeRaw(char* to, const T& value) {
  std::memcpy(to, static_cast<const void*>(&value), sizeof(T));
}

/// Copies `count` bytes as a first and a last Word, which may overlap. `count` must be one to two Words long.
template <class Word>
[[gnu::always_inline]] inline void copyEnds(char* to, const char* from, std::size_t count) {
  const auto first = loadRaw<Word>(from);
  const auto last = loadRaw<Word>(from + count - sizeof(Word));
  storeRaw(to, first);
  storeRaw(to + count - sizeof(Word), last);
}

/// As memcpy, without a call for the short strings that most keys are.
[[gnu::always_inline]] inline void copyBytes(char* to, std::string_view from) {
  const std::size_t count = from.size();
  using TwoWords = std::array<std::uint64_t, 2>;
  if (count > sizeof(TwoWords)) {
    if (count > 2 * sizeof(TwoWords)) {
      std::memcpy(to, from.data(), count);
    } else {
      copyEnds<TwoWords>(to, from.data(), count);
    }
  } else if (count >= sizeof(std::uint32_t)) {
    // Each half takes 4 to 8 bytes, which saves a branch on a length that varies from word to word.
    const std::size_t half = sizeof(std::uint32_t) << ((count + 8) / 16);
    copyEnds<std::uint32_t>(to, from.data(), half);
    copyEnds<std::uint32_t>(to + count - half, from.data() + count - half, half);
  } else if (count > 0) {
    to[0] = from[0];
    to[count / 2] = from[count / 2];
    to[count - 1] = from[count - 1];
  }
}

/// Text is "padded" if this many bytes can be read from its start, however short it is, unless it is empty.
/// That holds for any part of a Bytes, and for a whole std::string, whose inline buffer is that large.
inline constexpr std::size_t kTextPadding = 16;

/// Copies padded text to a place that is padded too, and may overwrite what follows there.
[[gnu::always_inline]] inline void copyPadded(char* to, std::string_view from) {
  if (from.size() - 1 < kTextPadding) {
    std::memcpy(to, from.data(), kTextPadding);
  } else {
    copyBytes(to, from);
  }
}

/// A growing byte buffer that, unlike std::vector, does not zero what it adds.
class Bytes {
 public:
  /// This many bytes can be read or overwritten from any position in the buffer, up to and including its end.
  static constexpr std::size_t kSlack = 64;

  Bytes() = default;
  Bytes(Bytes&& other) noexcept { swap(other); }
  Bytes& operator=(Bytes&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Bytes();

  char* data() const { return begin_; }
  std::size_t size() const { return end_ - begin_; }
  std::size_t capacity() const { return limit_ - begin_; }
  bool empty() const { return begin_ == end_; }
  std::string_view view() const { return {begin_, size()}; }

  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    if (count > static_cast<std::size_t>(limit_ - end_)) [[unlikely]]
      grow(count);
    return std::exchange(end_, end_ + count);
  }
  void reserve(std::size_t count) {
    if (count > capacity()) grow(count - size());
  }
  void append(std::string_view bytes) { copyBytes(extend(bytes.size()), bytes); }
  /// Appends a part of another Bytes, with no branch on the usual lengths.
  [[gnu::always_inline]] void appendPart(std::string_view part) { copyPart(extend(part.size()), part); }
  /// Copies from one Bytes into another, and may overwrite what follows there.
  template <std::size_t UsualMost = kSlack>
  [[gnu::always_inline]] static void copyPart(char* to, std::string_view part) {
    if (part.size() <= UsualMost && part.data() != nullptr) [[likely]] {
      std::memcpy(to, part.data(), UsualMost);
    } else {
      copyBytes(to, part);
    }
  }
  /// Replaces the contents by `count` bytes for the caller to fill.
  char* reset(std::size_t count) {
    clear();
    return extend(count);
  }
  void erase(std::size_t at, std::size_t count) {
    if (count == 0) return;
    std::memmove(begin_ + at, begin_ + at + count, size() - at - count);
    end_ -= count;
  }
  void truncate(std::size_t count) { end_ = begin_ + count; }
  void clear() { end_ = begin_; }

 private:
  void grow(std::size_t extra);
  void swap(Bytes& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace faro::detail
