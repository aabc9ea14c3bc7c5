#include "io/hdf5/table.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "io/hdf5/attributes.hpp"
#include "io/hdf5/layout.hpp"

namespace faro::detail::hdf5 {
namespace {

constexpr std::array kListings = {"faro_columns", "faro_types", "faro_datasets", "faro_nulls"};
constexpr std::size_t kMostElements = 1000;

std::string inside(const std::string& group, const std::string& name) { return name.empty() ? "" : group + "/" + name; }

std::vector<TableColumn> listedIn(hid_t file, const std::string& group) {
  if (check(H5Aexists_by_name(file, group.c_str(), kListings[0], H5P_DEFAULT)) == 0) return {};
  const Attributes attributes = readAttributes(Handle(H5Oopen(file, group.c_str(), H5P_DEFAULT)));
  std::array<std::vector<std::string>, kListings.size()> lists;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const auto found = attributes.find(kListings[i]);
    const auto* list =
        found == attributes.end() ? nullptr : std::get_if<std::vector<std::string>>(&found->second.values());
    if (list == nullptr || (i > 0 && list->size() != lists[0].size()))
      fail("the attribute {} is missing or damaged", kListings[i]);
    lists[i] = *list;
  }
  std::vector<TableColumn> columns;
  columns.reserve(lists[0].size());
  for (std::size_t i = 0; i < lists[0].size(); ++i) {
    columns.push_back({.name = lists[0][i],
                       .type = lists[1][i],
                       .dataset = inside(group, lists[2][i]),
                       .nulls = inside(group, lists[3][i])});
  }
  return columns;
}

/// An array becomes a column for each element.
void addColumns(TableColumn column, const Layout& layout, bool isPacked, std::vector<TableColumn>& columns) {
  const Layout* element = &layout;
  for (; element->form == Layout::Form::array; element = element->parts.data()) {
    column.width = std::reduce(element->dimensions.begin(), element->dimensions.end(),
                               std::max<hsize_t>(1, column.width), std::multiplies());
  }
  const bool isText = element->form == Layout::Form::text || element->form == Layout::Form::fixedText ||
                      (!element->enumNames.empty() && !element->isBoolean());
  if (element->form == Layout::Form::fixedText && element->bytes == 1 && layout.dimensions.size() == 1)
    column.width = 0;  // netCDF's strings
  if ((!isText && element->form != Layout::Form::number && element->form != Layout::Form::bits) ||
      column.width > kMostElements || layout.bytes == 0) {
    fail("the rows of {:?} are {}, which cannot be a table's columns", column.name, layout.text());
  }
  column.type = element->number == Shape::Form::floating || isPacked ? "double" : "long";
  if (isText || element->isBoolean()) column.type = isText ? "string" : "boolean";
  for (const std::string name = column.name; column.element < std::max<std::size_t>(1, column.width);
       ++column.element) {
    if (column.width > 1) column.name = fmt::format("{}_{}", name, column.element);
    columns.push_back(column);
  }
}

void addDataset(OpenFile& file, const std::string& path, const std::string& name, bool alone,
                std::vector<TableColumn>& columns) {
  const Handle dataset = file.dataset(path);
  const Dimensions dimensions = dimensionsOf(Handle(H5Dget_space(dataset)));
  if (dimensions.empty() && !alone) return;
  const Dimensions across(dimensions.begin() + (dimensions.empty() ? 0 : 1), dimensions.end());
  const Layout layout = layoutOf(Handle(H5Dget_type(dataset)));
  if (layout.form != Layout::Form::compound) {
    const std::optional<Packing> packing = packingOf(dataset);
    addColumns({.name = name, .type = "", .dataset = path, .hasFills = packing && !packing->fills.empty()},
               arrayOf(layout, across), packing.has_value(), columns);
  }
  for (std::size_t i = 0; layout.form == Layout::Form::compound && i < layout.parts.size(); ++i) {
    const Layout& member = layout.parts[i];
    addColumns({.name = alone ? member.name : name + "_" + member.name,
                .type = "",
                .dataset = path,
                .field = member.name,
                .rowIsCompound = across.empty()},
               arrayOf(member, across), false, columns);
  }
}

/// The groups that have datasets directly inside them.
std::vector<std::string> tablesIn(hid_t file) {
  std::set<std::string> groups;
  for (const std::string& object : objectsIn(file)) {
    const std::string parent = object.substr(0, std::max<std::size_t>(1, object.rfind('/')));
    if (kindOf(file, object) == H5I_DATASET && !parent.ends_with("/_nulls")) groups.insert(parent);
  }
  return {groups.begin(), groups.end()};
}

void checkLengths(OpenFile& file, const std::string& group, const std::vector<TableColumn>& columns) {
  const auto rowsOf = [&](const TableColumn& column) {
    const Dimensions dimensions = dimensionsOf(Handle(H5Dget_space(file.dataset(column.dataset))));
    return dimensions.empty() ? 1 : dimensions[0];
  };
  const hsize_t rows = rowsOf(columns[0]);
  for (const TableColumn& column : columns) {
    if (rowsOf(column) == rows) continue;
    fail("its datasets differ in length: {:?} has {} rows, and {:?} has {}; name those to read, as in {}{}{{a,b}}",
         columns[0].name, rows, column.name, rowsOf(column), group, group.ends_with('/') ? "" : "/");
  }
}

std::vector<TableColumn> columnsOf(OpenFile& file, const std::string& name) {
  const H5I_type_t kind = file.kindOf(name);
  if (const std::size_t brace = name.find('{');
      kind == H5I_BADID && brace != std::string::npos && name.ends_with('}')) {
    std::vector<TableColumn> columns;
    std::istringstream members(name.substr(brace + 1, name.size() - brace - 2));
    for (std::string member; std::getline(members >> std::ws, member, ',');)
      std::ranges::move(columnsOf(file, name.substr(0, brace) + member), std::back_inserter(columns));
    if (!columns.empty()) return columns;
  }
  if (kind != H5I_DATASET && kind != H5I_GROUP) failNoDataset(file, file.path(), name);
  const std::size_t slash = name.rfind('/');
  const std::string parent = slash == std::string::npos || slash == 0 ? "/" : name.substr(0, slash);
  std::vector<TableColumn> columns = listedIn(file, kind == H5I_GROUP ? name : parent);
  if (kind == H5I_DATASET) {
    // One column of a table keeps its type and its nulls.
    std::erase_if(columns,
                  [&](const TableColumn& column) { return column.dataset != inside(parent, name.substr(slash + 1)); });
    if (columns.empty()) addDataset(file, name, name.substr(slash + 1), true, columns);
  }
  if (!columns.empty()) return columns;
  std::vector<std::string> members = linksIn(file, name);
  std::erase_if(members, [&](const std::string& member) { return file.kindOf(inside(name, member)) != H5I_DATASET; });
  for (const std::string& member : members)
    addDataset(file, inside(name, member), member, members.size() == 1, columns);
  if (columns.empty())
    fail("the group has no columns of its own; name one of the file's tables: {}", listNames(tablesIn(file)));
  checkLengths(file, name, columns);
  return columns;
}

}  // namespace

Table describeTable(OpenFile& file, const std::string& name) {
  Table table;
  withContext(fmt::format("the table {:?} in {}", name, file.path()), [&] {
    table.columns = columnsOf(file, name);
    for (const TableColumn& column : table.columns) {
      const Handle dataset = file.dataset(column.dataset);
      table.isContiguous &= isPlain(dataset) || H5Pget_layout(Handle(H5Dget_create_plist(dataset))) == H5D_CONTIGUOUS;
    }
  });
  return table;
}

void checkNoTable(hid_t file, const std::string& group) {
  if (kindOf(file, group) == H5I_GROUP && !listedIn(file, group).empty())
    fail("the file already has a table {:?}: pass {{.overwrite = true}} to replace it", group);
}

void startTable(hid_t file, const std::string& group, const std::vector<TableColumn>& columns) {
  if (kindOf(file, group) == H5I_BADID) {
    const Handle links(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(links, 1));
    Handle(H5Gcreate2(file, group.c_str(), links, H5P_DEFAULT, H5P_DEFAULT)).close();
  }
  if (kindOf(file, group) != H5I_GROUP) fail("{:?} is a dataset, and a table is written as a group", group);
  for (const TableColumn& old : listedIn(file, group)) {
    for (const std::string& dataset : {old.dataset, old.nulls}) {
      if (!dataset.empty() && kindOf(file, dataset) == H5I_DATASET)
        check(H5Ldelete(file, dataset.c_str(), H5P_DEFAULT));
    }
  }
  const Handle object(H5Oopen(file, group.c_str(), H5P_DEFAULT));
  Attributes listings;
  for (std::size_t i = 0;
       const auto member : {&TableColumn::name, &TableColumn::type, &TableColumn::dataset, &TableColumn::nulls}) {
    std::vector<std::string> list;
    list.reserve(columns.size());
    for (const TableColumn& column : columns) list.push_back(column.*member);
    if (check(H5Aexists(object, kListings.at(i))) > 0) check(H5Adelete(object, kListings.at(i)));
    listings.emplace(kListings.at(i++), list);
  }
  writeAttributes(object, listings);
}

}  // namespace faro::detail::hdf5
