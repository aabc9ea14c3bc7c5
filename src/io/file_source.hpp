#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "faro/exec/gather.hpp"
#include "faro/exec/node.hpp"
#include "io/listing.hpp"
#include "io/splits.hpp"

namespace faro::detail {

/// What the root learns of a reader's input, and tells the others.
struct Survey {
  std::vector<InputFile> files;
  SplitPlan plan;
};

/// An action. Only the root looks at the files, which spares a parallel file system. Ranks compare `arguments`.
template <class Look>
auto lookFromRoot(Runtime& runtime, const Step& step, const Paths& paths, const std::string& arguments,
                  const Look& look) {
  decltype(look(std::vector<InputFile>())) result;
  const std::string plan =
      fmt::format("{} path(s) from {:?} (checksum {:x}) {}", paths.size(), paths.empty() ? "" : paths[0],
                  hashOf<std::vector<std::string>>(paths), arguments);
  runtime.act(step, plan,
              [&] { result = fromRoot<decltype(result)>(runtime.comm(), [&] { return look(listFiles(paths)); }); });
  return result;
}

/// Files in splits, and a way to read them.
class FileSource {
 public:
  explicit FileSource(Survey survey) : survey_(std::move(survey)) {}
  FileSource(const FileSource&) = delete;
  virtual ~FileSource() = default;

  const InputFile& fileOf(const Split& split) const { return survey_.files[split.file]; }
  int partitions() const { return survey_.plan.partitions; }
  std::span<const Split> splits() const { return survey_.plan.splits; }
  std::span<const Split> splitsOf(int partition) const;

  /// Reads a split, and makes sure that its file has not changed.
  void readChecked(const Split& split, Runtime& runtime, Sink sink) const;
  /// Collective. Readies `firstRow`, for sources whose positions are not rows.
  virtual void numberRows(Node& /*reader*/) {}
  virtual std::uint64_t firstRow(const Split& split) const { return split.begin; }

 private:
  virtual void read(const Split& split, Runtime& runtime, Sink sink) const = 0;

  Survey survey_;
};

/// A source that calls `read` with each split's index.
std::shared_ptr<FileSource> sourceOf(Survey survey, std::function<void(std::size_t split, Runtime&, Sink)> read);

/// The step that reads a source. If its positions are rows, it knows its sizes.
Recipe readerOf(const Step& step, const RecordType& type, const std::shared_ptr<FileSource>& source,
                bool positionsAreRows);

}  // namespace faro::detail
