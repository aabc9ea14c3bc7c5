#include "frame/csv/csv_survey.hpp"

#include <algorithm>

#include "frame/column_names.hpp"
#include "frame/csv/csv_input.hpp"
#include "frame/csv/folders.hpp"
#include "frame/csv/sniffer.hpp"

namespace faro::detail {
namespace {

/// Files may order their columns differently, but must all have the same ones.
std::vector<CsvPlace> placesIn(const std::string& path, const std::vector<std::string>& own,
                               const FolderValues& folders, const std::vector<std::string>& names) {
  std::vector<CsvPlace> places(names.size());
  std::vector<bool> found(names.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    const std::optional<std::size_t> column = i < names.size() && names[i] == own[i] ? i : findColumn(names, own[i]);
    if (!column || found[*column]) fail("{} has a column {:?} that the first file lacks", path, own[i]);
    found[*column] = true;
    const std::size_t cells = own.size() - folders.size();
    places[*column] = i < cells ? CsvPlace{i, std::nullopt} : CsvPlace{std::nullopt, folders[i - cells].second};
  }
  if (const auto missing = std::ranges::find(found, false); missing != found.end())
    fail("{} lacks the column {:?}, which the first file has", path, names[missing - found.begin()]);
  return places;
}

}  // namespace

CsvSurvey surveyCsv(const std::vector<InputFile>& files, const Paths& paths, CsvOptions options, int parallelism) {
  CsvSurvey survey;
  std::map<std::string, Type> types;
  for (const Field& field : schemaIn(paths)) {
    survey.names.push_back(field.name);
    types[field.name] = field.type;
    options.header = true;
    options.skipRows = options.skipAfterHeader = 0;
  }
  std::vector<Stretch> stretches;
  for (int index = 0; const InputFile& input : files) {
    CsvFile& file = survey.files.emplace_back(CsvFile{.dialect = sniffDialect(input.path, options), .places = {}});
    std::vector<std::string> own = std::move(file.dialect.names);
    file.namedCells = own.size();
    if (const int number = index++; !own.empty()) {
      FolderValues folders = folderValuesOf(input.path, paths);
      std::erase_if(folders, [&](const auto& folder) { return findColumn(own, folder.first).has_value(); });
      for (const auto& [name, value] : folders) own.push_back(name);
      if (survey.names.empty()) survey.names = own;
      file.places = placesIn(input.path, own, folders, survey.names);
      const bool alone = CsvInput::isSequential(input.path, options.encoding);
      stretches.push_back({.file = number,
                           .begin = alone ? 0 : std::min(file.dialect.dataStart, input.size),
                           .end = input.size,
                           .alone = alone});
    }
  }
  if (stretches.empty()) fail("{} is empty, so it has no columns", files.front().path);

  for (const std::string& name : survey.names) {
    survey.givenTypes.push_back(types.contains(name) ? std::optional(types[name]) : std::nullopt);
    if (!options.inferSchema) survey.givenTypes.back() = Type::string;
  }
  for (const auto& [name, type] : options.types) survey.givenTypes[columnIndex(survey.names, name)] = type;
  survey.layout = {.files = files,
                   .plan = options.blockSize > 0
                               ? cutIntoBlocks(stretches, options.blockSize)
                               : cutEvenly(stretches, defaultBlockCount(lengthOf(stretches), parallelism))};
  return survey;
}

}  // namespace faro::detail
