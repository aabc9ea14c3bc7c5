#include <nanobind/stl/map.h>

#include "bindings.hpp"
#include "options.hpp"
#include "rdd.hpp"

namespace faro::python {
namespace {

using Self = const Context&;
using Text = const std::string&;
using Given = const nb::dict&;

/// A further step of the call that has just made `source`.
template <class T, class Convert>
Rdd converted(const Dataset<T>& source, Convert convert) {
  return rddOf<T>(source.node()->step(), source.node(), convert);
}

Rdd textFile(Self context, const Strings& paths, Given given) {
  return converted(context.textFile(paths, optionsIn<TextOptions>(given), caller()), strOf);
}

Rdd wholeTextFiles(Self context, const Strings& paths, PartitionCount partitions) {
  return converted(context.wholeTextFiles(paths, partitions, caller()),
                   [](const auto& file) { return nb::make_tuple(strOf(file.first), strOf(file.second)); });
}

Rdd binaryRecords(Self context, const Strings& paths, std::int64_t length, Given given) {
  return converted(context.binaryRecords(paths, length, optionsIn<BinaryOptions>(given), caller()),
                   [](Text record) { return nb::bytes(record.data(), record.size()); });
}

nb::object attributeOf(const Attribute& attribute) {
  const nb::object values = std::visit([](const auto& all) { return nb::cast(all); }, attribute.values());
  return attribute.isScalar() ? values[0] : values;
}

nb::dict hdf5Info(Self context, const Strings& paths) {
  nb::dict files;
  for (const Hdf5File& file : context.hdf5Info(paths, caller())) {
    nb::dict objects;
    for (const auto& [name, object] : file.objects) {
      nb::dict attributes;
      for (const auto& [key, attribute] : object.attributes) attributes[strOf(key)] = attributeOf(attribute);
      objects[strOf(name)] = nb::make_tuple(object.isDataset, object.type, object.shape, object.chunks, attributes);
    }
    files[strOf(file.path)] = objects;
  }
  return files;
}

}  // namespace

void bindReaders(nb::class_<Context>& context) {
  context.def("textFile", textFile)
      .def("wholeTextFiles", wholeTextFiles, nb::arg(), nb::arg().none())
      .def("binaryRecords", binaryRecords)
      .def("hdf5Info", hdf5Info)
      .def("read",
           [](Self self, Text path, Given given) { return self.read(path, optionsIn<CsvOptions>(given), caller()); })
      .def("readCsv", [](Self self, const Strings& paths,
                         Given given) { return self.readCsv(paths, optionsIn<CsvOptions>(given), caller()); })
      .def("readParquet", [](Self self, const Strings& paths) { return self.readParquet(paths, caller()); })
      .def("readHdf5Table",
           [](Self self, const Strings& paths, Text table, bool skipMissing) {
             return self.readHdf5Table(paths, table, {.skipMissing = skipMissing}, caller());
           })
      .def("readNetcdf",
           [](Self self, const Strings& paths, const Strings& variables, bool rawTimes) {
             return self.readNetcdf(paths, variables, {.rawTimes = rawTimes}, caller());
           })
      .def("loadTable", [](Self self, Text folder) { return self.loadTable(folder, caller()); })
      .def("sql", [](Self self, Text query, const NamedFrames& tables) { return self.sql(query, tables, caller()); });
}

}  // namespace faro::python
