#include <algorithm>
#include <boost/mpi/collectives/all_gather.hpp>
#include <boost/mpi/collectives/all_to_all.hpp>
#include <numeric>
#include <vector>

#include "comm/link.hpp"
#include "faro/comm/comm.hpp"
#include "faro/core/config.hpp"

// Bulk transfers. They go in bounded passes, so MPI's `int` counts and displacements never overflow.

namespace faro::detail {
namespace {

constexpr std::uint64_t kGatherWindow = 8 * kMiB;

// An idle rank has no buffers. Open MPI before 4.1.3 takes two equal pointers for MPI_IN_PLACE, and then hangs.
const char* toSend(const char* bytes) { return bytes != nullptr ? bytes : ""; }
char* toReceive(char* bytes) {
  static char unused = 0;
  return bytes != nullptr ? bytes : &unused;
}

}  // namespace

bool Comm::allToAll(std::string_view bytes, std::span<const std::uint64_t> counts, bool more, std::size_t limit,
                    Receive receive) {
  const Timeline::Scope scope(timeline_, Activity::exchanging);
  std::vector<std::uint64_t> incoming(size_);
  const bool anyMore = agree("an exchange", more ? 1 : 0, more) != 0;
  boost::mpi::all_to_all(link_->world, counts.data(), incoming.data());
  const std::uint64_t load = std::max<std::uint64_t>(bytes.size(), std::reduce(incoming.begin(), incoming.end()));
  const std::int64_t passes = agree("an exchange's size", static_cast<std::int64_t>((load + limit - 1) / limit));

  TransferLayout& out = link_->out;
  TransferLayout& in = link_->in;
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    finishAllToAll(receive);
    const auto before = [&](std::uint64_t count) { return count * pass / passes; };
    const auto share = [&](std::uint64_t count) { return (count * (pass + 1) / passes) - before(count); };
    link_->staged.clear();
    std::uint64_t start = 0;
    for (int rank = 0; rank < size_; start += counts[rank++]) {
      out.set(rank, share(counts[rank]));
      in.set(rank, share(incoming[rank]));
      if (passes > 1) link_->staged.append(bytes.substr(start + before(counts[rank]), out.counts[rank]));
    }
    char* arrived = link_->arrived.reset(in.total());
    agree("an exchange's pass");
    MPI_Ialltoallv(toSend(passes > 1 ? link_->staged.data() : bytes.data()), out.counts.data(), out.starts.data(),
                   MPI_BYTE, toReceive(arrived), in.counts.data(), in.starts.data(), MPI_BYTE, link_->world,
                   &link_->transfer);
    link_->isReceiving = true;
  }
  if (!anyMore) finishAllToAll(receive);
  return anyMore;
}

void Comm::finishAllToAll(Receive receive) {
  if (!std::exchange(link_->isReceiving, false)) return;
  const Timeline::Scope scope(timeline_, Activity::exchanging);
  MPI_Wait(&link_->transfer, MPI_STATUS_IGNORE);
  for (int rank = 0; rank < size_; ++rank) {
    if (link_->in.counts[rank] > 0) receive(rank, link_->in.part(link_->arrived, rank));
  }
}

// All ranks' bytes form one stream, which passes through a window.
void Comm::allGather(std::string_view bytes, Receive receive) {
  const Timeline::Scope scope(timeline_, Activity::exchanging);
  std::vector<std::uint64_t> starts(size_ + 1);
  agree("a gather");
  boost::mpi::all_gather(link_->world, std::uint64_t{bytes.size()}, &starts[1]);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  TransferLayout& in = link_->in;
  Bytes partial;
  int next = 0;
  for (std::uint64_t window = 0; next < size_; window += kGatherWindow) {
    const auto clipped = [&](int rank) { return std::clamp(starts[rank], window, window + kGatherWindow); };
    for (int rank = 0; rank < size_; ++rank) in.set(rank, clipped(rank + 1) - clipped(rank));
    char* arrived = link_->arrived.reset(in.total());
    const char* mine = bytes.data() + (in.counts[rank_] > 0 ? clipped(rank_) - starts[rank_] : 0);
    agree("a gather's pass");
    MPI_Allgatherv(toSend(mine), in.counts[rank_], MPI_BYTE, toReceive(arrived), in.counts.data(), in.starts.data(),
                   MPI_BYTE, link_->world);
    for (; next < size_; ++next) {
      const bool ends = starts[next + 1] <= window + kGatherWindow;
      if (!ends || !partial.empty()) partial.append(in.part(link_->arrived, next));
      if (!ends) break;
      receive(next, partial.empty() ? in.part(link_->arrived, next) : partial.view());
      partial.clear();
    }
  }
}

}  // namespace faro::detail
