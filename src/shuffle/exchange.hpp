#pragma once

#include <cstdint>
#include <vector>

#include "faro/exec/node.hpp"

namespace faro::detail {

/// Sends runs into other ranks' stores, in all-to-all rounds of bounded size.
class Exchange {
 public:
  /// Collective. Gives the sealed store of what was sent to this rank, once `send` has ended on all.
  static StorePtr run(Runtime& runtime, FunctionRef<void(Exchange&)> send);

  Exchange(const Exchange&) = delete;
  ~Exchange();

  void send(int rank, std::uint64_t bucket, Run run);
  /// Sends each run to the owner of partition `bucket >> bucketBits`.
  RunSink toOwners(int partitions, int bucketBits = 0);

 private:
  struct Header {
    std::uint64_t bucket;
    std::uint64_t rows;
    std::uint64_t bytes;
  };
  struct Parcel {
    int rank;
    std::size_t bytes;
  };

  Exchange(Runtime& runtime, Store& store);
  bool round(bool more);
  void receive(int sender, std::string_view bytes);

  Runtime& runtime_;
  Store& store_;
  std::size_t roundBytes_;
  std::vector<Parcel> parcels_;
  Bytes outbox_;
  Bytes underWay_;                 // the last round's outbox, in order of rank
  std::vector<Bytes> unfinished_;  // for each sender, the start of a run that a later fragment ends
};

}  // namespace faro::detail
