#pragma once

#include "frame/optimizer/query.hpp"

// The optimiser's rules, in the order in which they run. Each has a file that explains it.

namespace faro::detail {

/// With `reuses`, also replaces operators with Scans of their kept results.
void pruneColumns(const QueryPtr& root, const ColumnSet& columns, bool reuses);
void limitSorts(const QueryPtr& root);
/// Collective.
ColumnTypes bindTypes(const QueryPtr& root);
void foldConstants(const QueryPtr& root);
QueryPtr pushDownFilters(const QueryPtr& root, const ColumnTypes& types);
void limitWindows(const QueryPtr& root);
void findContradictions(const QueryPtr& root, const ColumnTypes& types);
/// Collective.
void estimateSizes(Runtime& runtime, const QueryPtr& root, const ColumnTypes& types);
void orderJoins(const QueryPtr& root, const ColumnTypes& types);
void addRuntimeFilters(const QueryPtr& root, const ColumnTypes& types);
void shareScans(const QueryPtr& root, const ColumnTypes& types);
void shareExpressions(const QueryPtr& root);

/// The estimate for a join, from those of its inputs.
Estimate estimateJoin(const Join& join, const Estimate& left, const Estimate& right);
/// Whether it is worth dropping the rows of `large` whose keys are not in `small`, before they reach a join.
bool paysToFilter(const QueryNode& large, const QueryNode& small);
/// `large`, without most of the rows whose keys are not in `small`. In `keys`, side 0 is the large one.
QueryPtr withRuntimeFilter(const Step& step, const QueryPtr& large, const QueryPtr& small, std::vector<JoinKey> keys);

}  // namespace faro::detail
