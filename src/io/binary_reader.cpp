#include "faro/io/binary_reader.hpp"

#include <fcntl.h>

#include <algorithm>

#include "io/file_source.hpp"
#include "io/streams.hpp"

namespace faro::detail {
namespace {

class BinarySource final : public FileSource {
 public:
  BinarySource(Survey survey, std::uint64_t headerBytes, std::uint64_t recordBytes, DecodeRuns decode)
      : FileSource(std::move(survey), Unit::rows),
        headerBytes_(headerBytes),
        recordBytes_(recordBytes),
        decode_(decode) {}

 private:
  void read(const Split& split, Runtime& runtime, Sink sink) const override {
    constexpr std::uint64_t kReadBytes = 128 * kKiB;
    const File file(fileOf(split).path, O_RDONLY);
    Bytes bytes;
    std::uint64_t row = split.begin;
    const auto next = [&]() -> std::optional<Run> {
      const std::size_t count = std::min(split.end - row, 1 + (kReadBytes / recordBytes_));
      if (count == 0) return std::nullopt;
      const std::size_t size = count * recordBytes_;
      const std::uint64_t offset = headerBytes_ + (std::exchange(row, row + count) * recordBytes_);
      if (file.read(offset, bytes.reset(size), size) != size) fail("{} ended early", fileOf(split).path);
      return Run{.bytes = bytes.view(), .count = count};
    };
    decode_(runtime.comm(), next, sink);
  }

  std::uint64_t headerBytes_;
  std::uint64_t recordBytes_;
  DecodeRuns decode_;
};

std::uint64_t countRecords(const InputFile& file, std::uint64_t headerBytes, std::uint64_t recordBytes) {
  if (compressionOf(file.path) != Compression::none)
    fail("{} is compressed, and binaryRecords reads only plain files", file.path);
  if (file.size < headerBytes)
    fail("{} has {} bytes, which is less than its header of {}", file.path, file.size, headerBytes);
  if (const std::uint64_t extra = (file.size - headerBytes) % recordBytes; extra != 0) {
    fail("{} does not hold whole records of {} bytes: {} bytes are left over", file.path, recordBytes, extra);
  }
  return (file.size - headerBytes) / recordBytes;
}

}  // namespace

void cutIntoStrings(Comm& comm, NextRun next, Sink sink) {
  Emitter<std::string> emit(comm, sink);
  while (const std::optional<Run> run = next()) {
    const std::string_view bytes = run->bytes;
    const std::size_t width = bytes.size() / run->count;
    emit.generate(run->count,
                  [&](std::string& record, std::size_t i) { refill(record, bytes.substr(i * width, width)); });
  }
  emit.flush();
}

NodePtr readBinary(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                   std::int64_t recordBytes, const BinaryOptions& options, const RecordType& type, DecodeRuns decode) {
  if (recordBytes < 1) fail("{}: a record must have at least 1 byte, not {}", step.text(), recordBytes);
  if (options.headerBytes < 0) fail("{}: headerBytes cannot be negative", step.text());
  const std::string arguments = fmt::format("with records of {} bytes after {}", recordBytes, options.headerBytes);
  Survey survey =
      lookFromRoot(*runtime, step, paths, arguments, options.partitions, [&](const std::vector<InputFile>& files) {
        std::vector<Stretch> stretches;
        stretches.reserve(files.size());
        for (int index = 0; const InputFile& file : files) {
          stretches.push_back({.file = index++, .end = countRecords(file, options.headerBytes, recordBytes)});
        }
        const std::int64_t usual = defaultBlockCount(lengthOf(stretches) * recordBytes, runtime->defaultParallelism());
        return Survey{.files = files,
                      .plan = cutEvenly(stretches, options.partitions != 0 ? options.partitions : usual)};
      });
  const auto source = std::make_shared<BinarySource>(std::move(survey), options.headerBytes, recordBytes, decode);
  return std::make_shared<Node>(runtime, readerOf(step, type, source));
}

}  // namespace faro::detail
