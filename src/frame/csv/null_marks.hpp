#pragma once

#include <array>
#include <string_view>

#include "faro/frame/csv_options.hpp"

// The user's own spellings of null, from CsvOptions::nullValues.

namespace faro::detail {

/// Whether an unquoted cell is one of the marks. A number matches in any notation, so -9999 matches -9999.0 and
/// -9.999E+03. Two integers must be spelled alike, though, since 007 may be a code. `point` is the dialect's.
bool isNullMark(std::string_view text, char point, const CsvOptions& options);

/// Rules out most cells by their first byte, so that marks leave the fast paths open to the others.
class NullMarkFilter {
 public:
  explicit NullMarkFilter(const CsvOptions& options);

  /// `raw` may have quotes. An empty one may give either answer.
  bool mayMatch(std::string_view raw) const { return starts_[static_cast<unsigned char>(*raw.data())]; }

 private:
  std::array<bool, 256> starts_{};
};

}  // namespace faro::detail
