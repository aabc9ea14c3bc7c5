#include "faro/io/text_writer.hpp"

#include <charconv>
#include <limits>
#include <sstream>

#include "faro/core/error.hpp"
#include "io/save.hpp"
#include "io/streams.hpp"

namespace faro::detail {
namespace {

constexpr std::string_view kPartPrefix = "part-";
constexpr std::string_view kSuccess = "_SUCCESS";

bool isOurs(std::string_view name) {
  if (name == kSuccess) return true;
  if (!name.starts_with(kPartPrefix)) return false;
  name.remove_prefix(kPartPrefix.size());
  if (const std::string_view extension = extensionFor(compressionOf(name)); name.ends_with(extension))
    name.remove_suffix(extension.size());
  return name.size() >= 5 && name.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

template <class Number>
void printNumber(Bytes& out, Number value) {
  constexpr std::size_t kMostDigits = 48;
  char* const start = out.extend(kMostDigits);
  out.truncate(std::to_chars(start, start + kMostDigits, value).ptr - out.data());
}

template void printNumber(Bytes&, std::int64_t);
template void printNumber(Bytes&, std::uint64_t);
template void printNumber(Bytes&, float);
template void printNumber(Bytes&, double);
template void printNumber(Bytes&, long double);

void printStreamed(Bytes& out, FunctionRef<void(std::ostream&)> write) {
  std::ostringstream stream;
  write(stream);
  out.append(stream.view());
}

void saveText(const NodePtr& node, const Step& step, const std::string& folder, const TextSaveOptions& options,
              void (*printLines)(Batch, Bytes&)) {
  constexpr std::size_t kWriteBytes = 256 * kKiB;
  const auto stage = [&] {
    auto output = std::make_unique<StagedOutput>(folder, isOurs);
    if (output->targetExists() && !options.overwrite)
      fail("{} already exists: pass {{.overwrite = true}} to replace it", folder);
    OutputStream(fmt::format("{}/{}", output->path(), kSuccess), Compression::none).write("", true);
    return output;
  };
  const std::string_view extension = extensionFor(options.compression);
  save(node, step, fmt::format("the folder {:?} of part-*{}", folder, extension), stage, [&](const std::string& path) {
    Bytes text;
    for (auto [partition, end] = node->owned(); partition < end; ++partition) {
      OutputStream part(fmt::format("{}/{}{:05}{}", path, kPartPrefix, partition, extension), options.compression);
      text.clear();
      node->scan(partition, step, [&](Batch batch) {
        printLines(batch, text);
        if (text.size() < kWriteBytes) return;
        part.write(text.view());
        text.clear();
      });
      node->runtime().guard(step, partition, [&] { part.write(text.view(), true); });
    }
  });
}

}  // namespace faro::detail
