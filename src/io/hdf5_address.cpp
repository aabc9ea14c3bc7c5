#include "faro/io/hdf5_address.hpp"

#include <regex>

namespace faro::detail {

std::optional<Hdf5Address> hdf5AddressOf(const std::string& text) {
  static const std::regex pattern(R"(\.(?:h5|hdf5?|he5|mat|(nc[34]?|cdf))(:|$))", std::regex::icase);
  std::smatch match;
  if (!std::regex_search(text, match, pattern)) return std::nullopt;
  const std::string object = match.suffix();
  return Hdf5Address{.file = text.substr(0, match.position(2)),
                     .object = object.empty() ? std::nullopt : std::optional(object),
                     .isNetcdf = match[1].matched};
}

}  // namespace faro::detail
