#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/file.hpp"
#include "faro/core/bytes.hpp"
#include "faro/io/compression.hpp"
#include "store/reservation.hpp"

// Files as streams of bytes, through gzip or zstd where their names say so.

namespace faro::detail {

Compression compressionOf(std::string_view path);
std::string_view extensionFor(Compression compression);

class Coder;

class InputStream {
 public:
  /// Only a plain file can start past its beginning. A long window comes out of the storage's budget, if one is given.
  InputStream(const std::string& path, std::uint64_t offset, Storage* storage);
  ~InputStream();

  /// How far into the file it has read.
  std::uint64_t fileOffset() const { return offset_; }
  /// Appends up to `count` bytes. Returns false at the end.
  bool readInto(Bytes& bytes, std::size_t count);

 private:
  std::size_t decompress(char* to, std::size_t count);

  std::string path_;
  File file_;
  std::uint64_t offset_;
  std::unique_ptr<Coder> decoder_;
  Bytes packed_;
  std::string_view unread_;
  std::optional<Reservation> window_;
  bool whole_ = true;
  bool hasFrame_ = false;
  bool isPadding_ = false;
};

class OutputStream {
 public:
  /// To a new file, which is synced after the last write.
  OutputStream(const std::string& path, Compression compression);
  OutputStream(std::function<void(std::string_view)> put, Compression compression);
  ~OutputStream();

  void write(std::string_view bytes, bool last = false);

 private:
  std::unique_ptr<File> file_;
  std::function<void(std::string_view)> put_;
  std::unique_ptr<Coder> encoder_;
  Bytes packed_;
};

}  // namespace faro::detail
