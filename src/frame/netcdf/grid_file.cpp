#include "frame/netcdf/grid_file.hpp"

#include <hdf5_hl.h>

#include "frame/encoded_rows.hpp"
#include "io/hdf5/attributes.hpp"
#include "io/hdf5/column_buffers.hpp"
#include "io/hdf5/column_writer.hpp"
#include "io/hdf5/edited_file.hpp"

namespace faro::detail::netcdf {
namespace {

using hdf5::check;
using hdf5::Handle;

void writeAxis(hid_t file, const GridAxis& axis, int number) {
  const GridColumn& column = axis.column;
  const ColumnPtr cells = column.store(axis.values);
  Bytes encoded;
  for (std::size_t row = 0; row < cells->size(); ++row) encodeCell(*cells, row, column.stored(), encoded);
  const Shape shape = storedShapeOf(column.stored());
  hdf5::ColumnBuffers buffers({shape}, false);
  Reader in(encoded.view());
  buffers.add(in, cells->size());
  const Hdf5SaveOptions options;
  const hdf5::ColumnWriter writer(column.name(), shape, options, column.attributes());
  const hdf5::Tiling tiling({cells->size()}, std::max<std::size_t>(1, cells->size()));
  writer.create(file, {cells->size()}, tiling);
  const Handle dataset(H5Dopen2(file, column.name().c_str(), H5P_DEFAULT));
  if (cells->size() > 0) writer.write(dataset, tiling, 0, buffers.column(0).view());
  check(H5DSset_scale(dataset, column.name().c_str()));
  const std::string id(reinterpret_cast<const char*>(&number), sizeof number);
  hdf5::pasteAttributes(dataset,
                        {{"_Netcdf4Dimid", hdf5::storedNumbers({Shape::Form::signedInteger, sizeof number}, id)}});
}

}  // namespace

void createGridFile(const std::string& path, const std::vector<GridAxis>& axes, const Attributes& attributes) {
  // netCDF's library lists things in the order of their making, and edits only files that keep that.
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  check(H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  check(H5Pset_obj_track_times(creation, false));
  hdf5::EditedFile file(path, creation);
  StoredAttributes global = hdf5::storedForms(attributes);
  global.try_emplace("Conventions", hdf5::storedTexts({"CF-1.9"}));
  for (auto& [name, attribute] : global) attribute = hdf5::forNetcdf(attribute).value();
  hdf5::pasteAttributes(file, global);
  for (int number = 0; const GridAxis& axis : axes) writeAxis(file, axis, number++);
  file.close();
}

void attachAxes(hid_t file, const Names& axes, const Names& variables) {
  for (unsigned axis = 0; axis < axes.size(); ++axis) {
    const Handle scale(H5Dopen2(file, axes[axis].c_str(), H5P_DEFAULT));
    for (const std::string& variable : variables)
      check(H5DSattach_scale(Handle(H5Dopen2(file, variable.c_str(), H5P_DEFAULT)), scale, axis));
  }
}

}  // namespace faro::detail::netcdf
