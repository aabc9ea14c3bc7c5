#include "faro/record/reader.hpp"

#include <algorithm>

#include "faro/core/error.hpp"

namespace faro::detail {

constexpr int kLengthBitsPerByte = 7;

void writeLongLength(Bytes& out, std::size_t length) {
  for (; length >= kLengthContinues; length >>= kLengthBitsPerByte)
    *out.extend(1) = static_cast<char>(length | kLengthContinues);
  *out.extend(1) = static_cast<char>(length);
}

void writeLongText(Bytes& out, std::string_view text) {
  writeLongLength(out, text.size());
  out.append(text);
}

std::size_t Reader::longLength(std::size_t first) {
  std::size_t value = first % kLengthContinues;
  for (int shift = kLengthBitsPerByte; shift < 64; shift += kLengthBitsPerByte) {
    const std::size_t byte = static_cast<unsigned char>(*take(1));
    value |= (byte % kLengthContinues) << shift;
    if (byte < kLengthContinues) return value;
  }
  failDamaged();
}

void appendSorted(Bytes& out, std::vector<std::string> encodings) {
  std::ranges::sort(encodings);
  for (const std::string& encoding : encodings) out.append(encoding);
}

void failDamaged() { fail("encoded records are damaged, or a serialize() loads something other than what it saved"); }

}  // namespace faro::detail
