#include "frame/csv/csv_input.hpp"

#include <algorithm>
#include <cerrno>

#include "faro/core/error.hpp"

namespace faro::detail {

CsvInput::CsvInput(const std::string& path, const std::string& encoding, std::uint64_t offset)
    : path_(path),
      encoding_(encoding),
      input_(path, isSequential(path, encoding) ? 0 : offset),
      toSkip_(isSequential(path, encoding) ? offset : 0) {
  if (encoding.empty()) return;
  converter_ = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) fail("{:?} is not an encoding; iconv -l lists them", encoding);
}

CsvInput::~CsvInput() {
  if (converter_ != nullptr) iconv_close(converter_);
}

bool CsvInput::readInto(Bytes& bytes, std::size_t count) {
  const std::size_t before = bytes.size();
  while (bytes.size() == before) {
    if (!(converter_ != nullptr ? convertInto(bytes, count) : input_.readInto(bytes, count))) return false;
    const std::size_t skipped = std::min<std::uint64_t>(toSkip_, bytes.size() - before);
    bytes.erase(before, skipped);
    toSkip_ -= skipped;
  }
  return true;
}

bool CsvInput::convertInto(Bytes& bytes, std::size_t count) {
  constexpr std::size_t kMostGrowth = 4;
  const bool more = input_.readInto(unconverted_, count);
  char* from = unconverted_.data();
  std::size_t left = unconverted_.size();
  std::size_t room = kMostGrowth * left;
  char* to = bytes.extend(room);
  const bool stuck = iconv(converter_, &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno == EILSEQ;
  if (stuck || (!more && left > 0)) fail("{} is not in the encoding {}", path_, encoding_);
  bytes.truncate(bytes.size() - room);
  unconverted_.erase(0, unconverted_.size() - left);
  return more;
}

std::uint64_t lineAt(const std::string& path, const std::string& encoding, char newline, std::uint64_t offset) {
  constexpr std::size_t kStep = std::size_t{1} << 18;
  CsvInput input(path, encoding, 0);
  std::uint64_t line = 1;
  for (Bytes bytes; offset > 0 && input.readInto(bytes, kStep); bytes.clear()) {
    const std::string_view before = bytes.view().substr(0, offset);
    line += std::ranges::count(before, newline);
    offset -= before.size();
  }
  return line;
}

}  // namespace faro::detail
