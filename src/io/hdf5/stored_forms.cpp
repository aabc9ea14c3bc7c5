#include "io/hdf5/stored_forms.hpp"

#include <bit>

#include "io/hdf5/attributes.hpp"
#include "io/hdf5/conventions.hpp"

namespace faro::detail::hdf5 {
namespace {

bool holdsColumn(const Layout& number, const TableColumn& column) {
  if (number.form != Layout::Form::number || !number.enumNames.empty()) return false;
  if (number.number == Shape::Form::floating) return column.type == "double" && number.bytes == sizeof(float);
  return column.type == "long" && std::has_single_bit(number.bytes) && number.bytes < sizeof(std::int64_t);
}

}  // namespace

void findStoredForms(hid_t dataset, std::span<TableColumn> columns) {
  const Layout whole = layoutOf(Handle(H5Dget_type(dataset)));
  const Conventions conventions = Conventions::of(dataset, columns[0].isFaros);
  const bool isConverted = conventions.integers || (conventions.packing && conventions.packing->scales());
  const Dimensions dimensions = conventions.rowsOf(dimensionsOf(Handle(H5Dget_space(dataset))));
  std::vector<std::string> names = attributeNames(dataset);
  std::erase_if(names, isAboutStorage);
  const bool isCompound = whole.form == Layout::Form::compound;
  const StoredAttributes attributes = isCompound ? StoredAttributes() : copyAttributes(dataset, names);
  const Layout* member = isCompound ? whole.parts.data() : &whole;
  for (TableColumn& column : columns) {
    if (isCompound && column.field.empty()) continue;
    column.epoch = conventions.epoch;
    // Columns come in the order of the members, unless the same dataset was named twice.
    while (isCompound && member->name != column.field)
      member = member == &whole.parts.back() ? whole.parts.data() : member + 1;
    StoredForm& form = column.stored = {.element = column.element, .attributes = attributes};
    form.axes.assign(dimensions.begin() + (dimensions.empty() ? 0 : 1), dimensions.end());
    const Layout* number = member;
    for (; number->form == Layout::Form::array; number = number->parts.data())
      form.axes.insert(form.axes.end(), number->dimensions.begin(), number->dimensions.end());
    if (column.isPandas) form.attributes.clear();
    if (column.width > 1 && !column.isPandas) {
      form.array = column.name.substr(0, column.name.rfind('_'));
    } else {
      form.axes.clear();
    }
    if (isConverted || !holdsColumn(*number, column)) continue;
    form.number = number->number;
    form.bytes = number->bytes;
  }
}

}  // namespace faro::detail::hdf5
