#include "faro/frame/data_frame.hpp"
#include "faro/io/hdf5_address.hpp"
#include "frame/csv/csv.hpp"
#include "frame/hdf5_table.hpp"
#include "frame/netcdf/netcdf.hpp"
#include "frame/parquet/parquet.hpp"
#include "frame/parquet/parquet_survey.hpp"
#include "io/parts.hpp"
#include "io/saved/table_folder.hpp"

// Frames from files, and which reader a path needs.

namespace faro {

using namespace detail;

namespace {

TableFormat formatOfFiles(const std::string& path) {
  if (isTableFolder(path)) return TableFormat::table;
  const std::vector<InputFile> files = listFiles(path);
  const auto data = std::ranges::find_if(
      files, [](const InputFile& file) { return isDataName(file.path.substr(file.path.rfind('/') + 1)); });
  return looksLikeParquet((data != files.end() ? *data : files.front()).path) ? TableFormat::parquet : TableFormat::csv;
}

}  // namespace

TableFormat Context::formatOf(const std::string& path, Site site) const {
  if (const auto address = hdf5AddressOf(path)) return address->isNetcdf ? TableFormat::netcdf : TableFormat::hdf5;
  const std::string file = asFile(path, site);
  return lookTogether(*runtime_, {"read", site}, path, "for its format", 0,
                      [&] { return fromRoot<TableFormat>(runtime_->comm(), [&] { return formatOfFiles(file); }); });
}

DataFrame Context::read(const std::string& path, const CsvOptions& options, Site site) const {
  if (const auto address = hdf5AddressOf(path)) {
    const std::string object = address->object.value_or("/");
    return address->isNetcdf ? readNetcdf(address->file, object, {}, site)
                             : readHdf5Table(address->file, object, {}, site);
  }
  switch (formatOf(path, site)) {
    case TableFormat::table: return loadTable(path, site);
    case TableFormat::parquet: return readParquet(asFile(path, site), site);
    default: return readCsv(asFile(path, site), options, site);
  }
}

DataFrame Context::readCsv(const Paths& paths, const CsvOptions& options, Site site) const {
  return DataFrame(csvFrame(runtime_, {"readCsv", site}, paths, options));
}

DataFrame Context::readHdf5Table(const Paths& paths, const std::string& table, const Hdf5TableOptions& options,
                                 Site site) const {
  return DataFrame(hdf5TableFrame(runtime_, {"readHdf5Table", site}, paths, table, options));
}

DataFrame Context::readNetcdf(const Paths& paths, const Names& variables, const NetcdfOptions& options,
                              Site site) const {
  return DataFrame(netcdfFrame(runtime_, {"readNetcdf", site}, paths, variables, options));
}

DataFrame Context::loadTable(const std::string& folder, Site site) const {
  return DataFrame(savedTableFrame(runtime_, {"loadTable", site}, folder));
}

DataFrame Context::readParquet(const Paths& paths, Site site) const {
  return DataFrame(parquetFrame(runtime_, {"readParquet", site}, paths));
}

}  // namespace faro
