#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "faro/core/bytes.hpp"

// Numbers as people write them.

namespace faro::detail {

/// A number's value, and what its spelling gives away.
struct Number {
  std::optional<std::int64_t> integer;  ///< if it is written as one, and fits
  double real = 0;
  bool isWhole = false;    ///< it is written as an integer, of any size
  bool isWord = false;     ///< NaN or infinity
  bool isPadded = false;   ///< it has leading zeros, as a code does
  bool hasPlus = false;    ///< as a telephone number does
  bool isGrouped = false;  ///< it has separators between thousands
  bool mayBeCode = false;  ///< digits, E and digits, as in 12E3
};

/// `point` is '.' or ','. Thousands may be set apart by the other, a space or an apostrophe.
std::optional<Number> readNumber(std::string_view text, char point = '.');
std::optional<bool> readBoolean(std::string_view text);

/// The common case, read without a branch for each digit: at most 8 digits on either side of the point, 15 in all.
class PlainNumber {
 public:
  static constexpr std::size_t kMostBytes = 16;

  /// The 24 bytes from the text's start must be readable.
  [[gnu::always_inline]] PlainNumber(std::string_view text, char point)
      : negative_(text.data()[0] == '-'), whole_(text.data() + (negative_ ? 1 : 0)) {
    const std::size_t size = text.size() - (negative_ ? 1 : 0);
    wholeDigits_ = std::min(size, digitsAt(whole_));
    const bool padded = (wholeDigits_ > 1) & (whole_[0] == '0');  // NOLINT(*-bitwise*): no branch
    valid_ = wholeDigits_ > 0 && !padded && !text.empty();
    if (wholeDigits_ == size) return;
    decimals_ = size - wholeDigits_ - 1;
    valid_ = valid_ && whole_[wholeDigits_] == point && decimals_ > 0 &&
             digitsAt(whole_ + wholeDigits_ + 1) >= decimals_ && size <= kMostBytes;
  }

  bool valid() const { return valid_; }
  bool isWhole() const { return decimals_ == 0; }
  bool isNegative() const { return negative_; }
  /// Whether the point could be a separator of thousands, as in 1.234.
  bool mayBeGrouped() const { return decimals_ == 3 && wholeDigits_ <= 3 && whole_[0] != '0'; }

  std::int64_t integer() const { return negative_ ? -valueAt(whole_, wholeDigits_) : valueAt(whole_, wholeDigits_); }
  /// The value is `digits() / scale()`. Both are exact, so that is correctly rounded.
  double digits() const {
    const std::int64_t fraction = decimals_ > 0 ? valueAt(whole_ + wholeDigits_ + 1, decimals_) : 0;
    return static_cast<double>((valueAt(whole_, wholeDigits_) * kTens[decimals_]) + fraction);
  }
  double scale() const { return static_cast<double>(negative_ ? -kTens[decimals_] : kTens[decimals_]); }

 private:
  static constexpr std::array<std::int64_t, 9> kTens = {1,       10,        100,        1000,       10'000,
                                                        100'000, 1'000'000, 10'000'000, 100'000'000};
  static constexpr std::uint64_t kEachByte = 0x0101010101010101;

  static std::size_t digitsAt(const char* at) {
    const std::uint64_t bytes = loadRaw<std::uint64_t>(at) ^ ('0' * kEachByte);
    return std::countr_zero((bytes | (bytes + (0x76 * kEachByte))) & (0x80 * kEachByte)) / 8;
  }

  static std::int64_t valueAt(const char* at, std::size_t digits) {
    std::uint64_t value = (loadRaw<std::uint64_t>(at) & (0x0f * kEachByte)) << (64 - (8 * digits));
    value = ((value * 10) + (value >> 8)) & 0x00ff00ff00ff00ff;
    value = ((value * 100) + (value >> 16)) & 0x0000ffff0000ffff;
    return static_cast<std::uint32_t>((value * 10'000) + (value >> 32));
  }

  bool negative_;
  const char* whole_;
  std::size_t wholeDigits_;
  std::size_t decimals_ = 0;
  bool valid_;
};

/// The next most common case, as programs write ids and measurements: an integer that fits, or up to 31 bytes with a
/// point and perhaps an exponent. It finds only what inference needs.
struct LongNumber {
  /// The 32 bytes from the text's start must be readable.
  LongNumber(std::string_view text, char point);

  bool valid = false;
  std::optional<std::int64_t> integer;
};

/// Reads the whole text as C++ writes a number that is not a word.
template <class Cell>
bool readExactly(std::string_view text, Cell& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && text.back() >= '0' && text.back() <= '9';
}

/// The fewest digits that read back exactly, and never as an integer.
void writeReal(Bytes& out, double value);
/// As Java, and so Spark, prints it: 1.0E7.
std::string sparkText(double value);

}  // namespace faro::detail
