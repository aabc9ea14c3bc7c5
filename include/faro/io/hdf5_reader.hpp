#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "faro/exec/node.hpp"
#include "faro/io/names.hpp"
#include "faro/io/shape.hpp"

namespace faro {

/// The rows [begin, end).
struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();
};

struct Hdf5Options {
  /// The members of a compound dataset to read, in the order of the record's own. Without it, all, in the file's order.
  Names fields{};
  /// Without it, the count is chosen as for text.
  int partitions = 0;
  /// Counted through all the files, end to end.
  RowRange rows{};
  /// Leaves out the files that have none of the datasets.
  bool skipMissing = false;
  /// Ignores netCDF's scale_factor, add_offset, _FillValue and missing_value.
  bool raw = false;
};

namespace detail {

template <class... Columns>
struct RowOfColumns {
  using Type = std::tuple<Columns...>;
};
template <class T>
struct RowOfColumns<T> {
  using Type = T;
};
template <class A, class B>
struct RowOfColumns<A, B> {
  using Type = std::pair<A, B>;
};
template <class... Columns>
using RowOf = typename RowOfColumns<Columns...>::Type;

/// Gives the same number of rows from each column, or nothing at the end.
using NextColumns = FunctionRef<std::span<const Run>()>;

/// Makes records whose members each come from a column.
template <class T>
void decodeColumns(Comm& comm, NextColumns next, Sink sink) {
  Emitter<T> emit(comm, sink);
  for (std::span<const Run> columns = next(); !columns.empty(); columns = next()) {
    [&]<std::size_t... I, class... Members>(std::index_sequence<I...>, TypeList<Members...>) {
      if constexpr (FixedSize<T>) {
        const std::array starts = {columns[I].bytes.data()...};
        emit.generate(columns[0].count, [starts](T& record, std::size_t row) {
          (decodeFixed(starts[I] + (row * kFixedSize<Members>), std::get<I>(members(record))), ...);
        });
      } else {
        emit.generate(columns[0].count,
                      [readers = std::array{Reader(columns[I].bytes)...}](T& record, std::size_t /*row*/) mutable {
                        (decodeMember(readers[I], std::get<I>(members(record))), ...);
                      });
      }
    }(std::make_index_sequence<kMemberCount<T>>(), MemberTypes<T>());
  }
  emit.flush();
}

/// The record that readHdf5 is to give.
struct Hdf5Target {
  const RecordType* type;
  Shape shape;
  std::size_t typesGiven;
  void (*decodeColumns)(Comm&, NextColumns, Sink) = nullptr;
};

template <class T>
Hdf5Target hdf5Target(std::size_t typesGiven) {
  Hdf5Target target{.type = &kRecordType<T>, .shape = shapeOf<T>(), .typesGiven = typesGiven};
  if constexpr (kKind<T> == Kind::product) target.decodeColumns = decodeColumns<T>;
  return target;
}

NodePtr readHdf5(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths, const Names& datasets,
                 const Hdf5Options& options, Hdf5Target target);

}  // namespace detail
}  // namespace faro
