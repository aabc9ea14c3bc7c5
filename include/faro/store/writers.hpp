#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "faro/core/memory_pool.hpp"
#include "faro/store/rows.hpp"

namespace faro::detail {

/// Joins small runs that come bucket after bucket into ones that are worth storing or sending.
class RunWriter {
 public:
  RunWriter(const MemoryPool& pool, RunSink sink);

  void add(std::uint64_t bucket, Run run);
  void flush();

 private:
  RunSink sink_;
  std::size_t runBytes_;
  std::uint64_t bucket_ = 0;
  Bytes bytes_;
  std::size_t count_ = 0;
};

/// Deals rows into buckets. Each bucket has a small page, which goes to the sink when it is full.
class BucketWriter {
 public:
  /// A flush starts at the bucket `lead`. Ranks give their own, so that they do not all send to the same one at once.
  BucketWriter(MemoryPool& pool, std::size_t buckets, std::size_t lead, RunSink sink);

  void add(const Rows& rows, const std::uint32_t* buckets);
  void flush();

  /// The most buckets whose pages stay cheap to write to.
  static std::size_t fanOut(const MemoryPool& pool);

 private:
  struct Page {
    char* at = nullptr;
    char* end = nullptr;
  };

  template <std::size_t Width>
  void addFixed(const Rows& rows, const std::uint32_t* buckets);
  void addVariable(const Rows& rows, const std::uint32_t* buckets);
  bool makeRoom(std::uint32_t bucket, std::string_view row);
  void flushPage(std::uint32_t bucket);

  RunSink sink_;
  Arena arena_;
  std::size_t arenaLimit_;
  std::size_t pageBytes_;
  std::size_t lead_;
  std::size_t width_ = 0;
  std::vector<Page> pages_;
  std::vector<std::uint32_t> counts_;  // of rows that vary in width
  std::vector<std::uint32_t> open_;
};

}  // namespace faro::detail
