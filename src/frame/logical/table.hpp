#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "frame/column/codec.hpp"
#include "frame/expr/bind.hpp"
#include "frame/keys/key_placement.hpp"

namespace faro::detail {

/// How large a result is thought to be, before it is computed.
struct Estimate {
  static constexpr double kUnbounded = std::numeric_limits<double>::infinity();

  /// For files, in which a cell takes at least a byte.
  static Estimate ofFiles(std::optional<std::uint64_t> bytes, std::size_t columns);
  static Estimate ofRows(std::uint64_t rows, double maxTextBytes);

  double rows = 1 << 24;
  double selectivity = 1;  ///< the share of its sources' rows that filters have left
  bool isReliable = false;
  bool isBlind = true;  ///< `rows` rests on no size at all, as a dataset's does
  double maxRows = kUnbounded;
  double maxTextBytes = kUnbounded;
};

/// Says that rows are placed by some columns.
template <class Column>
struct PartitionedBy {
  std::vector<Column> columns;
  KeyPlacementPtr placement;
  /// If it is there and comes true, which is known before any later step runs, the rows are not so placed after all:
  /// the step that made them found hot keys, and split those.
  std::shared_ptr<const bool> wasSplit{};
};

struct ScanRequest {
  ColumnScan wanted;
  /// For each wanted column. The slots are the ones that the table has just given.
  std::vector<ColumnId> ids{};
  Slots slots{};
  /// Rows for which one of these is not true may be left out. They read only wanted columns, and some may fail.
  std::vector<Expr> conditions{};
};

/// What a plan reads: files, a dataset, or an earlier result.
class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  virtual ~Table() = default;

  /// Collective. It may have to read the table.
  virtual Slots slotsOf(const Positions& columns) = 0;
  /// A step whose chunks have just the wanted columns, whose slots have been asked for.
  virtual NodePtr scan(const ScanRequest& request) = 0;
  virtual Estimate estimate() const = 0;
  virtual std::optional<PartitionedBy<std::size_t>> partitioning() const { return std::nullopt; }
  /// Whether it holds a shuffle's result, which later actions should not have to compute again.
  virtual bool isWorthKeeping() const { return false; }

  /// Whether some of its rows are at hand, to try filters on.
  virtual bool hasSample() const { return false; }
  /// Local. Passes on this rank's part of the sample.
  virtual void sample(const Positions& /*columns*/, ChunkSink /*sink*/) {}
  virtual void unpersist() {}
};

using TablePtr = std::shared_ptr<Table>;

}  // namespace faro::detail
