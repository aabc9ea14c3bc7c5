#pragma once

#include "frame/expr/bind.hpp"
#include "io/stored_form.hpp"

namespace faro::detail {

/// Nothing unless the column's cells are ModelTimes.
inline std::optional<Calendar> calendarOf(const Slot& slot) {
  return slot.stored ? slot.stored->calendar : std::nullopt;
}

}  // namespace faro::detail
