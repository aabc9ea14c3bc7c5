#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "faro/io/hdf5_reader.hpp"
#include "faro/io/hdf5_writer.hpp"
#include "io/file_source.hpp"
#include "io/stored_form.hpp"

// Reading and writing datasets side by side, for callers that know their types only at run time.

namespace faro::detail {

struct Hdf5Column {
  std::string dataset;
  Names fields;
  Shape shape;
  bool inTable = false;        ///< if so, missing longs are marked, and a MATLAB vector is always a column
  bool isFaros = false;        ///< the column is in a table that Faro wrote
  bool zerosIfAbsent = false;  ///< for the marks of nulls, which only some files may have
};

using DecodeColumns = std::function<void(Comm&, NextColumns, Sink)>;

namespace hdf5 {
class OpenFile;
class PlainDatasets;
}  // namespace hdf5

/// Returns the columns to read from a file, or none to skip the file. `firstPath` is the path of the first file.
using ColumnsIn = FunctionRef<std::vector<Hdf5Column>(hdf5::OpenFile&, const std::string& firstPath)>;

struct Hdf5Survey : Survey {
  /// Unlike the rest, this differs from rank to rank. It may be null.
  std::shared_ptr<const hdf5::PlainDatasets> plain{};
};

/// Collective. Checks that each file has its columns, and cuts the rows into partitions. The files are divided among
/// the ranks, and the root gets the first.
Hdf5Survey surveyHdf5(Runtime& runtime, const Paths& paths, const std::string& arguments, ColumnsIn columnsIn,
                      const Hdf5Options& options);
std::shared_ptr<FileSource> hdf5Source(Hdf5Survey survey, std::vector<Hdf5Column> columns, bool raw,
                                       DecodeColumns decode);

/// For records that are strings, each of which holds the encoding of one value of every shape.
struct FramedRows {
  std::vector<Shape> shapes;
  std::vector<StoredAttributes> attributes;  ///< for each shape. The options' attributes take precedence
  /// These run on the root, with an HDF5 file: before any work if the file exists, and before and after the datasets
  /// are made.
  std::function<void(std::int64_t file)> check;
  std::function<void(std::int64_t file)> prepare;
  std::function<void(std::int64_t file)> finish{};
};

/// An action.
void saveFramedRows(const NodePtr& node, const Step& step, const std::string& file, const Names& datasets,
                    const Hdf5SaveOptions& options, const FramedRows& rows);

}  // namespace faro::detail
