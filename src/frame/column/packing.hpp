#pragma once

#include "frame/column/vector.hpp"

// Between flat columns and narrow codes.

namespace faro::detail {

/// The column as packed codes or as floats if it fits either, and otherwise as it is.
Vector pack(const ColumnPtr& column);
/// For a vector that has codes.
ColumnPtr unpack(const Vector& vector);

/// For packed longs that all fit in 32 bits.
ColumnPtr unpackAsReals(const Vector& vector);

/// No cell of a vector of longs is further from 0.
double magnitudeBound(const Vector& longs);
inline bool fitIn32Bits(const Vector& longs) { return magnitudeBound(longs) < 0x1p31; }

std::size_t longestText(const Column& column);

}  // namespace faro::detail
