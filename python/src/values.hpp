#pragma once

#include <optional>

#include "errors.hpp"
#include "faro/frame/value.hpp"

// Between a frame's cells and Python's values. A timestamp is a naive datetime in UTC.

namespace faro::python {

nb::object toPython(const Value& value);
nb::object tupleOf(const Row& row);

/// Throws if no column can hold it.
Value valueOf(nb::handle object);
/// Throws unless a column of that type holds it exactly.
Value valueAs(Type type, nb::handle object);
/// The type of a column of these objects, or nothing if they are all null.
std::optional<Type> typeOfAll(nb::handle objects);

}  // namespace faro::python
