#include "faro/store/store.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "faro/core/checksum.hpp"
#include "faro/core/config.hpp"
#include "faro/core/error.hpp"
#include "faro/core/pages.hpp"
#include "store/scratch.hpp"
#include "store/streaming_copy.hpp"

namespace faro::detail {
namespace {

/// Spilled pieces are merged up to a size that is cheap to read and still fits the cache.
constexpr std::size_t kSpilledPieceBytes = 256 * kKiB;
constexpr std::size_t kWriteBytes = 512 * kKiB;
constexpr std::size_t kPrefetchBytes = kKiB;
/// A larger store does not fit in a core's share of the CPU cache.
constexpr std::size_t kCachedStoreBytes = 16 * kMiB;

}  // namespace

Storage::Storage(std::size_t budget, std::string scratchFolder, Timeline& timeline)
    : pool_(budget), scratchFolder_(std::move(scratchFolder)), timeline_(timeline) {}

Storage::~Storage() = default;

Scratch& Storage::scratch() {
  if (!scratch_) scratch_ = std::make_unique<Scratch>(scratchFolder_);
  return *scratch_;
}

void Storage::makeRoom(std::size_t bytes) {
  while (pool_.wouldOverflow(bytes)) {
    Store* victim = nullptr;
    const auto priority = [](const Store* store) { return std::pair(store->demoted_, store->spillableBytes()); };
    for (Store* store : stores_) {
      // A store that is being filled may always grow large enough to spill runs of a useful size.
      const std::size_t least = store->sealed_ ? 0 : pool_.workBytes() / 2;
      if (store->readers_ > 0 || store->spillableBytes() <= least) continue;
      if (victim == nullptr || priority(store) > priority(victim)) victim = store;
    }
    if (victim == nullptr) return;
    victim->spill();
  }
}

Store::Store(Storage& storage) : storage_(storage), arena_(storage.pool_) { storage.stores_.push_back(this); }

Store::~Store() {
  for (const auto& [offset, length] : onDisk_) storage_.scratch_->release(offset, length);
  storage_.pool_.recount(indexBytes_, 0);
  storage_.bytesStored_ -= bytes_;
  std::erase(storage_.stores_, this);
}

void Store::put(std::uint64_t bucket, Run run, int sender) {
  if (run.count == 0) return;
  char* const to = allocate(bucket, run.count, run.bytes.size(), sender);
  if (bytes_ > kCachedStoreBytes) {
    copyStreaming(to, run.bytes);
  } else {
    std::memcpy(to, run.bytes.data(), run.bytes.size());
  }
}

char* Store::take(std::size_t bytes) {
  if (const std::size_t growth = arena_.growthFor(bytes); growth > 0) storage_.makeRoom(growth);
  return arena_.allocate(bytes);
}

char* Store::allocate(std::uint64_t bucket, std::size_t rows, std::size_t bytes, int sender) {
  char* memory = take(bytes);
  keep(bucket, {.bytes = {memory, bytes}, .count = rows}, sender);
  return memory;
}

char* Store::land(std::size_t bytes) {
  char* memory = take(bytes);
  landings_.push_back(memory);
  return memory;
}

void Store::keep(std::uint64_t bucket, Run run, int sender) {
  if (run.count == 0) return;
  pieces_.push_back({.bucket = bucket,
                     .sender = sender,
                     .rows = static_cast<std::uint32_t>(run.count),
                     .bytes = run.bytes.size(),
                     .memory = run.bytes.data(),
                     .offset = 0,
                     .checksum = 0});
  countIndex();
  bytes_ += run.bytes.size();
  storage_.bytesStored_ += run.bytes.size();
  storage_.mostBytesStored_ = std::max(storage_.mostBytesStored_, storage_.bytesStored_);
}

void Store::endLandings() {
  landings_.clear();
  stayingBytes_ = 0;
}

RunSink Store::sink() {
  return [this](std::uint64_t bucket, Run run) { put(bucket, run); };
}

void Store::countIndex() {
  const std::size_t bytes = pieces_.capacity() * sizeof(Piece);
  storage_.pool_.recount(std::exchange(indexBytes_, bytes), bytes);
}

void Store::sortFrom(std::size_t first) {
  const auto place = [](const Piece& piece) { return std::pair(piece.bucket, piece.sender); };
  const std::span<Piece> pieces = std::span(pieces_).subspan(first);
  if (!std::ranges::is_sorted(pieces, {}, place)) std::ranges::stable_sort(pieces, {}, place);
}

std::shared_ptr<Store> Store::filledBy(Storage& storage, FunctionRef<void(Store&)> fill) {
  auto store = std::make_shared<Store>(storage);
  fill(*store);
  finishStreaming();
  store->sortFrom(0);
  store->sealed_ = true;
  return store;
}

// The index changes only after every write has succeeded, so a full disk loses nothing.
void Store::spill() {
  const Timeline::Scope scope(storage_.timeline_, Activity::spilling);
  const std::size_t first = sealed_ ? 0 : spilledPieces_;
  sortFrom(first);
  std::vector<Piece> written;
  writeOut(std::span(pieces_).subspan(first), written);
  pieces_.resize(first);
  pieces_.append_range(written);
  spilledPieces_ = pieces_.size();
  arena_.clear(landings_);
  stayingBytes_ = arena_.heldBytes();
}

void Store::writeOut(std::span<const Piece> pieces, std::vector<Piece>& written) {
  Bytes staged;
  std::vector<std::size_t> waiting;  // the written pieces whose bytes are in `staged`
  const auto flush = [&] {
    std::uint64_t offset = storage_.scratch().write(staged.view());
    if (onDisk_.empty() || onDisk_.back().first + onDisk_.back().second != offset) onDisk_.emplace_back(offset, 0);
    onDisk_.back().second += staged.size();
    storage_.bytesSpilled_ += staged.size();
    for (std::string_view rest = staged.view(); const std::size_t index : waiting) {
      Piece& piece = written[index];
      piece.memory = nullptr;
      piece.offset = std::exchange(offset, offset + piece.bytes);
      piece.checksum = checksum(rest.substr(0, piece.bytes));
      rest.remove_prefix(piece.bytes);
    }
    staged.clear();
    waiting.clear();
  };
  for (const Piece& piece : pieces) {
    if (piece.memory == nullptr) {
      written.push_back(piece);
      continue;
    }
    Piece* last = written.empty() || written.back().memory == nullptr ? nullptr : &written.back();
    if (last != nullptr && last->bucket == piece.bucket && last->sender == piece.sender &&
        last->bytes + piece.bytes <= kSpilledPieceBytes) {
      last->rows += piece.rows;
      last->bytes += piece.bytes;
    } else {
      if (staged.size() >= kWriteBytes - kSpilledPieceBytes) flush();
      waiting.push_back(written.size());
      written.push_back(piece);
    }
    staged.append({piece.memory, piece.bytes});
  }
  if (!staged.empty()) flush();
}

// Buckets are mostly read in order, so this is a galloping search from `near`.
std::size_t Store::firstPieceFrom(std::uint64_t bucket, std::size_t near) const {
  std::size_t low = std::min(near, pieces_.size());
  std::size_t high = low;
  for (std::size_t step = 1; low > 0 && pieces_[low - 1].bucket >= bucket; step *= 2) low -= std::min(step, low);
  for (std::size_t step = 1; high < pieces_.size() && pieces_[high].bucket < bucket; step *= 2)
    high = std::min(high + step, pieces_.size());
  const Piece* const all = pieces_.data();
  return std::ranges::lower_bound(all + low, all + high, bucket, {}, &Piece::bucket) - all;
}

std::span<const Store::Piece> Store::piecesIn(std::uint64_t first, std::uint64_t end) const {
  lastFound_ = firstPieceFrom(first, lastFound_);
  return {pieces_.data() + lastFound_, pieces_.data() + firstPieceFrom(end, lastFound_)};
}

Extent Slice::extent() const {
  Extent extent;
  for (const Store::Piece& piece : store->piecesIn(first, end)) {
    extent.rows += piece.rows;
    extent.bytes += piece.bytes;
  }
  return extent;
}

RunReader::RunReader(const Slice& slice) : store_(*slice.store), pieces_(store_.piecesIn(slice.first, slice.end)) {
  ++store_.readers_;
}

std::optional<Run> RunReader::next() {
  if (pieces_.empty()) return std::nullopt;
  const Store::Piece& piece = pieces_.front();
  pieces_ = pieces_.subspan(1);
  bucket_ = piece.bucket;
  // Pieces are too short and scattered for the processor to see the next one coming.
  if (!pieces_.empty() && pieces_.front().memory != nullptr) {
    const std::size_t ahead = std::min(pieces_.front().bytes, kPrefetchBytes);
    for (std::size_t offset = 0; offset < ahead; offset += kCacheLine) prefetch(pieces_.front().memory, offset);
  }
  if (piece.memory != nullptr) return Run{.bytes = {piece.memory, piece.bytes}, .count = piece.rows};
  const Timeline::Scope scope(store_.storage_.timeline_, Activity::spilling);
  store_.storage_.scratch().read(piece.offset, buffer_.reset(piece.bytes), piece.bytes);
  if (checksum(buffer_.view()) != piece.checksum) fail("spilled data was damaged on the scratch disk");
  return Run{.bytes = buffer_.view(), .count = piece.rows};
}

}  // namespace faro::detail
