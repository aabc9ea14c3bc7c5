#include "shuffle/exchange.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace faro::detail {
namespace {

/// On one node a round stays in the cache, and between nodes it is long enough to hide the network's latency. With many
/// ranks it grows, or each one's share would be too short to pay.
std::size_t roundBytesFor(Runtime& runtime) {
  constexpr std::size_t kBytesPerRank = 32 * kKiB;
  const Comm& comm = runtime.comm();
  const std::size_t least = comm.ranksOnNode() == comm.size() ? kMiB : 16 * kMiB;
  return std::min(std::max(least, comm.size() * kBytesPerRank), runtime.pool().workBytes() / 4);
}

}  // namespace

StorePtr Exchange::run(Runtime& runtime, FunctionRef<void(Exchange&)> send) {
  return Store::filledBy(runtime.storage(), [&](Store& store) {
    Exchange exchange(runtime, store);
    send(exchange);
    for (bool more = runtime.comm().size() > 1; more;) more = exchange.round(false);
  });
}

Exchange::Exchange(Runtime& runtime, Store& store)
    : runtime_(runtime), store_(store), roundBytes_(roundBytesFor(runtime)), unfinished_(runtime.comm().size()) {
  runtime.comm().onRoundWanted([this] { round(true); });
}

// After a failure a round may still be under way. Every rank has started it, so it will end.
Exchange::~Exchange() {
  runtime_.comm().onRoundWanted(nullptr);
  runtime_.comm().finishAllToAll([](int /*sender*/, std::string_view /*bytes*/) {});
}

RunSink Exchange::toOwners(int partitions, int bucketBits) {
  return [=, this](std::uint64_t bucket, Run run) {
    send(runtime_.ownerOf(static_cast<int>(bucket >> bucketBits), partitions), bucket, run);
  };
}

void Exchange::send(int rank, std::uint64_t bucket, Run run) {
  if (rank == runtime_.comm().rank()) {
    store_.put(bucket, run, rank);
    return;
  }
  const std::size_t bytes = sizeof(Header) + run.bytes.size();
  if (outbox_.size() + bytes > roundBytes_ && !outbox_.empty()) round(true);
  char* to = outbox_.extend(bytes);
  storeRaw(to, Header{.bucket = bucket, .rows = run.count, .bytes = run.bytes.size()});
  std::memcpy(to + sizeof(Header), run.bytes.data(), run.bytes.size());
  parcels_.push_back({.rank = rank, .bytes = bytes});
  runtime_.counters().bytesSent += run.bytes.size();
  runtime_.counters().bytesSentTo[rank] += run.bytes.size();
}

bool Exchange::round(bool more) {
  const Timeline::Scope scope(runtime_.comm().timeline(), Activity::exchanging);
  const auto take = [&](int sender, std::string_view bytes) { receive(sender, bytes); };
  runtime_.comm().finishAllToAll(take);
  std::vector<std::uint64_t> counts(unfinished_.size());
  for (const Parcel& parcel : parcels_) counts[parcel.rank] += parcel.bytes;
  if (std::ranges::is_sorted(parcels_, {}, &Parcel::rank)) {
    std::swap(outbox_, underWay_);
  } else {
    std::vector<std::uint64_t> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), std::uint64_t{0});
    char* to = underWay_.reset(outbox_.size());
    for (const char* from = outbox_.data(); const auto [rank, bytes] : parcels_) {
      std::memcpy(to + starts[rank], from, bytes);
      starts[rank] += bytes;
      from += bytes;
    }
  }
  outbox_.clear();
  parcels_.clear();
  return runtime_.comm().allToAll(underWay_.view(), counts, more, 2 * roundBytes_, take);
}

void Exchange::receive(int sender, std::string_view bytes) {
  const auto parcelBytes = [](std::string_view start) {
    return sizeof(Header) + (start.size() < sizeof(Header) ? 0 : loadRaw<Header>(start.data()).bytes);
  };
  const auto keep = [&](std::string_view parcel) {
    const auto header = loadRaw<Header>(parcel.data());
    store_.put(header.bucket, {.bytes = parcel.substr(sizeof header), .count = header.rows}, sender);
  };
  Bytes& unfinished = unfinished_[sender];
  while (!bytes.empty()) {
    const bool whole = unfinished.empty() && bytes.size() >= parcelBytes(bytes);
    const std::string_view taken =
        bytes.substr(0, whole ? parcelBytes(bytes) : parcelBytes(unfinished.view()) - unfinished.size());
    bytes.remove_prefix(taken.size());
    if (whole) {
      keep(taken);
      continue;
    }
    unfinished.append(taken);
    if (unfinished.size() == parcelBytes(unfinished.view())) keep(std::exchange(unfinished, {}).view());
  }
}

}  // namespace faro::detail
