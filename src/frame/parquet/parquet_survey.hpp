#pragma once

#include <set>

#include "frame/parquet/parquet_file.hpp"
#include "io/file_source.hpp"

namespace faro::detail {

/// What all ranks know of a column in all the files that have it.
struct ParquetColumn {
  std::string key;
  /// Each of its types, as the first file that has it says.
  std::vector<std::pair<ArrowColumn, int>> kinds{};
  std::size_t files = 0;
  bool hasNulls = false;
  std::uint64_t storedBytes = 0;
  std::uint64_t dictionaryBytes = 0;
  std::uint64_t plainBytes = 0;  ///< of the chunks that are not all coded

  void add(const ParquetColumn& later);
};

struct GroupSize {
  int file = 0;
  int index = 0;  ///< in the file
  std::uint64_t rows = 0;
  std::uint64_t storedBytes = 0;
};

struct ParquetSurvey {
  std::vector<InputFile> files;
  std::vector<ParquetColumn> columns;
  std::vector<GroupSize> groups;  ///< in order, and none that is empty
  std::uint64_t rows = 0;
  std::uint64_t uncompressedBytes = 0;
  std::set<std::string> schemas;  ///< the values of kSchemaKey, which is empty where a file has none
};

/// Collective. The ranks share out the footers.
ParquetSurvey surveyParquet(Runtime& runtime, const Paths& paths, FooterCache& footers);

/// Whether a file is called as Parquet files are, or starts as they do.
bool looksLikeParquet(const std::string& path);

}  // namespace faro::detail
