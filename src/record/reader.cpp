#include "faro/record/reader.hpp"

#include <algorithm>

#include "faro/core/error.hpp"

namespace faro::detail {

constexpr int kBitsPerByte = 7;

void writeLongLength(Bytes& out, std::size_t length) {
  for (; length >= kLengthContinues; length >>= kBitsPerByte)
    *out.extend(1) = static_cast<char>(length | kLengthContinues);
  *out.extend(1) = static_cast<char>(length);
}

std::size_t Reader::longLength(std::size_t first) {
  std::size_t value = first % kLengthContinues;
  for (int shift = kBitsPerByte; shift < 64; shift += kBitsPerByte) {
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
