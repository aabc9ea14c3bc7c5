#include "io/hdf5/pandas_store.hpp"

#include <algorithm>
#include <regex>

#include "io/hdf5/attributes.hpp"
#include "io/hdf5/column_reader.hpp"
#include "io/hdf5/table_listing.hpp"

namespace faro::detail::hdf5 {
namespace {

/// A name that is not a string is a pickle, such as "N." for None.
std::string nameIn(hid_t object, const std::string& otherwise) {
  const std::string name = textAttribute(object, "name");
  return name.empty() || name == "N." || name.contains('\n') ? otherwise : name;
}

std::vector<std::string> labelsIn(OpenFile& file, const std::string& dataset) {
  const std::string kind = file.kindOf(dataset) == H5I_DATASET ? textAttribute(file.dataset(dataset), "kind") : "";
  if (kind != "string" && kind != "integer")
    fail("pandas gave its columns names that are neither all strings nor all integers: rename them, and save it again");
  const bool isText = kind == "string";
  ColumnReader reader(
      file, {.dataset = dataset, .fields = {}, .shape = isText ? shapeOf<std::string>() : shapeOf<std::int64_t>()},
      false, 1);
  std::vector<std::string> labels;
  for (std::uint64_t row = 0; row < reader.rows(); ++row) {
    const char* const cell = reader.read(row, 1).value().bytes.data();
    labels.push_back(isText ? std::string(loadRaw<std::string_view>(cell))
                            : std::to_string(loadRaw<std::int64_t>(cell)));
  }
  return labels;
}

/// The column that this dataset holds, except for its name and its element index.
TableColumn columnIn(OpenFile& file, const std::string& path) {
  TableColumn column{.name = "", .type = "string", .dataset = path, .isPandas = true};
  if (file.kindOf(path) != H5I_DATASET) {
    column.problem = "is a MultiIndex: call reset_index() before saving";
    return column;
  }
  const Handle dataset = file.dataset(path);
  const Layout layout = layoutOf(Handle(H5Dget_type(dataset)));
  const std::string kind = textAttribute(dataset, "kind") + textAttribute(dataset, "value_type");
  static const std::regex time(R"((datetime|timedelta)64(?:\[([mun]?)s.*)?)");
  if (std::smatch parts; std::regex_match(kind, parts, time)) {
    const std::string prefix = parts[2].matched ? parts.str(2) : "n";
    column.nanosPerTick =
        std::map<std::string, std::int64_t>{{"n", 1}, {"u", 1000}, {"m", 1'000'000}, {"", 1'000'000'000}}.at(prefix);
    column.type = parts[1] == "timedelta" ? "interval" : (prefix == "n" ? "timestamp_ns" : "timestamp");
    column.hasFills = true;
  } else if (kind == "date" || textAttribute(dataset, "index_class") == "period") {
    column.problem = "holds Python dates or periods: convert it with to_datetime() or to_timestamp() before saving";
  } else if (layout.form == Layout::Form::bits || kind == "bool") {
    column.type = "boolean";
  } else if (layout.form == Layout::Form::number) {
    const bool isReal = layout.number == Shape::Form::floating;
    const bool isUlong = layout.number == Shape::Form::unsignedInteger && layout.bytes == sizeof(std::uint64_t);
    column.type = isReal ? "double" : (isUlong ? "ulong" : "long");
    column.hasFills = column.nanIsNull = isReal;
  } else if (layout.form != Layout::Form::fixedText) {
    column.problem = layout.form == Layout::Form::compound
                         ? "holds complex numbers"
                         : "was pickled by pandas, as all strings and objects are: save it with to_parquet() instead";
  }
  return column;
}

}  // namespace

bool isPandasStore(hid_t file, const std::string& group) {
  return check(H5Aexists_by_name(file, group.c_str(), "pandas_type", H5P_DEFAULT)) > 0;
}

void failPandasTableLayout() {
  fail(
      "this is pandas' \"table\" layout, which keeps the columns' names in pickles: save it with "
      "to_hdf(format=\"fixed\") or to_parquet() instead");
}

std::vector<TableColumn> columnsOfPandas(OpenFile& file, const std::string& group) {
  const Handle object(H5Oopen(file, group.c_str(), H5P_DEFAULT));
  const std::string layout = textAttribute(object, "pandas_type");
  if (layout != "frame" && layout != "series") failPandasTableLayout();
  std::vector<TableColumn> columns = {columnIn(file, inside(group, layout == "frame" ? "axis1" : "index"))};
  if (layout == "series") {
    columns.emplace_back(columnIn(file, inside(group, "values"))).name = nameIn(object, "values");
  } else {
    std::map<std::string, TableColumn> byName;
    for (int block = 0; hasLink(file, inside(group, fmt::format("block{}_values", block))); ++block) {
      const std::vector<std::string> names = labelsIn(file, inside(group, fmt::format("block{}_items", block)));
      TableColumn column = columnIn(file, inside(group, fmt::format("block{}_values", block)));
      // A column with a time zone is a block of its own, which may have no second axis.
      column.width = names.size() > 1 ? names.size() : 0;
      for (; column.element < names.size(); ++column.element) byName[column.name = names[column.element]] = column;
    }
    for (const std::string& name : labelsIn(file, inside(group, "axis0"))) {
      auto found = byName.extract(name);
      if (!found) fail("pandas' column {:?} is listed twice, or has no values", name);
      columns.push_back(std::move(found.mapped()));
    }
  }
  TableColumn& index = columns[0];
  const std::string name =
      file.kindOf(index.dataset) == H5I_DATASET ? nameIn(file.dataset(index.dataset), "index") : "index";
  index.name = std::ranges::contains(columns, name, &TableColumn::name) ? "level_0" : name;
  if (std::ranges::none_of(columns, &std::string::empty, &TableColumn::problem))
    fail("the column {:?} {}", columns.back().name, columns.back().problem);
  return columns;
}

}  // namespace faro::detail::hdf5
