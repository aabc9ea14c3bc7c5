#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "faro/frame/column.hpp"
#include "frame/csv/dialect.hpp"

namespace faro::detail {

/// Writes rows so that they read back as they were, types and nulls included.
class CsvPrinter {
 public:
  /// It prints `columns` of each chunk.
  CsvPrinter(char delimiter, std::vector<std::size_t> columns);

  std::string header(const std::vector<std::string>& names) const;
  void print(const Chunk& chunk, std::size_t first, std::size_t end, Bytes& out) const;

 private:
  bool needsQuotes(std::string_view text) const;
  void printText(std::string_view text, Bytes& out) const;
  void printCell(const Column& column, std::size_t row, Bytes& out) const;

  Dialect dialect_;
  CsvOptions defaults_;
  std::vector<std::size_t> columns_;
  std::array<bool, 256> special_{};
};

}  // namespace faro::detail
