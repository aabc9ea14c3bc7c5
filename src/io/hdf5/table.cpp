#include "io/hdf5/table.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "faro/core/error.hpp"
#include "io/hdf5/conventions.hpp"
#include "io/hdf5/pandas_store.hpp"
#include "io/hdf5/stored_forms.hpp"
#include "io/hdf5/table_listing.hpp"
#include "io/name_lists.hpp"

namespace faro::detail::hdf5 {
namespace {

constexpr std::size_t kMaxElements = 1000;

/// An array becomes a column for each element.
void addColumns(TableColumn column, const Layout& layout, bool isReal, std::vector<TableColumn>& columns) {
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
      column.width > kMaxElements || layout.bytes == 0) {
    fail("the rows of {:?} are {}, which cannot be a table's columns", column.name, layout.text());
  }
  column.type = element->number == Shape::Form::floating || isReal ? "double" : "long";
  if (column.type == "long" && element->number == Shape::Form::unsignedInteger &&
      element->bytes == sizeof(std::uint64_t))
    column.type = "ulong";
  if (isText || element->isBoolean()) column.type = isText ? "string" : "boolean";
  for (const std::string name = column.name; column.element < std::max<std::size_t>(1, column.width);
       ++column.element) {
    if (column.width > 1) column.name = fmt::format("{}_{}", name, column.element);
    columns.push_back(column);
  }
}

/// A dataset as a table sees it.
struct Member {
  Member(OpenFile& file, std::string fullName)
      : path(std::move(fullName)),
        name(path.substr(path.rfind('/') + 1)),
        conventions(Conventions::of(file.dataset(path))),
        dimensions(conventions.rowsOf(dimensionsOf(Handle(H5Dget_space(file.dataset(path)))))) {}

  hsize_t rows() const { return dimensions.empty() ? 1 : dimensions[0]; }

  std::string path;
  std::string name;
  Conventions conventions;
  Dimensions dimensions;
};

void addDataset(OpenFile& file, const Member& source, bool alone, std::vector<TableColumn>& columns) {
  const auto& [path, name, conventions, dimensions] = source;
  const Handle dataset = file.dataset(path);
  const Dimensions across(dimensions.begin() + (dimensions.empty() ? 0 : 1), dimensions.end());
  Layout layout = layoutOf(Handle(H5Dget_type(dataset)));
  layout.number = conventions.integers.value_or(layout.number);
  if (layout.form != Layout::Form::compound) {
    addColumns({.name = name,
                .type = "",
                .dataset = path,
                .hasFills = conventions.packing && conventions.packing->hasMissing(),
                .nanIsNull = conventions.namesFills},
               arrayOf(layout, across), conventions.isReal, columns);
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

std::string hintToNameSome(const std::string& group) {
  return fmt::format("name those to read, as in {}{}{{a,b}}", group, group.ends_with('/') ? "" : "/");
}

/// The datasets directly in a group that hold values, and that the listing does not know.
std::vector<Member> unlistedIn(OpenFile& file, const std::string& group, const TableListing& listing) {
  std::set<std::string> listed;
  for (const TableColumn& column : listing.columns) listed.insert(column.dataset);
  std::vector<Member> members;
  for (const std::string& name : linksIn(file, group)) {
    const std::string path = inside(group, name);
    if (listed.contains(path) || listing.others.contains(name)) continue;
    const H5I_type_t kind = file.kindOf(path);
    if (kind == H5I_BADID)
      fail("{:?} is a broken link, or is damaged; to go without it, {}", name, hintToNameSome(group));
    if (kind == H5I_DATASET && members.emplace_back(file, path).conventions.isBareDimension) members.pop_back();
  }
  return members;
}

std::vector<TableColumn> columnsOfGroup(OpenFile& file, const std::string& group) {
  const TableListing listing = listingOf(file, group);
  std::vector<TableColumn> columns = listing.columns;
  std::vector<Member> members = unlistedIn(file, group, listing);
  const bool alone = members.size() == 1 && columns.empty();
  if (!alone) std::erase_if(members, [](const Member& member) { return member.dimensions.empty(); });
  if (!columns.empty() && !members.empty()) {
    // Another program has added these. Those that have a value for each row are columns.
    const hsize_t rows = Member(file, columns[0].dataset).rows();
    std::erase_if(members, [rows](const Member& member) { return member.rows() != rows; });
  }
  for (const Member& member : members) {
    try {
      addDataset(file, member, alone, columns);
    } catch (const Error& error) {
      if (alone) throw;
      fail("{}; to go without it, {}", error.what(), hintToNameSome(group));
    }
    if (member.rows() == members[0].rows()) continue;
    fail("its datasets differ in length: {:?} has {} rows, and {:?} has {}; {}", members[0].name, members[0].rows(),
         member.name, member.rows(), hintToNameSome(group));
  }
  if (columns.empty())
    fail("the group has no columns of its own; name one of the file's tables: {}", listNames(tablesIn(file)));
  return columns;
}

std::vector<TableColumn> columnsOf(OpenFile& file, const std::string& name) {
  const H5I_type_t kind = file.kindOf(name);
  if (const std::vector<std::string> members = namesInBraces(name); kind == H5I_BADID && !members.empty()) {
    std::vector<TableColumn> columns;
    for (const std::string& member : members) columns.append_range(columnsOf(file, member));
    return columns;
  }
  if (kind != H5I_DATASET && kind != H5I_GROUP) failNoDataset(file, file.path(), name);
  if (kind == H5I_GROUP) return isPandasStore(file, name) ? columnsOfPandas(file, name) : columnsOfGroup(file, name);
  // One column of a table keeps its type and its nulls.
  const std::size_t slash = name.rfind('/');
  const std::string parent = slash == std::string::npos || slash == 0 ? "/" : name.substr(0, slash);
  std::vector<TableColumn> columns = listingOf(file, parent).columns;
  std::erase_if(columns,
                [&](const TableColumn& column) { return column.dataset != inside(parent, name.substr(slash + 1)); });
  if (columns.empty()) addDataset(file, Member(file, name), true, columns);
  const auto isUnnamed = [](const TableColumn& column) { return column.field.starts_with("values_block_"); };
  if (std::ranges::any_of(columns, isUnnamed) && isPandasStore(file, parent)) failPandasTableLayout();
  return columns;
}

}  // namespace

Table describeTable(OpenFile& file, const std::string& name) {
  Table table;
  withContext(fmt::format("the table {:?} in {}", name, file.path()), [&] {
    table.columns = columnsOf(file, name);
    for (auto first = table.columns.begin(), end = first; first != table.columns.end(); first = end) {
      end = std::find_if(first, table.columns.end(),
                         [&](const TableColumn& next) { return next.dataset != first->dataset; });
      if (!first->problem.empty()) continue;
      const Handle dataset = file.dataset(first->dataset);
      findStoredForms(dataset, {first, end});
      table.isContiguous &= isPlain(dataset) || H5Pget_layout(Handle(H5Dget_create_plist(dataset))) == H5D_CONTIGUOUS;
    }
  });
  return table;
}

bool lacksTable(OpenFile& file, const std::string& name) {
  const std::string object =
      file.kindOf(name) == H5I_BADID && name.ends_with('}') ? name.substr(0, name.find('{')) : name;
  const H5I_type_t kind = file.kindOf(object.empty() ? "/" : object);
  return kind == H5I_GROUP ? linksIn(file, object.empty() ? "/" : object).empty()
                           : kind == H5I_BADID && !hasLink(file, object);
}

bool widenColumns(std::vector<TableColumn>& table, const std::vector<TableColumn>& other) {
  const auto layout = [](const TableColumn& c) {
    return std::tuple_cat(
        std::tie(c.name, c.dataset, c.field, c.rowIsCompound, c.width, c.element, c.nanosPerTick, c.problem),
        std::tuple(c.type == "ulong" ? "long" : std::string_view(c.type)));
  };
  if (!std::ranges::equal(table, other, {}, layout, layout)) return false;
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table[i].epoch.empty()) table[i].epoch = other[i].epoch;
    if (!other[i].epoch.empty() && other[i].epoch != table[i].epoch) {
      fail(
          "the column {:?} is in {:?} in one file, and in {:?} in another: readNetcdf, or a name that ends in .nc, "
          "decodes each file's times",
          table[i].name, table[i].epoch, other[i].epoch);
    }
    if (table[i].nulls.empty()) table[i].nulls = other[i].nulls;
    if (table[i].type != other[i].type) table[i].type = "long";
    table[i].stored = table[i].stored.commonWith(other[i].stored);
    table[i].hasFills |= other[i].hasFills;
    table[i].nanIsNull |= other[i].nanIsNull;
    table[i].isFaros &= other[i].isFaros;
  }
  return true;
}

}  // namespace faro::detail::hdf5
