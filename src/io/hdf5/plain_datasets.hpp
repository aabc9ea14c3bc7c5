#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "io/hdf5/layout.hpp"

namespace faro::detail::hdf5 {

/// A dataset whose bytes lie in one stretch of its own file, just as they are wanted in memory. Once that is known, it
/// can be read without HDF5, which takes longer to open a small file than Faro takes to read it.
struct PlainDataset {
  std::uint64_t offset;
  Dimensions dimensions;
  Layout element;
  bool isFaros;  ///< as in the Hdf5Column for which no attribute was found to change its values
};

/// The plain datasets that this rank came across while it surveyed its share of the files, which is usually the share
/// that it goes on to read.
class PlainDatasets {
 public:
  void add(const std::string& path, const std::string& name, PlainDataset dataset) {
    constexpr std::size_t kMaxDatasets = 16'384;  // about 6 MB
    if (known_.size() < kMaxDatasets) known_.emplace(std::pair(path, name), std::move(dataset));
  }
  /// Null if it is not known to be plain.
  const PlainDataset* find(const std::string& path, const std::string& name) const {
    const auto found = known_.find({path, name});
    return found != known_.end() ? &found->second : nullptr;
  }

 private:
  std::map<std::pair<std::string, std::string>, PlainDataset> known_;
};

}  // namespace faro::detail::hdf5
