#include "faro/store/writers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "faro/core/config.hpp"
#include "faro/core/pages.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kRunBytes = 64 * kKiB;

/// The extra cache line keeps the pages' write positions from mapping to the same cache sets.
constexpr std::size_t kPageBytes = (4 * kKiB) + kCacheLine;
constexpr std::size_t kMinFanOut = 16;
constexpr std::size_t kMaxFanOut = 512;

}  // namespace

RunWriter::RunWriter(const MemoryPool& pool, RunSink sink)
    : sink_(std::move(sink)), runBytes_(std::min(kRunBytes, pool.blockBytes() / 8)) {}

void RunWriter::add(std::uint64_t bucket, Run run) {
  if (bucket != bucket_ || bytes_.size() + run.bytes.size() > runBytes_) flush();
  bucket_ = bucket;
  if (bytes_.empty() && run.bytes.size() >= runBytes_ / 4) {
    sink_(bucket, run);
  } else {
    bytes_.append(run.bytes);
    count_ += run.count;
  }
}

void RunWriter::flush() {
  if (count_ > 0) sink_(bucket_, {.bytes = bytes_.view(), .count = std::exchange(count_, 0)});
  bytes_.clear();
}

std::size_t BucketWriter::fanOut(const MemoryPool& pool) {
  return std::clamp(pool.workBytes() / 2 / kPageBytes, kMinFanOut, kMaxFanOut);
}

BucketWriter::BucketWriter(MemoryPool& pool, std::size_t buckets, std::size_t lead, RunSink sink)
    : sink_(std::move(sink)),
      arena_(pool),
      arenaLimit_(pool.workBytes()),
      pageBytes_(std::clamp(pool.workBytes() / 2 / buckets / kCacheLine * kCacheLine, 2 * kCacheLine, kPageBytes)),
      lead_(lead),
      pages_(buckets),
      counts_(buckets) {}

void BucketWriter::add(const Rows& rows, const std::uint32_t* buckets) {
  width_ = rows.width;
  const auto isFirst = [first = buckets[0]](std::uint32_t bucket) { return bucket == first; };
  if (rows.bytes.size() >= pageBytes_ && std::all_of(buckets, buckets + rows.count, isFirst)) {
    flushPage(buckets[0]);
    sink_(buckets[0], rows);
    return;
  }
  // With this many buckets, neither the pages nor the array of them fits in the cache.
  if (pages_.size() > 8 * kMaxFanOut) {
    for (const std::uint32_t bucket : std::span(buckets, rows.count)) prefetch(&pages_[bucket]);
    for (const std::uint32_t bucket : std::span(buckets, rows.count)) prefetch(pages_[bucket].at);
  }
  switch (rows.width) {  // a width that the compiler knows is copied without a call
    case 0: addVariable(rows, buckets); break;
    case 4: addFixed<4>(rows, buckets); break;
    case 8: addFixed<8>(rows, buckets); break;
    case 9: addFixed<9>(rows, buckets); break;
    case 12: addFixed<12>(rows, buckets); break;
    case 16: addFixed<16>(rows, buckets); break;
    case 17: addFixed<17>(rows, buckets); break;
    case 24: addFixed<24>(rows, buckets); break;
    case 32: addFixed<32>(rows, buckets); break;
    default: addFixed<0>(rows, buckets);
  }
}

template <std::size_t Width>
void BucketWriter::addFixed(const Rows& rows, const std::uint32_t* buckets) {
  const std::size_t width = Width > 0 ? Width : rows.width;
  Page* const pages = pages_.data();
  const char* row = rows.bytes.data();
#pragma GCC unroll 4
  for (const std::uint32_t bucket : std::span(buckets, rows.count)) {
    Page& page = pages[bucket];
    if (std::cmp_greater_equal(page.end - page.at, width) || makeRoom(bucket, {row, width})) [[likely]] {
      char* to = std::exchange(page.at, page.at + width);
      prefetch(to, kCacheLine);
      std::memcpy(to, row, width);
    }
    row += width;
  }
}

void BucketWriter::addVariable(const Rows& rows, const std::uint32_t* buckets) {
  for (std::size_t i = 0, begin = 0; i < rows.count; begin = rows.ends[i++]) {
    const std::string_view row(rows.bytes.data() + begin, rows.ends[i] - begin);
    Page& page = pages_[buckets[i]];
    if (std::cmp_greater_equal(page.end - page.at, row.size()) || makeRoom(buckets[i], row)) {
      prefetch(page.at, kCacheLine);
      copyBytes(std::exchange(page.at, page.at + row.size()), row);
      ++counts_[buckets[i]];
    }
  }
}

/// Returns false if the row is too large for any page, and has gone to the sink by itself.
bool BucketWriter::makeRoom(std::uint32_t bucket, std::string_view row) {
  flushPage(bucket);
  if (row.size() > pageBytes_) {
    sink_(bucket, {.bytes = row, .count = 1});
    return false;
  }
  if (Page& page = pages_[bucket]; page.end == nullptr) {
    if (arena_.heldBytes() > arenaLimit_) flush();
    page.at = arena_.allocate(pageBytes_);
    page.end = page.at + pageBytes_;
    open_.push_back(bucket);
  }
  return true;
}

void BucketWriter::flushPage(std::uint32_t bucket) {
  Page& page = pages_[bucket];
  if (page.end == nullptr) return;
  const std::string_view bytes(page.end - pageBytes_, page.at);
  page.at = page.end - pageBytes_;
  const std::size_t count = width_ > 0 ? bytes.size() / width_ : std::exchange(counts_[bucket], 0);
  if (count > 0) sink_(bucket, {.bytes = bytes, .count = count});
}

void BucketWriter::flush() {
  // Runs that are stored in bucket order are quicker to index and to read. If many pages are open, visiting all buckets
  // gives that order without a sort.
  if (open_.size() > pages_.size() / 8) {
    open_.resize(pages_.size());
    for (std::size_t i = 0; i < open_.size(); ++i) open_[i] = (lead_ + i) % open_.size();
  }
  for (const std::uint32_t bucket : open_) {
    flushPage(bucket);
    pages_[bucket] = {};
  }
  open_.clear();
  arena_.clear();
}

}  // namespace faro::detail
