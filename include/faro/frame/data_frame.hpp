#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "faro/context.hpp"
#include "faro/frame/csv_options.hpp"
#include "faro/frame/functions.hpp"
#include "faro/frame/parquet_options.hpp"
#include "faro/frame/records.hpp"

namespace faro {
namespace detail {
struct Frame;
}

/// What a join matches on: names that both frames have, or a condition. In an equality, the left operand is looked up
/// in the left frame and the right one in the right frame. Other parts of a condition use the names of the result.
struct JoinOn {
  JoinOn(const char* name) : names(name) {}
  JoinOn(const std::string& name) : names(name) {}
  JoinOn(std::initializer_list<std::string> list) : names(list) {}
  JoinOn(const std::vector<std::string>& list) : names(list) {}
  JoinOn(const Expr& test) : condition(test) {}

  Names names;
  std::optional<Expr> condition;
};

/// How many characters of a cell `show` prints: a number, or false for all.
struct Truncate {
  Truncate(bool truncates) : width(truncates ? 20 : 0) {}
  Truncate(int characters) : width(characters) {}

  int width;
};

class GroupedFrame;

/// A table with named, typed and nullable columns. Like a Dataset, it is a cheap handle to a lazy plan.
///
/// A wrong name is an error at once. Types come from the files when an action needs them, so every method under
/// "Actions" is collective, even if it reads no rows.
class DataFrame {
 public:
  DataFrame() = default;
  explicit DataFrame(detail::Frame frame);

  const std::vector<std::string>& columns() const;

  // Local steps.

  /// "*" stands for every column.
  DataFrame select(const Columns& columns, Site site = {}) const;
  template <class... More>
  DataFrame select(const FirstColumn& first, const ColumnExpr& second, const More&... more) const {
    return select({first.column, second, more...}, first.site);
  }
  /// Adds a column, or replaces the one of that name.
  DataFrame withColumn(const std::string& name, const Expr& value, Site site = {}) const;
  DataFrame withColumnRenamed(const std::string& from, const std::string& to, Site site = {}) const;
  DataFrame drop(const Names& columns, Site site = {}) const;
  /// Keeps the rows where the condition is true, and not those where it is null. A string is parsed as SQL.
  DataFrame filter(const Expr& condition, Site site = {}) const;
  DataFrame where(const Expr& condition, Site site = {}) const { return filter(condition, site); }
  /// Drops the rows that have a null in any of these columns, or in any at all.
  DataFrame dropna(const Names& columns = {}, Site site = {}) const;
  /// Fills the nulls of each column whose type suits the constant.
  DataFrame fillna(const Expr& value, Site site = {}) const;
  /// Keeps every column, once an action has computed them.
  DataFrame cache(Site site = {}) const;
  /// Cancels cache(). Rows that are already kept become the first to leave memory.
  DataFrame unpersist() const;
  /// Keeps each row with probability `fraction`, the same ones for the same seed.
  DataFrame sample(double fraction, std::uint64_t seed, Site site = {}) const;

  // Steps that move rows. They shuffle unless the rows are in place already, or their comments say otherwise.

  GroupedFrame groupBy(const Columns& keys, Site site = {}) const;
  template <class... More>
  GroupedFrame groupBy(const FirstColumn& first, const ColumnExpr& second, const More&... more) const;
  /// One row of aggregates over the whole frame.
  DataFrame agg(const std::vector<Expr>& aggregates, Site site = {}) const;
  /// The count, mean, stddev, min and max of these columns, or of all numbers and strings, as text. Collective.
  DataFrame describe(const Names& columns = {}, Site site = {}) const;
  DataFrame distinct(Site site = {}) const;
  /// The first row for each distinct value of these columns, or of all.
  DataFrame dropDuplicates(const Names& columns = {}, Site site = {}) const;
  /// `how` is inner, left, right, full, semi or anti. Null keys match nothing. A name of the right frame's that is
  /// taken gains "_right". A small side is broadcast. The order of the rows is the optimiser's choice.
  DataFrame join(const DataFrame& other, const JoinOn& on, const std::string& how = "inner", Site site = {}) const;
  /// Every rank gets the whole of `other`.
  DataFrame crossJoin(const DataFrame& other, Site site = {}) const;
  /// A stable sort.
  DataFrame orderBy(const Columns& keys, Site site = {}) const;
  template <class... More>
  DataFrame orderBy(const FirstColumn& first, const ColumnExpr& second, const More&... more) const {
    return orderBy({first.column, second, more...}, first.site);
  }
  /// The first rows, in one partition.
  DataFrame limit(std::int64_t rows, Site site = {}) const;
  /// Matches columns by name. It does not shuffle.
  DataFrame unionWith(const DataFrame& other, Site site = {}) const;
  /// One of each row that is in both frames, or that is not in the other. Here nulls are equal.
  DataFrame intersect(const DataFrame& other, Site site = {}) const;
  DataFrame subtract(const DataFrame& other, Site site = {}) const;

  /// Deals the rows out in turn or, given keys, by their hash.
  DataFrame repartition(std::int64_t partitions, const Columns& keys = {}, Site site = {}) const;
  /// Gives each partition a range of the keys, in order.
  DataFrame repartitionByRange(std::int64_t partitions, const Columns& keys, Site site = {}) const;
  /// Merges neighbouring partitions, with no shuffle.
  DataFrame coalesce(std::int64_t partitions, Site site = {}) const;

  // Actions.

  std::vector<Field> schema(Site site = {}) const;
  std::int64_t count(Site site = {}) const;
  std::vector<Row> collect(Site site = {}) const;
  int getNumPartitions(Site site = {}) const;
  std::vector<std::int64_t> partitionSizes(Site site = {}) const;

  /// As Dataset::checkpoint. This handle, too, then stands for the stored rows.
  DataFrame checkpoint(const std::string& name, const std::string& key = {}, Site site = {}) const;

  /// These print once for the job, as Spark does.
  void show(std::int64_t rows = 20, Truncate truncate = true, Site site = {}) const;
  void printSchema(Site site = {}) const;
  std::string showString(std::int64_t rows = 20, Truncate truncate = true, Site site = {}) const;
  std::string schemaString(Site site = {}) const;
  /// The stages that an action would run, without running them. A CSV file is still read for its types.
  [[nodiscard]] std::string explain(Site site = {}) const;
  /// Prints a picture of the partitions' sizes once for the job, and gives the same text.
  std::string describePartitions(Site site = {}) const;

  /// A path that ends in .csv or .tsv, and perhaps .gz or .zst, is one file, unless there is a partitionBy. Any other
  /// is a folder of parts.
  void writeCsv(const std::string& path, const CsvSaveOptions& options = {}, Site site = {}) const;
  /// To the root's standard output.
  void printCsv(const CsvSaveOptions& options = {}, Site site = {}) const;
  /// A path that ends in .parquet is one file, unless there is a partitionBy. Any other is a folder of parts.
  void writeParquet(const std::string& path, const ParquetSaveOptions& options = {}, Site site = {}) const;
  /// A dataset for each column. The file's other contents are kept.
  void writeHdf5(const std::string& file, const std::string& group = "/", const Hdf5SaveOptions& options = {},
                 Site site = {}) const;
  /// A grid with these columns as its dimensions, and each other column as a variable. It shuffles.
  void writeNetcdf(const std::string& file, const Names& dimensions, const NetcdfSaveOptions& options = {},
                   Site site = {}) const;

  /// A folder with an HDF5 file for each partition. Context::loadTable gives the same partitions to any later program,
  /// which then joins or groups them by their keys with no shuffle.
  void saveTable(const std::string& folder, const TableSaveOptions& options = {}, Site site = {}) const;
  /// Computes the frame, and gives each rank a stream of its own partitions. Reading that is not collective.
  void toArrow(ArrowArrayStream* stream, Site site = {}) const;
  /// These columns, or all, as a Dataset with the same partitions: of one type, a pair, a tuple or a struct's members.
  /// A null is an error unless its type is a std::optional.
  template <class... Cells>
  auto rdd(const Columns& columns = {}, Site site = {}) const {
    using T = detail::RowOf<Cells...>;
    FARO_EXPECT(detail::isRowLike<T>(), "rdd<A, B, ...>: " FARO_CELL_RULE) {
      return Dataset<T>(
          detail::recordsFromChunks<T>({"rdd", site}, chunksAs(detail::cellTypesOf<T>(), columns, {"rdd", site})));
    }
  }

  /// For Faro's own use. The plan and its columns.
  const detail::Frame& frame() const;
  /// For Faro's own use. Collective. Makes the frame a plain table of its rows, for a checkpoint to store or replace.
  detail::DatasetHandle handle() const;
  /// For Faro's own use. The names and types of such a table, and a frame that waits for its rows.
  std::string columnsAsBytes() const;
  void setColumnsFromBytes(const std::shared_ptr<detail::Runtime>& runtime, const std::string& bytes);

 private:
  detail::NodePtr chunksAs(const std::vector<detail::CellType>& types, const Columns& columns,
                           const detail::Step& step) const;

  mutable std::shared_ptr<const detail::Frame> frame_;
};

/// What groupBy gives.
class GroupedFrame {
 public:
  GroupedFrame(DataFrame frame, Columns keys) : frame_(std::move(frame)), keys_(std::move(keys)) {}

  /// The keys, and then a column for each aggregate or formula over aggregates.
  DataFrame agg(const std::vector<Expr>& aggregates, Site site = {}) const;
  DataFrame count(Site site = {}) const { return agg({faro::count()}, site); }

 private:
  DataFrame frame_;
  Columns keys_;
};

template <class... More>
GroupedFrame DataFrame::groupBy(const FirstColumn& first, const ColumnExpr& second, const More&... more) const {
  return groupBy({first.column, second, more...}, first.site);
}

namespace detail {
DataFrame frameOfRecords(const Step& step, const NodePtr& records, const Names& names,
                         const std::vector<CellType>& types, void (*append)(Batch, Column*));
}

template <class T>
DataFrame Dataset<T>::toDataFrame(const Names& names, Site site) const {
  FARO_EXPECT(detail::isRowLike<T>(),
              "toDataFrame: a record must be one cell, or a pair, tuple or struct of cells, and " FARO_CELL_RULE) {
    return detail::frameOfRecords({"toDataFrame", site}, node(), names, detail::cellTypesOf<T>(),
                                  detail::appendRecords<T>);
  }
}

}  // namespace faro
