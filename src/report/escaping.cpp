#include "report/escaping.hpp"

#include <fmt/format.h>

namespace faro::detail {

std::string visibleText(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  std::string visible;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    visible += quoted[i];
  }
  return visible;
}

std::string escapedHtml(std::string_view text) {
  std::string html;
  for (const char byte : visibleText(text)) {
    if (!std::string_view("<>&\"'").contains(byte)) {
      html += byte;
    } else {
      html += fmt::format("&#{};", int{byte});
    }
  }
  return html;
}

}  // namespace faro::detail
