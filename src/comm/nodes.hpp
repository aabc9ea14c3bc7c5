#pragma once

#include <mpi.h>

#include <optional>
#include <span>
#include <vector>

namespace faro::detail {

/// One rank's place in a tree whose root is rank 0.
struct Tree {
  /// Each rank's subtree is itself and the ranks just after it, and its children come in order.
  static Tree inRankOrder(int rank, int ranks);

  std::optional<int> parent{};
  std::vector<int> children{};
};

/// Which ranks share a node. Nodes are numbered in the order of their first ranks.
class Nodes {
 public:
  /// Collective.
  explicit Nodes(MPI_Comm world);
  /// From the first rank of each rank's node.
  explicit Nodes(std::span<const int> firstRanks);

  int count() const { return static_cast<int>(members_.size()); }
  int ranks() const { return static_cast<int>(nodeOf_.size()); }
  int nodeOf(int rank) const { return nodeOf_[rank]; }
  /// Among the ranks of its node.
  int indexOf(int rank) const { return indexOf_[rank]; }
  const std::vector<int>& ranksOf(int node) const { return members_[node]; }

  /// As if no node had more than `most` ranks.
  Nodes cutInto(int most) const;
  /// A tree that enters each node once.
  Tree treeAt(int rank) const;

 private:
  std::vector<int> nodeOf_;
  std::vector<int> indexOf_;
  std::vector<std::vector<int>> members_;
};

}  // namespace faro::detail
