#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "faro/frame/value.hpp"
#include "faro/io/compression.hpp"
#include "faro/io/names.hpp"

namespace faro {

/// How to read a date such as 01/02/2024.
enum class DateOrder : std::uint8_t { detect, dayFirst, monthFirst };

/// How a file marks cells that hold delimiters, line ends or quotes.
enum class Quote : std::uint8_t {
  detect,
  doubled,    ///< RFC 4180: "say ""hi"""
  backslash,  ///< "say \"hi\"", as Spark and R write it
  none,       ///< a quote is text like any other
};

/// For Context::readCsv. What is left out is found from the files.
struct CsvOptions {
  /// The character between cells.
  char delimiter = 0;
  /// Whether the first row names the columns.
  std::optional<bool> header{};
  /// The lines above the header, or above the data if there is none.
  std::optional<int> skipRows{};
  /// The rows between the header and the data, such as one of units.
  std::optional<int> skipAfterHeader{};
  /// Without it, every column is a string unless `types` says otherwise.
  bool inferSchema = true;
  /// By column name, in place of the types that would be found.
  std::map<std::string, Type> types{};
  /// Cells that mean null in any column. A number matches in any notation, so -9999 also matches -9999.0.
  Names nullValues{};
  /// The decimal mark: '.' or ','.
  char decimal = 0;
  /// How to read a date such as 01/02/2024.
  DateOrder dateOrder = DateOrder::detect;
  /// A name that iconv knows, for text that is not UTF-8. Each file is then one partition.
  std::string encoding{};
  /// Gives a partition to each block of so many bytes, as in TextOptions.
  std::int64_t blockSize = 0;
  /// How cells are quoted.
  Quote quote = Quote::detect;
  /// The lines to leave out at the end of each file, such as one of totals. Empty lines after them do not count.
  std::optional<int> skipFooter{};
  /// Whether lines that start with # are comments.
  std::optional<bool> comments{};
};

/// For DataFrame::writeCsv and printCsv.
struct CsvSaveOptions {
  /// Replaces earlier output. Without it, that is an error.
  bool overwrite = false;
  /// Writes the columns' names first.
  bool header = true;
  /// Without it, a comma, or a tab for a .tsv file.
  char delimiter = 0;
  /// Writes a folder `column=value` for each value of these columns.
  Names partitionBy{};
  /// For the parts of a folder. A single file is compressed if its name ends in .gz or .zst.
  Compression compression = Compression::none;
  /// Puts an apostrophe before text that a spreadsheet would run as a formula.
  bool forSpreadsheet = false;
};

}  // namespace faro
