#include "output.hpp"

#include <regex>

#include "faro/io/hdf5_address.hpp"

namespace {

using faro::Compression;
using faro::TableFormat;

bool endsIn(const std::string& path, const std::string& extensions) {
  return std::regex_search(path, std::regex("\\.(" + extensions + ")$", std::regex::icase));
}

bool isStandardOutput(const std::string& output) { return output.empty() || output == "-"; }

/// Nothing if the name is that of a folder.
std::optional<TableFormat> formatOfName(const std::string& output) {
  if (isStandardOutput(output) || endsIn(output, R"([ct]sv(\.gz|\.zst)?)")) return TableFormat::csv;
  if (const auto address = faro::detail::hdf5AddressOf(output))
    return address->isNetcdf ? TableFormat::netcdf : TableFormat::hdf5;
  return faro::detail::isParquetName(output) ? std::optional(TableFormat::parquet) : std::nullopt;
}

TableFormat formatOf(const Settings& settings) {
  const bool prints = isStandardOutput(settings.output);
  const std::optional<TableFormat> named = formatOfName(settings.output);
  if (named && settings.format && named != settings.format)
    throw faro::Error(prints ? "--format needs -o" : "--format names another format than " + settings.output);
  const TableFormat format = named.value_or(settings.format.value_or(TableFormat::csv));
  if (!settings.folders.empty() && format == TableFormat::table)
    throw faro::Error("--folders is not for a saved table, whose parts are its partitions");
  if (!settings.folders.empty() && (prints || format == TableFormat::hdf5 || format == TableFormat::netcdf))
    throw faro::Error("--folders needs -o with a folder");
  if (settings.dimensions.empty() == (format == TableFormat::netcdf))
    throw faro::Error(format == TableFormat::netcdf ? "a netCDF file needs --dims, as in --dims time,lat,lon"
                                                    : "--dims needs -o FILE.nc");
  if (settings.forSpreadsheet && format != TableFormat::csv) throw faro::Error("--for-spreadsheet is for CSV");
  if (settings.compression && format == TableFormat::table) throw faro::Error("a saved table cannot be compressed");
  return format;
}

void writeHdf5(const faro::DataFrame& frame, const Settings& settings) {
  const auto [file, group, isNetcdf] = faro::detail::hdf5AddressOf(settings.output).value();
  if (endsIn(file, "mat|he5"))
    throw faro::Error("the output must be a .csv, .tsv, .parquet, .nc or .h5 file, or a folder: not " +
                      settings.output);
  frame.writeHdf5(file, group.value_or("/"),
                  {.overwrite = settings.overwrite, .compression = settings.compression.value_or(Compression::none)});
}

}  // namespace

void write(const faro::DataFrame& frame, const Settings& settings) {
  const TableFormat format = formatOf(settings);
  const std::string& output = settings.output;
  if (isStandardOutput(output)) {
    frame.printCsv({.forSpreadsheet = settings.forSpreadsheet});
  } else if (format == TableFormat::hdf5) {
    writeHdf5(frame, settings);
  } else if (format == TableFormat::netcdf) {
    if (faro::detail::hdf5AddressOf(output).value().file != output)
      throw faro::Error("a netCDF file is written whole, with no group: " + output);
    frame.writeNetcdf(
        output, splitList(settings.dimensions),
        {.overwrite = settings.overwrite, .compression = settings.compression.value_or(Compression::none)});
  } else if (format == TableFormat::table) {
    frame.saveTable(output, {.overwrite = settings.overwrite});
  } else if (format == TableFormat::parquet) {
    frame.writeParquet(output, {.overwrite = settings.overwrite,
                                .partitionBy = splitList(settings.folders),
                                .compression = settings.compression.value_or(Compression::snappy)});
  } else {
    frame.writeCsv(output, {.overwrite = settings.overwrite,
                            .partitionBy = splitList(settings.folders),
                            .compression = settings.compression.value_or(Compression::none),
                            .forSpreadsheet = settings.forSpreadsheet});
  }
}
