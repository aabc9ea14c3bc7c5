#pragma once

#include <cstdint>
#include <string>

#include "faro/exec/lineage.hpp"

namespace faro::detail {

/// What a checkpoint depends on, in parts, so that a change can be named.
struct Fingerprint {
  std::uint64_t program = 0;
  std::uint64_t arguments = 0;
  std::uint64_t parallelism = 0;
  std::uint64_t key = 0;
  Lineage lineage;
  /// Tells apart calls that look alike, as those in a loop do: their functions may have captured other values.
  std::uint64_t occurrence = 0;

  /// With the parts that belong to this process filled in.
  static Fingerprint ofThisProgram(int parallelism);

  /// What has changed since `earlier`, as in "its input has changed".
  std::string changeSince(const Fingerprint& earlier) const;
  /// How many parts differ.
  int distanceTo(const Fingerprint& other) const;
};

}  // namespace faro::detail
