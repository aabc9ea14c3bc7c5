#include "io/hdf5/files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <set>

#include "core/environment.hpp"
#include "core/file.hpp"
#include "faro/core/error.hpp"

namespace faro::detail::hdf5 {
namespace {

namespace fs = std::filesystem;

constexpr int kMostVirtualDepth = 16;
constexpr std::size_t kSieveBytes = std::size_t{16} << 10;

void checkIsHdf5(const std::string& path) {
  std::string start(16, '\0');
  start.resize(File(path, O_RDONLY).read(0, start.data(), start.size()));
  if (start.empty()) fail("{} is empty, and so is not an HDF5 file", path);
  if (start.starts_with("CDF"))
    fail("{} is a netCDF-3 file, which is not HDF5: convert it, as with nccopy -k nc4", path);
  if (start.starts_with("MATLAB 5"))
    fail("{} is in MATLAB's older format, which is not HDF5: save it with -v7.3", path);
  if (H5Fis_hdf5(path.c_str()) == 0) fail("{} is not an HDF5 file", path);
}

void checkFilters(hid_t properties) {
  for (int index = 0; index < check(H5Pget_nfilters(properties)); ++index) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        check(H5Pget_filter2(properties, index, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr));
    if (H5Zfilter_avail(filter) <= 0) {
      fail(
          "it needs the filter {:?} (number {}), which this HDF5 lacks: point HDF5_PLUGIN_PATH to a plugin for it, or "
          "save the data with gzip",
          std::string_view(name.data()), filter);
    }
  }
}

/// Where HDF5 looks for a part, in its order.
std::string findPart(const fs::path& part, const fs::path& whole) {
  if (part == ".") return whole;
  if (part.is_absolute() && fs::exists(part)) return part;
  const fs::path name = part.is_absolute() ? part.filename() : part;
  std::string prefixes = environment("HDF5_VDS_PREFIX") + ":";
  if (constexpr std::string_view kOrigin = "${ORIGIN}"; prefixes.starts_with(kOrigin))
    prefixes.replace(0, kOrigin.size(), fs::absolute(whole).parent_path());
  for (std::size_t begin = 0, end = 0; (end = prefixes.find(':', begin)) != std::string::npos; begin = end + 1) {
    if (const fs::path found = prefixes.substr(begin, end - begin) / name; end > begin && fs::exists(found))
      return found;
  }
  for (const fs::path& found : {whole.parent_path() / name, name, fs::canonical(whole).parent_path() / name}) {
    if (fs::exists(found)) return found;
  }
  fail("it is a virtual dataset, and its part {} is missing", part.string());
}

bool overlaps(hid_t selection, hsize_t begin, hsize_t end) {
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  return H5Sget_select_bounds(selection, first.data(), last.data()) < 0 || (first[0] < end && last[0] >= begin);
}

void checkReadable(hid_t dataset, const std::string& path, hsize_t begin, hsize_t end, int depth,
                   std::set<std::string>& files) {
  // An external link leads to another file.
  files.insert(nameFrom([&](char* to, std::size_t size) { return H5Fget_name(dataset, to, size); }));
  if (isPlain(dataset)) return;
  const Handle properties(H5Dget_create_plist(dataset));
  checkFilters(properties);
  for (int index = 0; index < check(H5Pget_external_count(properties)); ++index) {
    std::array<char, PATH_MAX> raw{};
    check(H5Pget_external(properties, index, raw.size() - 1, raw.data(), nullptr, nullptr));
    if (fs::exists(raw.data())) files.emplace(raw.data());
  }
  if (H5Pget_layout(properties) != H5D_VIRTUAL) return;
  if (depth == kMostVirtualDepth) fail("it is a virtual dataset whose parts lead back to itself");
  std::size_t count = 0;
  check(H5Pget_virtual_count(properties, &count));
  for (std::size_t index = 0; index < count; ++index) {
    if (!overlaps(Handle(H5Pget_virtual_vspace(properties, index)), begin, end)) continue;
    const std::string part =
        nameFrom([&](char* to, std::size_t size) { return H5Pget_virtual_filename(properties, index, to, size); });
    const std::string name =
        nameFrom([&](char* to, std::size_t size) { return H5Pget_virtual_dsetname(properties, index, to, size); });
    if ((part + name).find('%') != std::string::npos) continue;  // a pattern, for as many parts as there are
    const std::string found = findPart(part, path);
    const Handle file = openToRead(found);
    if (kindOf(file, name) != H5I_DATASET)
      fail("it is a virtual dataset, and its part {} lacks the dataset {:?}", found, name);
    checkReadable(Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), found, 0, H5S_UNLIMITED, depth + 1, files);
  }
}

}  // namespace

Handle openToRead(const std::string& path) {
  try {
    // HDF5 takes any read that fits through its sieve, which would only copy a long run of rows once more.
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_sieve_buf_size(access, kSieveBytes));
    return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  } catch (const Error& error) {
    checkIsHdf5(path);
    const std::string_view cause = error.what();
    if (cause.find("truncated file") != std::string_view::npos) fail("{} is truncated: {}", path, cause);
    if (cause.find("lock") != std::string_view::npos && cause.find("temporarily") != std::string_view::npos) {
      fail("cannot open {}, which another program has open for writing", path);
    }
    fail("cannot open {}: {}", path, cause);
  }
}

H5I_type_t OpenFile::kindOf(const std::string& name) {
  if (!datasets_.contains(name)) {
    hid_t object = H5Oopen(file_, name.c_str(), H5P_DEFAULT);
    if (object < 0 && !datasets_.empty()) {  // links to other files may have used up the descriptors
      closeDatasets();
      object = H5Oopen(file_, name.c_str(), H5P_DEFAULT);
    }
    if (object < 0) return H5I_BADID;
    Handle opened(object);
    if (const H5I_type_t kind = H5Iget_type(opened); kind != H5I_DATASET) return kind;
    datasets_.emplace(name, std::move(opened));
  }
  return H5I_DATASET;
}

Handle OpenFile::dataset(const std::string& name) {
  if (kindOf(name) != H5I_DATASET) failNoDataset(file_, path_, name);
  return datasets_.at(name).share();
}

std::vector<std::string> linksIn(hid_t file, const std::string& group) {
  std::vector<std::string> names;
  check(
      H5Literate_by_name(file, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, kCollectName, &names, H5P_DEFAULT));
  return names;
}

std::vector<std::string> objectsIn(hid_t file) {
  std::vector<std::string> names = {""};
  check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, kCollectName, &names));
  std::erase_if(names, [&](const std::string& name) {
    const H5I_type_t kind = kindOf(file, "./" + name);
    return kind != H5I_DATASET && kind != H5I_GROUP;
  });
  for (std::string& name : names) name.insert(0, 1, '/');
  return names;
}

H5I_type_t kindOf(hid_t file, const std::string& name) {
  const hid_t object = H5Oopen(file, name.c_str(), H5P_DEFAULT);
  return object < 0 ? H5I_BADID : H5Iget_type(Handle(object));
}

void failNoDataset(hid_t file, const std::string& path, const std::string& name) {
  const bool isGroup = kindOf(file, name) == H5I_GROUP;
  if (!isGroup && hasLink(file, name)) fail("{:?} in {} is a broken link, or is damaged", name, path);
  std::vector<std::string> datasets = objectsIn(file);
  std::erase_if(datasets, [&](const std::string& object) { return kindOf(file, object) != H5I_DATASET; });
  fail("{} has no dataset {:?}{}; it has: {}", path, name, isGroup ? " (that is a group)" : "", listNames(datasets));
}

std::vector<std::string> checkReadable(hid_t dataset, const std::string& path, hsize_t begin, hsize_t end) {
  std::set<std::string> files;
  checkReadable(dataset, path, begin, end, 0, files);
  files.erase(path);
  return {files.begin(), files.end()};
}

std::string listNames(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNames = 40;
  std::string text = names.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(names.size(), kMostNames); ++i)
    text += fmt::format("{}{:?}", i > 0 ? ", " : "", names[i]);
  return names.size() > kMostNames ? fmt::format("{} and {} more", text, names.size() - kMostNames) : text;
}

}  // namespace faro::detail::hdf5
