#include "frame/expr/dictionary_formulas.hpp"

namespace faro::detail {
namespace {

struct DictionaryResults {
  DictionaryPtr dictionary;
  ColumnPtr results;  // null if the formula fails on some string, which no row may have
  std::uint64_t rowsSeen = 0;
};

}  // namespace

Bound onceForEachString(Bound formula, std::size_t column) {
  const auto known = std::make_shared<DictionaryResults>();
  formula.evaluate = [known, column, plainly = formula.evaluate](const Scope& scope) {
    const Vector& text = scope.chunk.columns[column];
    const DictionaryPtr& dictionary = text.coding().dictionary;
    known->rowsSeen += text.size();
    if (!dictionary || known->rowsSeen < dictionary->values->size() / 4) return plainly(scope);
    if (known->dictionary != dictionary) {
      Chunk strings{.rows = dictionary->values->size(), .columns = std::vector<Vector>(column + 1)};
      strings.columns[column] = dictionary->values;
      known->dictionary = dictionary;
      try {
        known->results = plainly({strings});
      } catch (const Error&) {
        known->results.reset();
      }
    }
    if (!known->results) return plainly(scope);
    RowNumbers rows;
    text.codes().visit([&](const auto* codes) { rows.assign(codes, codes + text.size()); });
    return takeRows(*known->results, rows);
  };
  return formula;
}

}  // namespace faro::detail
