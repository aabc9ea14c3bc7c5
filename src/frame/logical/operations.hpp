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
Frame limitRows(Frame frame, const Step& step, std::int64_t rows);
Frame sampleRows(Frame frame, const Step& step, double fraction, std::uint64_t seed);
Frame cacheRows(Frame frame, const Step& step);
Frame coalescePartitions(Frame frame, const Step& step, int partitions);
Frame repartitionRows(const Frame& input, const Step& step, const std::vector<Expr>& keys, int partitions);
/// `sort` says how, apart from the keys.
Frame sortRows(const Frame& input, const Step& step, const std::vector<Expr>& keys, Sort sort = {});
Frame unionByName(Frame first, const Frame& second, const Step& step);
void checkSameWidth(const Frame& first, const Frame& second, const Step& step);

Frame aggregateRows(const Frame& input, const Step& step, const std::vector<Expr>& keys,
                    const std::vector<Expr>& results);
Frame dropDuplicateRows(Frame frame, const Step& step, const std::vector<std::string>& keys);

/// What a join matches on: names whose two columns become one, or a condition. With neither, any row matches any row.
struct JoinTerms {
  std::vector<std::string> names{};
  std::optional<Expr> condition{};
};
/// `how` is one of Spark's names.
Frame joinFrames(const Frame& left, const Frame& right, const Step& step, const JoinTerms& on, const std::string& how);

}  // namespace faro::detail
