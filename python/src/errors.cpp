#include "errors.hpp"

#include "comm/interruption.hpp"
#include "comm/mpi_session.hpp"
#include "faro/core/error.hpp"

namespace faro::python {
namespace {

// These last as long as the interpreter.
nb::handle errorType;
nb::handle abandonedType;

/// The KeyboardInterrupt or SystemExit that is failing the current action.
nb::handle pendingExit;

void raiseError(const Error& error) {
  if (const nb::object exit = nb::steal(std::exchange(pendingExit, {}))) {
    PyErr_SetObject(exit.type().ptr(), exit.ptr());
    return;
  }
  const std::string_view message = error.what();  // which may quote data that is not UTF-8
  const nb::object text = nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "backslashreplace"));
  PyErr_SetObject(errorType.ptr(), text.ptr());
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const nb::python_error&) {
    std::exchange(pendingExit, {}).dec_ref();  // no action took it
    throw;
  } catch (const Stopped& stop) {
    if (detail::MpiSession::rank() == 0) fmt::print(stderr, "faro: {}\n", stop.what());
    PyErr_SetObject(PyExc_SystemExit, nb::int_(kRequeueStatus).ptr());
  } catch (const Error& error) {
    raiseError(error);
  }
}

}  // namespace

void throwPythonError() {
  nb::python_error error;
  if (!pendingExit && (error.matches(PyExc_KeyboardInterrupt) || error.matches(PyExc_SystemExit)))
    pendingExit = error.value().inc_ref();
  throw std::move(error);
}

void raiseAbandoned() {
  PyErr_SetString(abandonedType.ptr(), "the action has failed elsewhere");
  throw nb::python_error();
}

void bindErrors(nb::module_& module) {
  module.attr("Error") = errorType = PyErr_NewExceptionWithDoc(
      "faro.Error", "What Faro raises. An action raises it on every rank, with the same message.", nullptr, nullptr);
  abandonedType = PyErr_NewException("faro.Abandoned", PyExc_BaseException, nullptr);
  nb::register_exception_translator(translate);
  detail::checkForInterruption = [] {
    if (PyGILState_Check() != 0) checked(PyErr_CheckSignals());
  };
}

}  // namespace faro::python
