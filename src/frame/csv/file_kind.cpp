#include "frame/csv/file_kind.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include "faro/core/error.hpp"
#include "frame/text/strings.hpp"
#include "io/text_scanner.hpp"

namespace faro::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kLookBytes = 4096;

constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kSignatures = {
    {{"PAR1\x15", "Parquet"},
     {"\x89HDF", "HDF5"},
     {"CDF\1", "netCDF"},
     {"CDF\2", "netCDF"},
     {"\x93NUMPY", "NumPy"},
     {"ARROW1\0"sv, "Arrow"},
     {"\xd0\xcf\x11\xe0", "Excel"},
     {"SQLite format 3\0"sv, "SQLite"},
     {"%PDF-", "PDF"}}};

/// A string in a table may hold any bytes, so the first line must look binary too.
bool isBinary(std::string_view start, char delimiter) {
  const auto isControl = [=](unsigned char byte) {
    return byte < ' ' && byte != static_cast<unsigned char>(delimiter) &&
           !"\t\n\r\f\x1a\x1b"sv.contains(static_cast<char>(byte));
  };
  const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
  const bool isDense = std::cmp_greater(25 * std::ranges::count_if(start, isControl), start.size());
  return line.contains('\0') || (isDense && (std::ranges::any_of(line, isControl) || !isUtf8(line)));
}

bool isUtf16(std::string_view start) {
  const auto isText = [&](std::size_t at) {
    return start[at] >= '\t' && start[at + 2] >= '\t' && start[at ^ 1] == 0 && start[(at ^ 1) + 2] == 0;
  };
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ||
         (start.size() >= 4 && (isText(0) || isText(1)));
}

bool isJson(std::string_view start) {
  constexpr std::size_t kOpeningBytes = 256;
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || (start[first] != '{' && start[first] != '[')) return false;
  static const std::regex opening(R"(\{\s*["}]|\[\s*([\[{"]|\]\s*$|-?\d[\d.eE+-]*\s*,))");
  const std::string_view text = start.substr(first, kOpeningBytes);
  return std::regex_search(text.begin(), text.end(), opening, std::regex_constants::match_continuous);
}

}  // namespace

std::size_t checkIsTable(std::string_view start, const std::string& path, const CsvOptions& options) {
  start = start.substr(0, kLookBytes);
  if (isUtf16(start)) fail("{} is not UTF-8 text: if it is UTF-16, say so with {{.encoding}}", path);
  const std::size_t mark = checkTextStart(start, path);
  for (const auto& [signature, format] : kSignatures) {
    if (start.starts_with(signature)) fail("{} is not CSV: it is a binary file, in the format {}", path, format);
  }
  if (options.skipRows.value_or(0) > 0) return mark;
  if (isBinary(start, options.delimiter != 0 ? options.delimiter : ','))
    fail("{} is not CSV: it is a binary file", path);
  if (options.delimiter == 0 && isJson(start.substr(mark)))
    fail("{} is not CSV: it is JSON. If it is a table after all, name its {{.delimiter}}", path);
  return mark;
}

}  // namespace faro::detail
