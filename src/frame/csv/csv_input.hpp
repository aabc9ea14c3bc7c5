#pragma once

#include <iconv.h>

#include <cstdint>
#include <string>

#include "io/streams.hpp"

namespace faro::detail {

/// A file's text in UTF-8, from an offset in that text.
class CsvInput {
 public:
  CsvInput(const std::string& path, const std::string& encoding, std::uint64_t offset);
  CsvInput(const CsvInput&) = delete;
  ~CsvInput();

  /// Whether offsets can be reached only by reading up to them.
  static bool isSequential(const std::string& path, const std::string& encoding) {
    return !encoding.empty() || compressionOf(path) != Compression::none;
  }

  std::uint64_t fileOffset() const { return input_.fileOffset(); }
  /// Appends about `count` bytes. Returns false at the end.
  bool readInto(Bytes& bytes, std::size_t count);

 private:
  bool convertInto(Bytes& bytes, std::size_t count);

  std::string path_;
  std::string encoding_;
  InputStream input_;
  std::uint64_t toSkip_;
  iconv_t converter_ = nullptr;
  Bytes unconverted_;
};

/// The number, from 1, of the line that holds an offset.
std::uint64_t lineAt(const std::string& path, const std::string& encoding, char newline, std::uint64_t offset);

}  // namespace faro::detail
