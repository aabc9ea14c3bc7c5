#pragma once

#include <functional>

#include "faro/shuffle/join.hpp"
#include "frame/plan/packed_rows.hpp"

namespace faro::detail {

inline constexpr Carrier kWidestToMatch = Carrier::threeWords;

struct JoinSideInput {
  NodePtr chunks;
  Packer packer;
  PlacementPtr label;
};

/// A batch of a join's rows. A side that is missing has 0 in its `has` byte.
struct MatchedCells {
  Cells keys;
  Cells left;
  Cells right;
  Cells hasLeft;
  Cells hasRight;
};

struct UnpackMatches {
  std::function<Chunk(const MatchedCells&)> toChunk;
  bool usesKeys = true;  ///< if not, their cells are left unset
};

/// Joins on the engine's kernel, into a step of chunks whose label describes the packed keys. Both sides must have the
/// same key format and carrier.
NodePtr matchRows(const Step& step, const JoinSideInput& left, const JoinSideInput& right, JoinKind kind,
                  bool broadcastRight, const UnpackMatches& unpack);

}  // namespace faro::detail
