#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/frame/value.hpp"
#include "faro/io/names.hpp"

// Folders of parts: Hive's `column=value` names, and the file that keeps a folder's types.

namespace faro::detail {

inline constexpr std::string_view kSchemaFile = "_schema";

/// Safe as the name of a file or an HDF5 object, and never hidden.
std::string escapedName(std::string_view name);
/// `column=value`, with Hive's word for a null if there is no value.
std::string folderFor(std::string_view column, const std::optional<std::string>& value);

using FolderValues = std::vector<std::pair<std::string, std::optional<std::string>>>;
/// Those in a file's path, apart from any that the paths spell out.
FolderValues folderValuesOf(const std::string& file, const Paths& paths);

std::string schemaText(const std::vector<Field>& fields);
std::vector<Field> fieldsInSchema(const std::string& text);
/// Nothing unless the paths are one folder that has a schema.
std::vector<Field> schemaIn(const Paths& paths);

}  // namespace faro::detail
