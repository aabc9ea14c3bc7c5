#include "io/file_source.hpp"

#include <algorithm>

#include "faro/io/origin.hpp"

namespace faro::detail {

std::span<const Split> FileSource::splitsOf(int partition) const {
  return std::ranges::equal_range(splits(), partition, {}, &Split::partition);
}

void FileSource::readChecked(const Split& split, Runtime& runtime, Sink sink) const {
  fileOf(split).checkUnchanged();
  try {
    read(split, runtime, sink);
  } catch (const Error&) {
    fileOf(split).checkUnchanged();  // which would be the real cause
    throw;
  }
  fileOf(split).checkUnchanged();
}

std::shared_ptr<FileSource> sourceOf(Survey survey, std::function<void(std::size_t split, Runtime&, Sink)> read) {
  struct Source final : FileSource {
    using FileSource::FileSource;
    void read(const Split& split, Runtime& runtime, Sink sink) const override {
      readSplit(&split - splits().data(), runtime, sink);
    }
    std::function<void(std::size_t, Runtime&, Sink)> readSplit;
  };
  const auto source = std::make_shared<Source>(std::move(survey));
  source->readSplit = std::move(read);
  return source;
}

Recipe readerOf(const Step& step, const RecordType& type, const std::shared_ptr<FileSource>& source,
                bool positionsAreRows) {
  Recipe recipe{.step = step, .type = &type, .partitions = source->partitions(), .files = source};
  if (!source->splits().empty())
    recipe.arguments = fmt::format("from {:?}", source->fileOf(source->splits().front()).path);
  recipe.compute = [](const Task& task) {
    const FileSource& files = *task.node.files();
    for (const Split& split : files.splitsOf(task.partition)) files.readChecked(split, task.node.runtime(), task.out);
  };
  if (positionsAreRows) {
    recipe.size = [](Node& node, int partition) {
      std::uint64_t rows = 0;
      for (const Split& split : node.files()->splitsOf(partition)) rows += split.end - split.begin;
      return rows;
    };
  }
  return recipe;
}

NodePtr originStep(const Step& step, const NodePtr& reader, const RecordType& type,
                   std::function<void(const Task&)> compute) {
  if (!reader->files() || reader->step().name == std::string_view(step.name)) {
    fail("{}: it must come straight after a file reader such as textFile, not after {}", step.text(),
         reader->step().text());
  }
  Recipe recipe = readerOf(step, type, reader->files(), false);
  recipe.compute = std::move(compute);
  recipe.prepare = [](Node& node) { node.files()->numberRows(node); };
  return std::make_shared<Node>(reader->sharedRuntime(), std::move(recipe));
}

void readWithOrigins(const Task& task, FunctionRef<void(const Origin&, Batch)> sink) {
  const FileSource& files = *task.node.files();
  for (const Split& split : files.splitsOf(task.partition)) {
    Origin origin{.file = files.fileOf(split).path,
                  .fileIndex = split.file,
                  .row = static_cast<std::int64_t>(files.firstRow(split))};
    files.readChecked(split, task.node.runtime(), [&](Batch batch) {
      sink(origin, batch);
      origin.row += static_cast<std::int64_t>(batch.count);
    });
  }
}

}  // namespace faro::detail
