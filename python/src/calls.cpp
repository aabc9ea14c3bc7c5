#include "calls.hpp"

#include <exception>
#include <optional>
#include <unordered_set>

namespace faro::python {
namespace {

/// Plans point to their names for as long as the process lasts.
const char* interned(std::string text) {
  static std::unordered_set<std::string> known;
  return known.insert(std::move(text)).first->c_str();
}

bool isInPackage(PyFrameObject* frame) {
  const nb::dict globals = nb::steal<nb::dict>(PyFrame_GetGlobals(frame));
  return bytesIn(nb::str(globals.get("__name__", nb::none()))).starts_with("faro.");
}

/// The iterator of `pipeThrough`. The engine's exceptions cannot pass through Python, so they wait here.
struct Feed {
  nb::object take() {
    if (!next) throw std::runtime_error("a partition can be read only while the function that was given it runs");
    if (!error) {
      try {
        if (nb::object item = (*next)()) return item;
      } catch (...) {
        error = std::current_exception();
      }
    }
    if (error) raiseAbandoned();
    throw nb::stop_iteration();
  }

  std::optional<FunctionRef<nb::object()>> next;
  std::exception_ptr error{};
};

}  // namespace

Site caller() {
  const auto frameIn = [](const nb::object& object) { return reinterpret_cast<PyFrameObject*>(object.ptr()); };
  nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (frame && isInPackage(frameIn(frame)))
    frame = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(frameIn(frame))));
  if (!frame) return {{}, "<python>", 0};
  // Ranks compare their lines, and each may have its own copy of the program, so the folder is left out.
  const std::string path = bytesIn(frame.attr("f_code").attr("co_filename"));
  return {{}, interned(path.substr(path.rfind('/') + 1)), PyFrame_GetLineNumber(frameIn(frame))};
}

Step stepCalled(const std::string& name) { return {interned(name), caller()}; }

// The last owner may be a stream of Arrow's, on any thread.
Function::Function(nb::handle function)
    : function_(function.inc_ref().ptr(), [](PyObject* object) {
        const nb::gil_scoped_acquire gil;
        Py_DECREF(object);
      }) {
  if (PyCallable_Check(function.ptr()) == 0)
    throw nb::type_error(("expected a function, and got " + bytesIn(nb::repr(function))).c_str());
}

Function helperNamed(const char* name) { return Function(nb::module_::import_("faro._plain").attr(name)); }

void pipeThrough(FunctionRef<nb::object()> next, FunctionRef<nb::object(nb::handle)> start,
                 FunctionRef<void(nb::object)> emit) {
  const nb::object iterator = nb::cast(Feed{.next = next});
  Feed& feed = nb::cast<Feed&>(iterator);
  std::exception_ptr error;
  try {
    forEachItem(start(iterator), emit);
  } catch (...) {
    error = std::current_exception();
  }
  feed.next.reset();
  if (feed.error) error = std::exchange(feed.error, {});
  if (error) std::rethrow_exception(error);
}

nb::object strOf(std::string_view bytes) {
  return checked(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "surrogateescape"));
}

std::string bytesIn(nb::handle text) {
  const auto bytes = nb::borrow<nb::bytes>(checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  return {bytes.c_str(), bytes.size()};
}

void bindCalls(nb::module_& module) {
  nb::class_<Feed>(module, "Feed").def("__iter__", [](nb::object self) { return self; }).def("__next__", &Feed::take);
}

}  // namespace faro::python
