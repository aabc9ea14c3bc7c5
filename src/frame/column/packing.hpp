#pragma once

#include "frame/column/vector.hpp"

// Between flat columns and narrow codes.

namespace faro::detail {

/// The column as packed codes or as floats if it fits either, and otherwise as it is.
Vector pack(const ColumnPtr& column);
/// For a vector that has codes.
ColumnPtr unpack(const Vector& vector);

/// No cell of a vector of longs is further from 0.
double magnitudeBound(const Vector& longs);

std::size_t longestText(const Column& column);

}  // namespace faro::detail
