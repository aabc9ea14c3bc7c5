#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "errors.hpp"
#include "faro/core/function_ref.hpp"
#include "faro/core/site.hpp"

// Calls from the user's program, and calls back into it.

namespace faro::python {

using detail::FunctionRef;
using detail::Step;

/// The line of the user's own code that is calling Faro.
Site caller();
/// A call of that name from that line.
Step stepCalled(const std::string& name);

/// A function of the user's that a plan holds.
class Function {
 public:
  explicit Function(nb::handle function);

  template <class... Handles>
  nb::object operator()(const Handles&... arguments) const {
    const std::array<PyObject*, sizeof...(Handles)> pointers = {arguments.ptr()...};
    return checked(PyObject_Vectorcall(function_.get(), pointers.data(), pointers.size(), nullptr));
  }
  bool operator==(const Function& other) const {
    return checked(PyObject_RichCompareBool(function_.get(), other.function_.get(), Py_EQ)) != 0;
  }

 private:
  std::shared_ptr<PyObject> function_;
};

/// A function of the package's own module `faro._plain`.
Function helperNamed(const char* name);

template <class Visit>
void forEachItem(nb::handle iterable, const Visit& visit) {
  const nb::object iterator = checked(PyObject_GetIter(iterable.ptr()));
  while (nb::object item = nb::steal(PyIter_Next(iterator.ptr()))) visit(std::move(item));
  if (PyErr_Occurred() != nullptr) throwPythonError();
}

/// Gives `start` a Python iterator over what `next` gives, up to a null object, and emits the items of its result.
void pipeThrough(FunctionRef<nb::object()> next, FunctionRef<nb::object(nb::handle iterator)> start,
                 FunctionRef<void(nb::object)> emit);

// Bytes that are not UTF-8 pass through a str unchanged, as they do in the names of files.
nb::object strOf(std::string_view bytes);
std::string bytesIn(nb::handle text);

void bindCalls(nb::module_& module);

}  // namespace faro::python
