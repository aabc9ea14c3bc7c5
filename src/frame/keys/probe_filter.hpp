#pragma once

#include <utility>

#include "frame/column/backoff.hpp"
#include "frame/keys/key_filter.hpp"

namespace faro::detail {

/// Drops the probe rows whose keys a KeyFilter rules out. While most rows pass, it tests only a chunk now and then.
class ProbeFilter {
 public:
  explicit ProbeFilter(KeyFilter filter) : filter_(std::move(filter)) {}

  Chunk apply(const Chunk& chunk, const Positions& keys) {
    if (!backoff_.shouldTry()) return chunk;
    const RowSet passed = filter_.mayContain(chunk.only(keys));
    const bool paid = passed.count() <= chunk.rows / 2;
    backoff_.noteTry(paid);
    return paid ? chunk.filtered(passed) : chunk;
  }

 private:
  KeyFilter filter_;
  Backoff backoff_{63};
};

}  // namespace faro::detail
