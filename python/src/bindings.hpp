#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "faro/frame/data_frame.hpp"

// The parts of the module `faro._core`. The package's Python adds PySpark's signatures and the docstrings.

namespace faro::python {

using Strings = std::vector<std::string>;
using Exprs = std::vector<Expr>;
/// The name and the type of each column.
using Schema = std::vector<std::pair<std::string, std::string>>;

void bindExpressions(nb::module_& module);
void bindFrameSteps(nb::class_<DataFrame>& frame);
void bindFrameActions(nb::class_<DataFrame>& frame);
void bindContext(nb::module_& module, nb::class_<Context>& context);
void bindReaders(nb::class_<Context>& context);
void bindArrow(nb::module_& module, nb::class_<Context>& context, nb::class_<DataFrame>& frame);
void bindRows(nb::module_& module, nb::class_<DataFrame>& frame);

}  // namespace faro::python
