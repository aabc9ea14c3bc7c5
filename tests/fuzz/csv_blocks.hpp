#pragma once

#include <faro/faro.hpp>
#include <optional>
#include <string>
#include <vector>

/// A file's rows as text, or nothing if it is refused. The block size must make no difference.
inline std::optional<std::vector<faro::Row>> rowsInBlocks(const faro::Context& ctx, const std::string& path,
                                                          long blockSize) {
  try {
    std::vector<faro::Row> rows = ctx.readCsv(path, {.blockSize = blockSize}).collect();
    for (faro::Row& row : rows) {
      for (faro::Value& value : row) value = std::to_string(value.index()) + faro::toString(value);
    }
    return rows;
  } catch (const faro::Error&) {
    return std::nullopt;
  }
}
