#include "bindings.hpp"
#include "options.hpp"
#include "values.hpp"

namespace faro::python {
namespace {

Schema schemaOf(const DataFrame& frame) {
  Schema schema;
  for (const Field& field : frame.schema(caller())) schema.emplace_back(field.name, nameOf(field.type));
  return schema;
}

nb::list collect(const DataFrame& frame) {
  nb::list rows;
  for (Row& row : frame.collect(caller())) rows.append(tupleOf(std::exchange(row, {})));
  return rows;
}

}  // namespace

void bindFrameActions(nb::class_<DataFrame>& frame) {
  using Self = const DataFrame&;
  using Text = const std::string&;
  using Given = const nb::dict&;
  frame.def("schema", schemaOf)
      .def("collect", collect)
      .def("count", [](Self self) { return self.count(caller()); })
      .def("getNumPartitions", [](Self self) { return self.getNumPartitions(caller()); })
      .def("partitionSizes", [](Self self) { return self.partitionSizes(caller()); })
      .def("showString", [](Self self, std::int64_t rows, int width) { return self.showString(rows, width, caller()); })
      .def("schemaString", [](Self self) { return self.schemaString(caller()); })
      .def("explain", [](Self self) { return strOf(self.explain(caller())); })
      .def("writeCsv",
           [](Self self, Text path, Given given) { self.writeCsv(path, optionsIn<CsvSaveOptions>(given), caller()); })
      .def("printCsv", [](Self self, Given given) { self.printCsv(optionsIn<CsvSaveOptions>(given), caller()); })
      .def("writeParquet", [](Self self, Text path,
                              Given given) { self.writeParquet(path, optionsIn<ParquetSaveOptions>(given), caller()); })
      .def("writeHdf5", [](Self self, Text file, Text group,
                           Given given) { self.writeHdf5(file, group, optionsIn<Hdf5SaveOptions>(given), caller()); })
      .def("writeNetcdf",
           [](Self self, Text file, const Strings& dimensions, Given given) {
             self.writeNetcdf(file, dimensions, optionsIn<NetcdfSaveOptions>(given), caller());
           })
      .def("saveTable",
           [](Self self, Text folder, bool overwrite) { self.saveTable(folder, {.overwrite = overwrite}, caller()); });
}

}  // namespace faro::python
