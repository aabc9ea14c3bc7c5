#include <algorithm>

#include "core/file.hpp"
#include "faro/frame/data_frame.hpp"
#include "frame/logical/operations.hpp"
#include "frame/physical/planner.hpp"
#include "frame/text/strings.hpp"

// Rows and schemas as Spark prints them.

namespace faro {
namespace {

using namespace detail;

std::string shortened(const std::string& text, std::size_t width) {
  constexpr std::string_view kDots = "...";
  if (width == 0 || bytesOfFirst(text, width) == text.size()) return text;
  return width <= kDots.size() ? text.substr(0, bytesOfFirst(text, width))
                               : text.substr(0, bytesOfFirst(text, width - kDots.size())).append(kDots);
}

/// The first line is the header.
std::string gridOf(const std::vector<std::vector<std::string>>& lines, bool alignsRight) {
  std::vector<std::size_t> widths(lines[0].size(), 3);
  for (const auto& line : lines)
    std::ranges::transform(widths, line, widths.begin(),
                           [](std::size_t width, const std::string& cell) { return std::max(width, widthOf(cell)); });
  std::string rule = "+";
  for (const std::size_t width : widths) rule.append(width, '-').append("+");
  std::string text = rule += '\n';
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - widthOf(line[i]), ' ');
      text += "|" + (alignsRight ? padding + line[i] : line[i] + padding);
    }
    text += "|\n" + (&line == lines.data() ? rule : "");
  }
  return text + rule;
}

void printOnRoot(const Frame& frame, const std::string& text) {
  if (frame.runtime->comm().rank() == 0) writeToStandardOutput(text);
}

}  // namespace

std::string DataFrame::showString(std::int64_t rows, Truncate truncate, Site site) const {
  const Step step{"show", site};
  const std::int64_t shown = std::clamp<std::int64_t>(rows, 0, std::numeric_limits<std::int64_t>::max() - 1);
  const std::vector<Row> found = collectRows(planQuery(limitRows(frame(), step, shown + 1)), step);
  const std::size_t width = std::max(0, truncate.width);
  std::vector<std::vector<std::string>> lines(1);
  for (const std::string& name : columns()) lines[0].push_back(printable(name));
  for (const Row& row : std::span(found).first(std::min<std::size_t>(found.size(), shown))) {
    lines.emplace_back();
    for (const Value& value : row) lines.back().push_back(shortened(printable(toString(value)), width));
  }
  return gridOf(lines, width > 0) +
         (std::ssize(found) > shown ? fmt::format("only showing top {} row{}\n", shown, shown == 1 ? "" : "s") : "\n");
}

std::string DataFrame::schemaString(Site site) const {
  std::string text = "root\n";
  for (const Field& field : schema(site))
    text += fmt::format(" |-- {}: {} (nullable = true)\n", printable(field.name), nameOf(field.type));
  return text + "\n";
}

void DataFrame::show(std::int64_t rows, Truncate truncate, Site site) const {
  printOnRoot(frame(), showString(rows, truncate, site));
}

void DataFrame::printSchema(Site site) const { printOnRoot(frame(), schemaString(site)); }

}  // namespace faro
