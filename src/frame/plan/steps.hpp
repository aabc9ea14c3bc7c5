#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frame/plan/plan.hpp"

// The operations on frames. Each checks its names at once, and its types when it is opened.

namespace faro::detail {

PlanPtr selectPlan(const PlanPtr& input, const Step& step, const std::vector<Expr>& columns);
PlanPtr filterPlan(const PlanPtr& input, const Step& step, const Expr& condition);
/// Fills the nulls of each column whose type suits the value.
PlanPtr fillPlan(const PlanPtr& input, const Step& step, const Value& value);
PlanPtr limitPlan(const PlanPtr& input, const Step& step, std::int64_t rows);
PlanPtr cachePlan(const PlanPtr& input, const Step& step);
PlanPtr coalescePlan(const PlanPtr& input, const Step& step, int partitions);
PlanPtr unionPlan(const PlanPtr& first, const PlanPtr& second, const Step& step);

enum class Arrangement : std::uint8_t {
  dealt,  ///< in turn, with no keys
  hashed,
  sorted,
  sortedWithin  ///< each partition by itself
};
/// With no count, it keeps the input's.
PlanPtr arrangePlan(const PlanPtr& input, const Step& step, Arrangement arrangement, const std::vector<Expr>& keys,
                    std::optional<int> partitions);

PlanPtr aggregatePlan(const PlanPtr& input, const Step& step, const std::vector<Expr>& keys,
                      const std::vector<Expr>& results);

struct JoinKey {
  Expr left;
  Expr right;
  bool merges = false;  ///< the two columns become one
  bool nullsMatch = false;
};
/// `how` is one of Spark's names. With no keys, every row matches every row.
PlanPtr joinPlan(const PlanPtr& left, const PlanPtr& right, const Step& step, const std::vector<JoinKey>& keys,
                 const std::string& how);

/// Each column under its own name.
std::vector<Expr> everyColumn(const Plan& plan);

}  // namespace faro::detail
