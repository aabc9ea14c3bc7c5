#include "frame/text/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <cwchar>
#include <cwctype>

#include "faro/core/bytes.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

bool continues(char byte) { return (byte & 0xc0) == 0x80; }

/// Calls `visit(character, bytes)` for each, with WEOF for a byte that is not UTF-8. The C library reads UTF-8
/// meanwhile.
template <class Visit>
void forEachCharacter(std::string_view text, const Visit& visit) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) fail("this system lacks the C.UTF-8 locale, which text beyond ASCII needs");
  struct Scope {
    locale_t before = uselocale(utf8);
    ~Scope() { uselocale(before); }
  } const scope;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const std::size_t used = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool valid = used <= text.size();
    const std::size_t bytes = valid ? std::max<std::size_t>(used, 1) : 1;
    visit(valid ? static_cast<std::wint_t>(character) : WEOF, text.substr(0, bytes));
    text.remove_prefix(bytes);
  }
}

std::string withCase(std::string_view text, bool upper) {
  std::string changed;
  if (isAscii(text)) {
    changed = text;
    for (const char first = upper ? 'a' : 'A'; char& byte : changed)
      byte = byte >= first && byte < first + 26 ? static_cast<char>(byte ^ 0x20) : byte;
    return changed;
  }
  forEachCharacter(text, [&](std::wint_t character, std::string_view bytes) {
    char encoded[8];
    std::mbstate_t state{};
    if (character != WEOF)
      bytes = {encoded,
               std::wcrtomb(encoded, static_cast<wchar_t>(upper ? std::towupper(character) : std::towlower(character)),
                            &state)};
    changed += bytes;
  });
  return changed;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  if (!text.empty() && static_cast<signed char>(text.front()) > ' ' && static_cast<signed char>(text.back()) > ' ')
    return text;
  for (std::size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : {" ", "\t", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lowerCase(std::string_view text) { return withCase(text, false); }

std::string upperCase(std::string_view text) { return withCase(text, true); }

bool isAscii(std::string_view text) {
  std::uint64_t bits = 0;
  for (; text.size() >= sizeof bits; text.remove_prefix(sizeof bits)) bits |= loadRaw<std::uint64_t>(text.data());
  for (const unsigned char byte : text) bits |= byte;
  return (bits & 0x8080808080808080) == 0;
}

bool isUtf8(std::string_view text) {
  if (isAscii(text)) return true;
  bool valid = true;
  forEachCharacter(text, [&](std::wint_t character, std::string_view /*bytes*/) { valid &= character != WEOF; });
  return valid;
}

std::size_t lengthOf(std::string_view text) { return text.size() - std::ranges::count_if(text, continues); }

std::size_t bytesOfFirst(std::string_view text, std::size_t count) {
  std::size_t bytes = 0;
  while (bytes < text.size() && (continues(text[bytes]) || count-- > 0)) ++bytes;
  return bytes;
}

std::size_t widthOf(std::string_view text) {
  if (isAscii(text)) return text.size();
  std::size_t width = 0;
  forEachCharacter(text, [&](std::wint_t character, std::string_view /*bytes*/) {
    const int cells = wcwidth(static_cast<wchar_t>(character));
    width += cells < 0 ? 1 : cells;
  });
  return width;
}

}  // namespace faro::detail
