#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "faro/io/grid_cells.hpp"
#include "faro/io/hdf5_writer.hpp"
#include "faro/ops/local.hpp"
#include "faro/partition/partitioner.hpp"
#include "faro/shuffle/shuffle.hpp"

namespace faro {

/// All but `fill` are as in Hdf5SaveOptions.
template <class V>
struct GridSaveOptions {
  /// For the cells that no record gives.
  V fill{};
  bool overwrite = false;
  Compression compression = Compression::none;
  Names fields{};
  Attributes attributes{};
  std::map<std::string, Attributes> groupAttributes{};
};

namespace detail {

template <class K>
concept GridIndex = std::integral<K> || (kKind<K> == Kind::array && std::integral<std::ranges::range_value_t<K>>);

template <class K>
std::int64_t cellOf(const K& index, const GridCells& grid) {
  if constexpr (std::integral<K>) {
    return grid.cellAt(std::array{static_cast<std::int64_t>(index)});
  } else {
    std::array<std::int64_t, ArrayTraits<K>::kLength> numbers{};
    std::ranges::copy(index, numbers.begin());
    return grid.cellAt(numbers);
  }
}

/// A value for every cell of the grid, in order, from `(index, value)` pairs in any order.
template <class K, class V>
NodePtr densified(const Step& step, const NodePtr& input, const GridCells& grid, V fill) {
  using Cell = std::pair<std::int64_t, V>;
  const NodePtr numbered = mapped<std::pair<K, V>>(
      step, input, [grid](std::pair<K, V>& row) { return Cell(cellOf(row.first, grid), std::move(row.second)); });
  const auto compute = [grid, fill = std::move(fill)](const Task& task) {
    std::vector<std::pair<bool, V>> cells(grid.sizeOf(task.partition), {false, fill});
    task.read([&, first = grid.firstOf(task.partition)](Batch batch) {
      for (auto& [cell, value] : batch.as<Cell>()) {
        if (cells[cell - first].first) grid.failGivenTwice(cell);
        cells[cell - first] = {true, std::move(value)};
      }
    });
    Emitter<V> emit(task.comm(), task.out);
    emit.generate(cells.size(), [&](V& value, std::size_t cell) { value = std::move(cells[cell].second); });
    emit.flush();
  };
  return derive({.step = step,
                 .type = &kRecordType<V>,
                 .inputs = {partitionedBy(step, numbered, Partitioner<std::int64_t>(grid).placement())},
                 .compute = compute,
                 .size = [grid](Node& /*node*/, int partition) -> std::uint64_t { return grid.sizeOf(partition); },
                 .inHashOrder = false});
}

template <class K, class V>
void saveGrid(const NodePtr& input, const Step& step, const std::string& file, const Names& datasets,
              const std::vector<std::int64_t>& shape, const GridSaveOptions<V>& options) {
  NodePtr dense;
  withContext(step.text(), [&] {
    dense = densified<K, V>(step, input, GridCells(input->runtime(), shape, sizeof(V)), options.fill);
  });
  saveHdf5(dense, step, file, datasets,
           {.overwrite = options.overwrite,
            .compression = options.compression,
            .fields = options.fields,
            .shape = shape,
            .attributes = options.attributes,
            .groupAttributes = options.groupAttributes},
           shapeOf<V>());
}

}  // namespace detail
}  // namespace faro
