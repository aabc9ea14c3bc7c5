#include "frame/window/window_sorter.hpp"

namespace faro::detail {

Vector vectorOfGroups(RowSpan groups, std::size_t count) {
  const auto limit = static_cast<std::uint32_t>(count + 1);
  const auto fill = [groups]<class Code>(Code* codes) {
    std::ranges::transform(groups, codes, [](std::uint32_t group) { return static_cast<Code>(group + 1); });
  };
  return {Type::int64,
          groups.size(),
          Codes::make(groups.size(), Codes::widthFor(limit), fill),
          {.encoding = Encoding::packed, .limit = limit}};
}

SortOrders ordersAfterGroups(const WindowSpec& spec) {
  SortOrders orders(1);
  orders.append_range(spec.orders);
  return orders;
}

WindowSorter::WindowSorter(const WindowSpec& spec, std::size_t maxArrayBytes)
    : spec_(spec), table_(maxArrayBytes), sorter_(ordersAfterGroups(spec)) {}

RowSpan WindowSorter::sort(const Chunk& rows) {
  table_.clear();
  groups_.clear();
  RowNumbers found;
  forEachSlice(rows.only(spec_.partitionKeys), 0, [&](const Chunk& keys) {
    table_.insert(keys, found);
    groups_.append_range(found);
  });
  partitions_ = {.rows = rows.rows, .columns = {vectorOfGroups(groups_, table_.size())}};
  Chunk keys = partitions_;
  keys.columns.append_range(rows.only(spec_.orderKeys).columns);
  return sorter_.sort(keys);
}

}  // namespace faro::detail
