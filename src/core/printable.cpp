#include "faro/core/printable.hpp"

#include <fmt/format.h>

namespace faro {

std::string printable(std::string_view text) {
  constexpr std::string_view kControls = "\n\r\t\f\b\v\a";
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool startsWideControl = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (const std::size_t known = kControls.find(text[i]); known != std::string_view::npos) {
      shown += {'\\', "nrtfbva"[known]};
    } else if (byte < ' ' || byte == 0x7f || startsWideControl) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[startsWideControl ? ++i : i]));
    } else {
      shown += text[i];
    }
  }
  return shown;
}

}  // namespace faro
