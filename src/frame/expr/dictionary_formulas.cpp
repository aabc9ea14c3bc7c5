#include "frame/expr/dictionary_formulas.hpp"

namespace faro::detail {
namespace {

std::vector<std::uint8_t> truthsIn(const Column& results) {
  if (results.type() != Type::boolean) return {};
  std::vector<std::uint8_t> truths(results.size());
  for (std::size_t code = 1; code < truths.size(); ++code) {
    if (results.isNull(code)) return {};
    truths[code] = results.get<bool>(code) ? 1 : 0;
  }
  return truths;
}

RowSet rowsWithTrueCodes(const Vector& input, const std::vector<std::uint8_t>& truths) {
  RowSet holds = RowSet::none(0);
  if (truths.size() <= 32) {
    // A shift can be vectorised, and a lookup cannot.
    std::uint32_t bits = 0;
    for (std::size_t code = 0; code < truths.size(); ++code) bits |= std::uint32_t{truths[code]} << code;
    input.codes().visit([&](const auto* codes) {
      holds = RowSet::where(input.size(), [=](std::size_t row) { return bits >> codes[row] & 1; });
    });
  } else {
    input.codes().visit([&, all = truths.data()](const auto* codes) {
      holds = RowSet::where(input.size(), [=](std::size_t row) { return all[codes[row]]; });
    });
  }
  return holds;
}

}  // namespace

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
      known_->values = plainly_({values});
    } catch (const Error&) {
      known_->values.reset();
    }
    known_->truths = known_->values ? truthsIn(*known_->values) : std::vector<std::uint8_t>();
  }
  if (!known_->values) return plainly_(scope);
  const std::size_t count = input.size();
  if (!known_->truths.empty() && !input.mayHaveNulls() && hasBytes(input.type())) {
    return share(rowsWithTrueCodes(input, known_->truths).toColumn());
  }
  RowNumbers rows;
  input.codes().visit([&](const auto* codes) {
    // The outer axes of a grid give long runs of one code.
    const bool isOneRun = count > 0 && std::equal(codes + 1, codes + count, codes);
    rows.assign(codes, codes + (isOneRun ? 1 : count));
  });
  Vector results = takeRows(*known_->values, rows);
  if (rows.size() == count) return results;
  const Vector one = results.narrowed();
  if (!one.isCoded()) return Vector::constant(results.flat(), count);
  const auto repeat = [&]<class Code>(Code* to) { std::fill_n(to, count, *one.codes().as<Code>()); };
  return {one.type(), count, Codes::make(count, one.codes().width(), repeat), one.coding()};
}

}  // namespace faro::detail
