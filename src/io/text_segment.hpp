#pragma once

#include <cstdint>

// A compressed file that is cut has a segment of its text for each split. Records start a little way into a segment,
// since a scanner looks at the bytes just before its first one.
//
//   segments   |0            |1            |2            |
//   records    |0              |1            |2          |
//                            <-> kSegmentLead

namespace faro::detail {

inline constexpr std::uint64_t kSegmentLead = 4096;

struct TextSegment {
  std::uint64_t textBegin = 0;
  std::uint64_t textEnd = 0;
  /// The whole frames that hold it. Both are 0 in a file that was spread.
  std::uint64_t fileBegin = 0;
  std::uint64_t fileEnd = 0;
};

}  // namespace faro::detail
