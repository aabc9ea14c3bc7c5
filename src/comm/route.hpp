#pragma once

#include <vector>

#include "comm/nodes.hpp"

namespace faro::detail {

/// Whom a rank talks to in an exchange. It delivers to the ranks of its own node. Two nodes are joined by a few links,
/// each between one rank of either, and their other ranks send through those. On the direct route, all ranks count as
/// one node.
class Route {
 public:
  Route(Nodes nodes, int rank);
  static Route direct(int ranks, int rank) { return {Nodes(std::vector<int>(ranks)), rank}; }

  const Nodes& nodes() const { return nodes_; }
  /// The other ranks of its node, and then those at the far ends of its links.
  const std::vector<int>& neighbours() const { return neighbours_; }
  int locals() const { return static_cast<int>(nodes_.ranksOf(nodes_.nodeOf(rank_)).size()) - 1; }
  /// Of any rank.
  int mostLocals() const { return mostLocals_; }
  /// The most hops between two ranks.
  int diameter() const { return nodes_.count() == 1 ? 1 : 3; }

  /// Where another rank of this node is among the neighbours.
  int placeOf(int rank) const { return nodes_.indexOf(rank) - (rank > rank_ ? 1 : 0); }
  /// The place of the neighbour that takes what is for another node.
  int placeTowards(int node) const { return towards_[node]; }

 private:
  int linksBetween(int node, int other) const;
  int endOfLink(int node, int other, int link) const;

  Nodes nodes_;
  int rank_;
  int mostLocals_ = 0;
  std::vector<int> neighbours_;
  std::vector<int> towards_;
};

}  // namespace faro::detail
