#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frame/csv/dialect.hpp"
#include "io/file_source.hpp"

namespace faro::detail {

/// Where one file has a column: in a cell of each row, or in its folder's name.
struct CsvPlace {
  std::optional<std::size_t> cell;
  std::optional<std::string> folderValue;
};

struct CsvFile {
  Dialect dialect;
  std::size_t namedCells = 0;
  std::vector<CsvPlace> places;  ///< for each of the table's columns
};

/// What the root learns of a table's files.
struct CsvSurvey {
  Survey layout;
  std::vector<CsvFile> files;
  std::vector<std::string> names;
  std::vector<std::optional<Type>> givenTypes;
};

CsvSurvey surveyCsv(Runtime& runtime, std::vector<InputFile> files, const Paths& paths, const CsvOptions& given);

}  // namespace faro::detail
