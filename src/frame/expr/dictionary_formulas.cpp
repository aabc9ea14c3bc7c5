#include "frame/expr/dictionary_formulas.hpp"

namespace faro::detail {

Vector DictionaryFormula::vectorIn(const Scope& scope) const {
  const Vector& input = scope.chunk.columns[column_];
  const DictionaryPtr& dictionary = input.coding().dictionary;
  known_->rowsSeen += input.size();
  if (!dictionary || known_->rowsSeen < dictionary->values->size() / 4) return plainly_(scope);
  if (known_->dictionary != dictionary) {
    Chunk values{.rows = dictionary->values->size(), .columns = std::vector<Vector>(column_ + 1)};
    values.columns[column_] = dictionary->values;
    known_->dictionary = dictionary;
    try {
      known_->values = Vector(plainly_({values})).narrowed();
    } catch (const Error&) {
      known_->values.reset();
    }
  }
  if (!known_->values) return plainly_(scope);
  const Vector& results = *known_->values;
  const std::size_t count = input.size();
  if (!results.isCoded() || results.type() == Type::boolean) {
    RowNumbers rows;
    input.codes().visit([&](const auto* codes) { rows.assign(codes, codes + count); });
    return takeRows(*results.flat(), rows);
  }
  bool hasNulls = false;
  const auto fill = [&]<class Code>(Code* __restrict to) {
    input.codes().visit([&, from = results.codes().as<Code>()](const auto* codes) {
      vectorised([=] {
        // The outer axes of a grid give long runs of one code.
        if (count > 0 && std::equal(codes + 1, codes + count, codes)) {
          std::fill_n(to, count, from[codes[0]]);
          return;
        }
        for (std::size_t row = 0; row < count; ++row) to[row] = from[codes[row]];
      });
    });
    hasNulls = vectorised([=] {
      Code least = 1;
      for (std::size_t row = 0; row < count; ++row) least = std::min(least, to[row]);
      return least == 0;
    });
  };
  Codes codes = Codes::make(count, results.codes().width(), fill);
  Coding coding = results.coding();
  coding.mayHaveNulls = hasNulls;
  return {results.type(), count, std::move(codes), std::move(coding)};
}

}  // namespace faro::detail
