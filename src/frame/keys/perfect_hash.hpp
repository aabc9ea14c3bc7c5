#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "faro/core/pages.hpp"
#include "frame/column/chunk.hpp"

namespace faro::detail {

/// Numbers every combination of some keys' values, so that an array can stand in for a hash table. Each key is an axis:
/// a null, and then a range of integers or the values of a dictionary. Keys must be packed or from a dictionary.
class PerfectHash {
 public:
  bool covers(Vectors keys) const;
  /// One that covers these keys too, and leaves room where a range has grown. Nothing if that needs over `maxCells`.
  /// It forgets an axis of another dictionary.
  std::optional<PerfectHash> widenedFor(Vectors keys, std::size_t maxCells) const;

  /// 0 until it covers anything.
  std::size_t cells() const { return cells_; }
  /// The keys must be covered.
  void cellsOf(Vectors keys, std::uint32_t* cells) const;

 private:
  struct Axis {
    DictionaryPtr dictionary{};
    std::int64_t min = 0;
    std::uint64_t values = 0;  // apart from the null

    static Axis of(const Vector& key);
    bool covers(const Axis& other) const;
    Axis widenedFor(const Axis& other) const;
  };

  std::vector<Axis> axes_;
  std::size_t cells_ = 0;
};

}  // namespace faro::detail
