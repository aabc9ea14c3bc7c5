#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "frame/csv/inference.hpp"

namespace faro::detail {

/// Tells whether a column of text is really one of numbers, which a marker such as *** or padding such as +09.5 kept
/// from being read so. Then text would put 9.5 after 10.5. The order in which cells are seen does not matter to the
/// verdict.
struct NumberTally {
  void add(CsvCell cell, char delimiter);
  /// `later` is of cells further on.
  void add(const NumberTally& later);

  /// Whether no further cell can change the verdict.
  bool isPlainlyText() const;
  bool isMisordered() const;
  /// A cell that keeps the column from being numbers.
  const std::string& culprit() const { return markers > 0 || oddNumber.empty() ? marker : oddNumber; }

  std::uint64_t numbers = 0;
  std::uint64_t markers = 0;
  std::set<std::uint64_t> distinctMarkers{};
  std::uint64_t widths = 0;  ///< a bit for each number of bytes before the decimal mark
  std::uint64_t zeroLedWidths = 0;
  std::uint32_t traits = 0;
  std::string marker{};
  std::string oddNumber{};
};

}  // namespace faro::detail
