#pragma once

#include "frame/parquet/parquet_columns.hpp"

namespace faro::detail {

/// What the scans of one table share on a rank.
struct ParquetSource {
  /// Collective.
  ParquetSource(std::shared_ptr<Runtime> given, const Step& call, const Paths& paths);
  ParquetSource(const ParquetSource&) = delete;

  std::shared_ptr<const ParquetFile> open(int file) { return footers.open(survey.files[file]); }

  std::shared_ptr<Runtime> runtime;
  Step step;
  FooterCache footers;
  ParquetSurvey survey;
  std::optional<ParquetColumns> columns;
};

}  // namespace faro::detail
