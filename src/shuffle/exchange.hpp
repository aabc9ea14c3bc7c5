#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "comm/rounds.hpp"
#include "faro/exec/node.hpp"

namespace faro::detail {

/// Sends runs into other ranks' stores. All that goes from one rank to another takes one path, and so keeps its order.
class Exchange {
 public:
  /// Collective. Gives the sealed store of what was sent to this rank, once `send` has ended on all.
  static StorePtr run(Runtime& runtime, FunctionRef<void(Exchange&)> send);
  /// Collective. As `run`, where every rank gets all that goes into the sink. It crosses the network once for each
  /// node.
  static StorePtr broadcast(Runtime& runtime, FunctionRef<void(const RunSink&)> send);

  void send(int rank, std::uint64_t bucket, Run run);
  /// Sends each run to the owner of partition `bucket >> bucketBits`.
  RunSink toOwners(int partitions, int bucketBits = 0);

 private:
  /// It comes before each run, and the two make a parcel.
  struct Header {
    std::uint64_t bucket;
    std::uint64_t rows;
    std::uint64_t bytes;
    int sender;
    int receiver;  ///< in a broadcast, any rank of the node that is to get it
  };

  static StorePtr run(Runtime& runtime, Rounds::Traffic traffic, FunctionRef<void(Exchange&)> send);
  Exchange(Runtime& runtime, Store& store, Rounds::Traffic traffic);

  void sendToAll(std::uint64_t bucket, Run run);
  Header headerFor(int rank, std::uint64_t bucket, Run run) const;
  void count(int rank, Run run);
  void pass(const Header& header, std::string_view bytes);
  void enqueue(Rounds::Channel channel, int neighbour, const Header& header, std::string_view bytes);
  void take(Rounds::Channel channel, int neighbour, std::string_view bytes);

  Runtime& runtime_;
  Store& store_;
  Rounds::Traffic traffic_;
  std::array<std::vector<Bytes>, 2> unfinished_;  // for each stream, the start of a parcel that a later round ends
  std::optional<Rounds> rounds_;                  // unless the rank is alone
};

}  // namespace faro::detail
