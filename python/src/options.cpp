#include "options.hpp"

#include <fmt/ranges.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "faro/frame/data_frame.hpp"

namespace faro::python {
namespace {

template <class Enum>
Enum choiceOf(nb::handle given, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, nb::cast<std::string>(given));
  if (found == names.end()) detail::fail("it must be one of {}", fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

void assign(auto& member, nb::handle given) { member = nb::cast<std::remove_cvref_t<decltype(member)>>(given); }
void assign(Type& member, nb::handle given) { member = typeNamed(nb::cast<std::string>(given)); }
void assign(Compression& member, nb::handle given) {
  member = choiceOf<Compression>(given, {"none", "gzip", "zstd", "snappy"});
}
void assign(DateOrder& member, nb::handle given) {
  member = choiceOf<DateOrder>(given, {"detect", "dayFirst", "monthFirst"});
}
void assign(Quote& member, nb::handle given) {
  member = choiceOf<Quote>(given, {"detect", "doubled", "backslash", "none"});
}
void assign(Names& member, nb::handle given) {
  member = nb::isinstance<nb::str>(given) ? Names(bytesIn(given)) : Names(nb::cast<std::vector<std::string>>(given));
}

void assign(Attribute& member, nb::handle given) {
  const nb::object plain = nb::hasattr(given, "tolist") ? given.attr("tolist")() : nb::borrow(given);
  const bool isScalar = !nb::isinstance<nb::list>(plain) && !nb::isinstance<nb::tuple>(plain);
  const nb::object items = isScalar ? nb::make_tuple(plain) : plain;
  const auto tryAs = [&]<class T>(std::vector<T> values, bool converts) {
    const bool fits = nb::try_cast(items, values, converts);
    if (fits) member = Attribute(std::move(values), isScalar);
    return fits;
  };
  if (!tryAs(std::vector<std::int64_t>(), false) && !tryAs(std::vector<std::string>(), false) &&
      !tryAs(std::vector<double>(), true))
    detail::fail("an attribute is a number or a string, or a list of them");
}

template <class T>
void assign(std::optional<T>& member, nb::handle given) {
  assign(member.emplace(), given);
}

template <class T>
void assign(std::map<std::string, T>& member, nb::handle given) {
  for (const auto [name, value] : nb::cast<nb::dict>(given)) assign(member[nb::cast<std::string>(name)], value);
}

class OptionReader {
 public:
  explicit OptionReader(const nb::dict& given) : given_(given) {}

  OptionReader& operator()(const char* name, auto& member) {
    known_.emplace_back(name);
    const nb::object value = given_.get(name, nb::none());
    try {
      if (!value.is_none()) detail::withContext(fmt::format("the option {}", name), [&] { assign(member, value); });
    } catch (const nb::cast_error&) {
      throw nb::type_error(fmt::format("the option {} cannot be {}", name, bytesIn(nb::repr(value))).c_str());
    }
    return *this;
  }

  void refuseOthers() const {
    for (const auto [name, value] : given_) {
      if (std::ranges::contains(known_, bytesIn(name))) continue;
      throw nb::type_error(
          fmt::format("there is no option {}; the options are {}", bytesIn(name), fmt::join(known_, ", ")).c_str());
    }
  }

 private:
  const nb::dict& given_;
  std::vector<std::string> known_;
};

// clang-format off
void readInto(Config& to, OptionReader& read) {
  read("memory", to.memory)("scratch", to.scratch)("parallelism", to.parallelism)("checkpointDir", to.checkpointDir)
      ("report", to.report)("progress", to.progress)("resume", to.resume)("route", to.route);
}
void readInto(TextOptions& to, OptionReader& read) {
  read("blockSize", to.blockSize)("minPartitions", to.minPartitions)("linesPerRecord", to.linesPerRecord)
      ("delimiter", to.delimiter);
}
void readInto(TextSaveOptions& to, OptionReader& read) { read("overwrite", to.overwrite)("compression", to.compression); }
void readInto(BinaryOptions& to, OptionReader& read) { read("partitions", to.partitions)("headerBytes", to.headerBytes); }
void readInto(CsvOptions& to, OptionReader& read) {
  read("delimiter", to.delimiter)("header", to.header)("skipRows", to.skipRows)("skipAfterHeader", to.skipAfterHeader)
      ("inferSchema", to.inferSchema)("types", to.types)("nullValues", to.nullValues)("decimal", to.decimal)
      ("dateOrder", to.dateOrder)("encoding", to.encoding)("blockSize", to.blockSize)("quote", to.quote)
      ("skipFooter", to.skipFooter)("comments", to.comments);
}
void readInto(CsvSaveOptions& to, OptionReader& read) {
  read("overwrite", to.overwrite)("header", to.header)("delimiter", to.delimiter)("partitionBy", to.partitionBy)
      ("compression", to.compression)("forSpreadsheet", to.forSpreadsheet);
}
void readInto(ParquetSaveOptions& to, OptionReader& read) {
  read("overwrite", to.overwrite)("partitionBy", to.partitionBy)("compression", to.compression);
}
void readInto(Hdf5SaveOptions& to, OptionReader& read) {
  read("overwrite", to.overwrite)("compression", to.compression)("shape", to.shape)("attributes", to.attributes)
      ("groupAttributes", to.groupAttributes);
}
void readInto(NetcdfSaveOptions& to, OptionReader& read) {
  read("overwrite", to.overwrite)("compression", to.compression)("attributes", to.attributes)
      ("globalAttributes", to.globalAttributes);
}
// clang-format on

}  // namespace

template <class Options>
Options optionsIn(const nb::dict& given) {
  Options options;
  OptionReader read(given);
  readInto(options, read);
  read.refuseOthers();
  return options;
}

template Config optionsIn(const nb::dict&);
template TextOptions optionsIn(const nb::dict&);
template TextSaveOptions optionsIn(const nb::dict&);
template BinaryOptions optionsIn(const nb::dict&);
template CsvOptions optionsIn(const nb::dict&);
template CsvSaveOptions optionsIn(const nb::dict&);
template ParquetSaveOptions optionsIn(const nb::dict&);
template Hdf5SaveOptions optionsIn(const nb::dict&);
template NetcdfSaveOptions optionsIn(const nb::dict&);

}  // namespace faro::python
