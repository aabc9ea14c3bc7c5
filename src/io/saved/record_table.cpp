#include <fmt/ranges.h>

#include <ranges>

#include "faro/io/saved_table.hpp"
#include "io/saved/table_folder.hpp"

namespace faro::detail {
namespace {

/// As in "(int64, string)". Types that have the same text have the same encoding, hash and order.
std::string textOfShape(const Shape& shape) {
  using enum Shape::Form;
  switch (shape.form) {
    case boolean: return "bool";
    case character: return "char";
    case signedInteger: return fmt::format("int{}", 8 * shape.bytes);
    case unsignedInteger: return fmt::format("uint{}", 8 * shape.bytes);
    case floating: return fmt::format("float{}", 8 * shape.bytes);
    case complex: return fmt::format("complex{}", 8 * shape.bytes);
    case text: return "string";
    case array: return fmt::format("{}[{}]", textOfShape(shape.parts[0]), shape.length);
    case list: return textOfShape(shape.parts[0]) + "[]";
    default: return fmt::format("({})", fmt::join(shape.parts | std::views::transform(textOfShape), ", "));
  }
}

}  // namespace

void saveRecordTable(const NodePtr& node, const Step& step, const std::string& folder, const TableSaveOptions& options,
                     const Shape& shape, SavePartitioning savePartitioning) {
  const PartLayout layout{.datasets = kSavedRecords,
                          .rows = {.shapes = {shape}, .attributes = {{}}, .check = {}, .prepare = {}}};
  saveTableFolder(node, step, folder, options.overwrite, layout, [&] {
    return TableManifest{
        .rows = textOfShape(shape),
        .partitioning = savePartitioning != nullptr ? savePartitioning(node->partitioning()) : StoredPartitioning()};
  });
}

NodePtr loadRecordTable(const std::shared_ptr<Runtime>& runtime, const Step& step, const std::string& folder,
                        const Hdf5Target& target, LoadPartitioning loadPartitioning) {
  const auto [manifest, survey] = openTableFolder(*runtime, step, folder);
  if (manifest.rows == kFrameRows)
    fail("{}: {} holds a frame: load it with no type, and then use rdd", step.text(), folder);
  if (manifest.rows != textOfShape(target.shape))
    fail("{}: the records in {} are {}, and not {}", step.text(), folder, manifest.rows, textOfShape(target.shape));
  const Hdf5Column records{.dataset = kSavedRecords, .fields = {}, .shape = target.shape};
  Recipe recipe = readerOf(step, *target.type, hdf5Source({survey}, {records}, true, target.decodeWhole));
  if (loadPartitioning != nullptr) recipe.partitioning = loadPartitioning(manifest.partitioning, recipe.partitions);
  return std::make_shared<Node>(runtime, std::move(recipe));
}

}  // namespace faro::detail
