#include "faro/exec/batch.hpp"

#include <algorithm>
#include <utility>

#include "faro/core/config.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kBatchBytes = 16 * kKiB;
constexpr std::chrono::milliseconds kBatchTime{10};
constexpr int kGrowth = 8;

}  // namespace

Pacer::Pacer(Comm& comm, Sink sink, std::size_t recordBytes)
    : comm_(comm), sink_(sink), most_(std::clamp<std::size_t>(kBatchBytes / recordBytes, 1, kMostBatchRecords)) {}

void Pacer::pass(Batch batch) {
  if (batch.count == 0) return;
  sink_(batch);
  const Clock::time_point now = Clock::now();
  const Clock::duration took = now - std::exchange(last_, now);
  if (took > kBatchTime) {
    size_ = std::max<std::size_t>(1, batch.count * kBatchTime / took);
  } else if (took * kGrowth < kBatchTime && batch.count == size_) {
    size_ = std::min(most_, size_ * kGrowth);
  }
  comm_.poll(now);
}

void passAll(Comm& comm, Batch records, Sink sink) {
  Pacer pacer(comm, sink, records.stride);
  for (std::size_t done = 0; done < records.count;) {
    const std::size_t count = std::min(pacer.size(), records.count - done);
    pacer.pass(records.part(std::exchange(done, done + count), count));
  }
}

}  // namespace faro::detail
