#pragma once

#include <functional>

#include "frame/logical/frame.hpp"

namespace faro::detail {

/// Where a query's tables come from. The functions are collective.
struct Catalog {
  std::vector<std::pair<std::string, Frame>> tables;
  std::function<Frame(const std::string& path)> open;
  /// A column `id` that counts from `start` to before `end`.
  std::function<Frame(std::int64_t start, std::int64_t end)> range;
  /// Rows that every rank knows.
  std::function<Frame(const Chunk& rows, std::vector<std::string> names)> constants;
};

/// Builds the logical plan with the operations that a DataFrame's methods use.
Frame planSql(const std::string& query, const Step& step, Catalog catalog);

}  // namespace faro::detail
