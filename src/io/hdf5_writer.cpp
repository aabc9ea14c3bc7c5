#include "faro/io/hdf5_writer.hpp"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "core/file.hpp"
#include "faro/exec/gather.hpp"
#include "faro/ops/layout.hpp"
#include "io/hdf5/column_buffers.hpp"
#include "io/hdf5/edited_file.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5/group_attributes.hpp"
#include "io/hdf5/replacing.hpp"
#include "io/hdf5_rows.hpp"
#include "io/save.hpp"

namespace faro::detail {
namespace {

using namespace hdf5;

void checkNames(const std::string& path, const Names& datasets, const Hdf5SaveOptions& options,
                const FramedRows* framed) {
  if (File(path, O_RDONLY).status().st_size == 0) return;
  const Quiet quiet;
  const Handle file = openToRead(path);
  if (datasets.size() > kMaxOpenDatasets) shrinkMetadataCache(file);
  for (const std::string& name : datasets) checkIsLocal(file, name);
  if (framed != nullptr) framed->check(file);
  checkGroupAttributes(file, options);
  for (const std::string& name : datasets) {
    const H5I_type_t kind = kindOf(file, name);
    if (kind != H5I_BADID && kind != H5I_DATASET)
      fail("{:?} in {} is a group, and a dataset never replaces one", name, path);
    if (hasLink(file, name) && !options.overwrite)
      fail("{} already has a dataset {:?}: pass {{.overwrite = true}} to replace it", path, name);
  }
}

void copyDatasets(const std::string& from, const std::string& to, const Names& datasets, const Hdf5SaveOptions& options,
                  const FramedRows* framed) {
  EditedFile target(to);
  const Handle source = openToRead(from);
  if (framed != nullptr) framed->prepare(target);
  replaceDatasets(target, datasets, [&](std::size_t index) {
    const char* name = datasets[index].c_str();
    check(H5Ocopy(source, name, target, name, H5P_DEFAULT, linkCreation()));
    target.checkWrites();
  });
  writeGroupAttributes(target, options);
  target.close();
}

/// Collective. If all vectors in a column have the same length k, records it in the shape, so that the column is
/// written as N x k.
void fixEvenLengths(Node& stored, std::vector<Shape>& shapes) {
  if (std::ranges::count(shapes, Shape::Form::list, &Shape::form) == 0) return;
  std::vector<std::set<std::size_t>> lengths(shapes.size());
  const auto note = [&](std::size_t column, std::size_t length) {
    if (lengths[column].size() < 2) lengths[column].insert(length);
  };
  RunReader runs(wholeOf(stored));
  while (const std::optional<Run> run = runs.next()) {
    for (Reader in(run->bytes); in.remaining() > 0;) {
      for (std::size_t column = 0; column < shapes.size(); ++column) {
        if (shapes[column].form == Shape::Form::list) note(column, Reader(in).length());
        skipValue(shapes[column], in);
      }
    }
  }
  gatherEach(stored.runtime().comm(), std::vector(lengths), [&](const std::vector<std::set<std::size_t>>& theirs) {
    for (std::size_t column = 0; column < shapes.size(); ++column)
      lengths[column].insert(theirs[column].begin(), theirs[column].end());
  });
  for (std::size_t column = 0; column < shapes.size(); ++column) {
    if (lengths[column].size() == 1) shapes[column].length = *lengths[column].begin();
  }
}

std::vector<ColumnWriter> columnsFor(const Names& datasets, const std::vector<Shape>& shapes,
                                     const Hdf5SaveOptions& options, const FramedRows* framed = nullptr) {
  std::vector<ColumnWriter> columns;
  columns.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    const std::size_t index = columns.size();
    columns.emplace_back(datasets[index], shape, options,
                         framed != nullptr ? framed->attributes[index] : StoredAttributes());
  }
  return columns;
}

/// The source must know its sizes, and must be materialized unless its records have a fixed size.
void saveColumns(const NodePtr& source, const Step& step, const std::string& file, const Names& datasets,
                 const Hdf5SaveOptions& options, std::vector<Shape> shapes, const FramedRows* framed) {
  if (options.compression != Compression::none && options.compression != Compression::gzip)
    fail("{}: not every HDF5 library can read zstd or snappy: compress with gzip", step.text());
  const std::string arguments =
      fmt::format("the file {:?} with datasets {} and options {:x}", file, listNames(datasets),
                  hashOf(std::tuple(options.compression, options.shape, options.attributes, options.groupAttributes)));
  const auto stage = [&] {
    const auto check = [&](const std::string& path) { checkNames(path, datasets, options, framed); };
    const auto transfer = [&](const std::string& from, const std::string& to) {
      withContext("writing " + file, [&] { copyDatasets(from, to, datasets, options, framed); });
    };
    return std::make_unique<StagedOutput>(file, StagedOutput::Addition{.check = check, .transfer = transfer});
  };
  save(source, step, arguments, stage, [&](const std::string& path) {
    fixEvenLengths(*source, shapes);
    withContext("writing " + file, [&] {
      writeRows(*source, step, path, columnsFor(datasets, shapes, options, framed), shapes, options, framed);
    });
  });
}

}  // namespace

void saveFramedRows(const NodePtr& node, const Step& step, const std::string& file, const Names& datasets,
                    const Hdf5SaveOptions& options, const FramedRows& rows) {
  saveColumns(stored(step, node), step, file, datasets, options, rows.shapes, &rows);
}

void saveHdf5(const NodePtr& node, const Step& step, const std::string& file, const Names& datasets,
              const Hdf5SaveOptions& options, const Shape& shape) {
  std::vector<Shape> shapes =
      datasets.size() > 1 && shape.form == Shape::Form::members ? shape.parts : std::vector{shape};
  withContext(step.text(), [&] {
    if (datasets.size() != shapes.size())
      fail("{} dataset name(s) were given for records with {} member(s)", datasets.size(),
           shape.form == Shape::Form::members ? shape.parts.size() : 1);
    if (std::set(datasets.begin(), datasets.end()).size() != datasets.size()) fail("a dataset name is given twice");

    if (!options.shape.empty() && node->inherited().inHashOrder) {
      fail(
          "a shape lays the records out in their order, and an aggregation or a join gives them in none: sort them by "
          "their cell first, as with sortByKey");
    }
    if (datasets.size() > 1 && !options.fields.empty()) fail("fields can be given for only one dataset at a time");
    if (shape.form != Shape::Form::list) columnsFor(datasets, shapes, options);
  });
  saveColumns(shape.bytes > 0 ? sized(step, node) : stored(step, node), step, file, datasets, options, shapes, nullptr);
}

}  // namespace faro::detail
