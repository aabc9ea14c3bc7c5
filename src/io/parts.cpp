#include "io/parts.hpp"

#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

constexpr std::string_view kPartPrefix = "part-";
constexpr std::string_view kSuccess = "_SUCCESS";

bool isOurs(std::string_view name, bool isFolder) {
  if (isFolder) return name.find('=') != std::string_view::npos;
  if (name == kSuccess || name == "_schema") return true;
  if (!name.starts_with(kPartPrefix)) return false;
  name.remove_prefix(kPartPrefix.size());
  for (const std::string_view extension : {extensionFor(compressionOf(name)), std::string_view(".csv")}) {
    if (name.ends_with(extension)) name.remove_suffix(extension.size());
  }
  return name.size() >= 5 && name.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::string partName(int partition, std::string_view extension, Compression compression) {
  return fmt::format("{}{:05}{}{}", kPartPrefix, partition, extension, extensionFor(compression));
}

std::unique_ptr<StagedOutput> stageParts(const std::string& folder, bool overwrite) {
  std::unique_ptr<StagedOutput> output =
      refusingToReplace(std::make_unique<StagedOutput>(folder, isOurs), folder, overwrite);
  OutputStream(fmt::format("{}/{}", output->path(), kSuccess), Compression::none).write("", true);
  return output;
}

std::unique_ptr<StagedOutput> refusingToReplace(std::unique_ptr<StagedOutput> output, const std::string& path,
                                                bool overwrite) {
  if (output->targetExists() && !overwrite) fail("{} already exists: pass {{.overwrite = true}} to replace it", path);
  return output;
}

}  // namespace faro::detail
