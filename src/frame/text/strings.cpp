#include "frame/text/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstring>
#include <cwchar>
#include <cwctype>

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

void changeCaseByLocale(Bytes& out, std::string_view text, bool upper) {
  forEachCharacter(text, [&](std::wint_t character, std::string_view bytes) {
    char encoded[8];
    std::mbstate_t state{};
    if (character != WEOF)
      bytes = {encoded,
               std::wcrtomb(encoded, static_cast<wchar_t>(upper ? std::towupper(character) : std::towlower(character)),
                            &state)};
    out.append(bytes);
  });
}

/// The locale's answers for the characters of one or two bytes, which cover the Latin, Greek and Cyrillic scripts.
struct CaseTable {
  struct Changed {
    std::array<char, 3> bytes;
    std::uint8_t size;
  };

  explicit CaseTable(bool upper) {
    for (unsigned code = 0; code < changed.size(); ++code) {
      const std::array two = {static_cast<char>(code < 0x80 ? code : 0xc0 | code >> 6),
                              static_cast<char>(0x80 | (code & 0x3f))};
      Bytes out;
      changeCaseByLocale(out, {two.data(), code < 0x80 ? 1U : 2U}, upper);
      changed[code].size = out.view().copy(changed[code].bytes.data(), changed[code].bytes.size());
    }
  }

  std::array<Changed, 0x800> changed{};
};

std::string withCase(std::string_view text, bool upper) {
  Bytes changed;
  changeCase(changed, text, upper);
  return std::string(changed.view());
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  if (!text.empty() && static_cast<signed char>(text.front()) > ' ' && static_cast<signed char>(text.back()) > ' ')
    return text;
  constexpr std::string_view kNoBreak = "\u00a0";
  const auto isBlank = [](char byte) { return byte == ' ' || byte == '\t'; };
  while (!text.empty() && (isBlank(text.front()) || text.starts_with(kNoBreak)))
    text.remove_prefix(isBlank(text.front()) ? 1 : kNoBreak.size());
  while (!text.empty() && (isBlank(text.back()) || text.ends_with(kNoBreak)))
    text.remove_suffix(isBlank(text.back()) ? 1 : kNoBreak.size());
  return text;
}

void changeAsciiCase(std::string_view text, char* to, bool upper) {
  // Adding to a byte sets its top bit once it has reached a letter, and never carries into the next.
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  const std::uint64_t toFirst = kEachByte * (0x80 - (upper ? 'a' : 'A'));
  const auto changed = [=](std::uint64_t bytes) {
    return bytes ^ ((bytes + toFirst) & ~(bytes + toFirst - (26 * kEachByte)) & (0x80 * kEachByte)) >> 2;
  };
  std::size_t at = 0;
  for (; at + 8 <= text.size(); at += 8) storeRaw(to + at, changed(loadRaw<std::uint64_t>(text.data() + at)));
  for (; at < text.size(); ++at) to[at] = static_cast<char>(changed(static_cast<unsigned char>(text[at])));
}

std::string lowerCase(std::string_view text) { return withCase(text, false); }

std::string upperCase(std::string_view text) { return withCase(text, true); }

void changeCase(Bytes& out, std::string_view text, bool upper) {
  if (isAscii(text)) {
    changeAsciiCase(text, out.extend(text.size()), upper);
    return;
  }
  static const std::array tables = {CaseTable(false), CaseTable(true)};
  const CaseTable& table = tables[upper ? 1 : 0];
  char* to = out.extend(2 * text.size());
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const bool isPair = lead >= 0xc2 && lead < 0xe0 && text.size() > 1 && continues(text[1]);
    if (lead >= 0x80 && !isPair) break;
    const CaseTable::Changed& changed = table.changed[isPair ? (lead & 0x1f) << 6 | (text[1] & 0x3f) : lead];
    storeRaw(to, changed);
    to += changed.size;
    text.remove_prefix(isPair ? 2 : 1);
  }
  out.truncate(to - out.data());
  if (!text.empty()) changeCaseByLocale(out, text, upper);
}

bool isAscii(std::string_view text) {
  std::uint64_t bits = 0;
#pragma GCC unroll 4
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
