#pragma once

#include "errors.hpp"

namespace faro::python {

/// One of the library's structs of options, from keyword arguments that are named as its members are. One that is None
/// keeps its default, and an unknown one is a TypeError.
template <class Options>
Options optionsIn(const nb::dict& given);

}  // namespace faro::python
