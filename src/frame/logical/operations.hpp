#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frame/logical/frame.hpp"

// The operations on frames. Each checks its names at once. Types are checked when an action plans the query.

namespace faro::detail {

Frame selectColumns(const Frame& input, const Step& step, const std::vector<Expr>& columns);
/// Adds a column, or replaces the one of that name.
Frame setColumn(const Frame& input, const Step& step, const std::string& name, const Expr& value);
Frame filterRows(const Frame& input, const Step& step, const Expr& condition);
Frame fillNulls(Frame frame, const Step& step, const Value& value);
Frame limitRows(Frame frame, const Step& step, std::int64_t rows, std::int64_t skipped = 0);
Frame sampleRows(Frame frame, const Step& step, double fraction, std::uint64_t seed);
Frame cacheRows(Frame frame, const Step& step);
Frame coalescePartitions(Frame frame, const Step& step, int partitions);
Frame repartitionRows(const Frame& input, const Step& step, const std::vector<Expr>& keys, int partitions);
/// `sort` says how, apart from the keys.
Frame sortRows(const Frame& input, const Step& step, const std::vector<Expr>& keys, Sort sort = {});
Frame unionByName(Frame first, const Frame& second, const Step& step);
void checkSameWidth(const Frame& first, const Frame& second, const Step& step);

/// Those that are applied over a window stay.
Expr withAggregatesReplaced(const Expr& expression, FunctionRef<Expr(const Expr&)> replace);
Frame aggregateRows(const Frame& input, const Step& step, const std::vector<Expr>& keys,
                    const std::vector<Expr>& results);
Frame dropDuplicateRows(Frame frame, const Step& step, const std::vector<std::string>& keys);

/// Puts a column in place of each window function in the formulas. The frame has no names for those.
Frame withWindows(Frame frame, const Step& step, std::vector<Expr>& formulas);

/// The same frame, whose columns no other has.
Frame withNewIds(Frame frame, const Step& step);
/// One of each row that is in both frames (`how` is "semi"), or that is not in the right one ("anti").
Frame compareRows(const Frame& left, const Frame& right, const Step& step, const char* how);

/// What a join matches on: names whose two columns become one, or a condition. With neither, any row matches any row.
struct JoinTerms {
  std::vector<std::string> names{};
  std::optional<Expr> condition{};
};
/// `how` is one of Spark's names.
Frame joinFrames(const Frame& left, const Frame& right, const Step& step, const JoinTerms& on, const std::string& how);
/// The same, for a right frame that `withNewIds` has made. The condition may then refer to its columns by their ids.
Frame joinApart(const Frame& left, const Frame& right, const Step& step, const JoinTerms& on, const std::string& how);

}  // namespace faro::detail
