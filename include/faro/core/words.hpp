#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace faro {
namespace detail {

/// Bit i is set if byte `offset + i` of the text is in a word.
std::uint64_t wordBits(std::string_view text, std::size_t offset);

/// Finds the edges of words 64 bytes at a time, which saves a mispredicted branch for each word.
class WordIterator {
 public:
  using value_type = std::string_view;
  using difference_type = std::ptrdiff_t;

  WordIterator() = default;
  explicit WordIterator(std::string_view text) : text_(text) { ++*this; }

  std::string_view operator*() const { return {text_.data() + begin_, end_ - begin_}; }
  WordIterator& operator++() {
    begin_ = nextEdge();
    end_ = nextEdge();
    return *this;
  }
  WordIterator operator++(int) {
    const WordIterator before = *this;
    ++*this;
    return before;
  }
  bool operator==(const WordIterator& other) const { return begin_ == other.begin_; }
  bool operator==(std::default_sentinel_t /*end*/) const { return begin_ == text_.size(); }

 private:
  static constexpr std::size_t kWindow = 64;

  std::size_t nextEdge() {
    while (edges_ == 0) {
      if (scanned_ >= text_.size()) return text_.size();
      const std::uint64_t bits = wordBits(text_, scanned_);
      edges_ = bits ^ (bits << 1 | lastBit_);
      lastBit_ = bits >> (kWindow - 1);
      scanned_ += kWindow;
    }
    const std::size_t edge = scanned_ - kWindow + std::countr_zero(edges_);
    edges_ &= edges_ - 1;
    return edge;
  }

  std::string_view text_;
  std::size_t scanned_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t edges_ = 0;
  std::uint64_t lastBit_ = 0;
};

struct Words {
  std::string_view text;

  WordIterator begin() const { return WordIterator(text); }
  static std::default_sentinel_t end() { return {}; }
};

}  // namespace detail

/// The words of `text`, split at ASCII white space: a lazy range of views into it.
inline detail::Words words(std::string_view text) { return {text}; }

}  // namespace faro
