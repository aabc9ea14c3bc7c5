#pragma once

#include "faro/frame/arrow_abi.hpp"
#include "frame/column/chunk.hpp"
#include "io/stored_form.hpp"

namespace faro::detail {

/// Makes a record batch that keeps the columns, and points into them where their layout is that of their form. They
/// must own their cells.
void exportBatch(const Chunk& chunk, const std::vector<ArrowForm>& forms, ArrowArray& out);

}  // namespace faro::detail
