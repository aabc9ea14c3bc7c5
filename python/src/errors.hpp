#pragma once

#include <nanobind/nanobind.h>

// Exceptions on their way between Python and the engine.

namespace nb = nanobind;

namespace faro::python {

/// Throws Python's current exception. In an action it becomes a faro.Error on every rank, with its traceback as the
/// message. A KeyboardInterrupt or a SystemExit stays itself on the rank that had it.
[[noreturn]] void throwPythonError();

/// For the result of a C API call that gives a new reference.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) [[unlikely]]
    throwPythonError();
  return nb::steal(result);
}

/// For one that gives a negative number on failure.
inline int checked(int result) {
  if (result < 0) [[unlikely]]
    throwPythonError();
  return result;
}

/// Raises what unwinds a user's function once the action has failed. `except Exception` lets it pass.
[[noreturn]] void raiseAbandoned();

void bindErrors(nb::module_& module);

}  // namespace faro::python
