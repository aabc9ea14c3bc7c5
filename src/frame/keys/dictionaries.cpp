#include "frame/keys/dictionaries.hpp"

#include "frame/column/packing.hpp"
#include "frame/keys/hashing.hpp"
#include "frame/keys/sorting.hpp"

namespace faro::detail {

DictionaryPtr dictionaryOf(const std::shared_ptr<Runtime>& runtime, const Chunk& distinct, RowNumbers& codes) {
  RowSorter sorter({SortOrder()});
  const RowSpan order = sorter.sort(distinct);
  codes.resize(order.size());
  for (std::uint32_t code = 0; const std::uint32_t row : order) codes[row] = code++;
  auto dictionary = std::make_shared<Dictionary>();
  const Column& values = *(dictionary->values = takeRows(*distinct.columns[0].flat(), order));
  dictionary->hashes.push_back(kNullWord);
  withCell(values.type(), [&]<class Cell>(Cell) {
    for (std::size_t row = 1; row < values.size(); ++row)
      dictionary->hashes.push_back(wordOf(cellsOf<Cell>(values)(row)));
  });
  dictionary->longestText = hasBytes(values.type()) ? longestText(values) : 0;
  dictionary->pin = Pin({runtime, &runtime->storage()}, dictionaryBytes(values));
  return dictionary;
}

Vector codedBy(const DictionaryPtr& dictionary, RowSpan codes, RowSpan groups, bool mayHaveNulls) {
  const Coding coding{.encoding = Encoding::dictionary,
                      .mayHaveNulls = mayHaveNulls,
                      .limit = static_cast<std::uint32_t>(codes.size()),
                      .dictionary = dictionary};
  const auto fill = [&]<class Code>(Code* to) {
    for (const std::uint32_t group : groups) *to++ = static_cast<Code>(codes[group]);
  };
  return {dictionary->values->type(), groups.size(), Codes::make(groups.size(), Codes::widthFor(coding.limit), fill),
          coding};
}

}  // namespace faro::detail
