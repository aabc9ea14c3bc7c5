#include "object.hpp"

#include "faro/core/error.hpp"

namespace faro::python {
namespace {

// They are never destroyed, since the interpreter ends first.
const Function& dumps() {
  static const auto* const function = new Function(nb::module_::import_("pickle").attr("dumps"));
  return *function;
}
const Function& loads() {
  static const auto* const function = new Function(nb::module_::import_("pickle").attr("loads"));
  return *function;
}

std::string& scratch() {
  static std::string text;
  return text;
}

const std::string* held(const char* bytes, Py_ssize_t size) {
  detail::refill(scratch(), {bytes, static_cast<std::size_t>(size)});
  return &scratch();
}

const std::string* heldBytes(PyObject* bytes) { return held(PyBytes_AS_STRING(bytes), PyBytes_GET_SIZE(bytes)); }

template <class T>
T read(detail::LoadingArchive& archive) {
  T value{};
  archive & value;
  return value;
}

}  // namespace

Object::Parts Object::partsOf(PyObject* object, int depth) {
  constexpr int kMaxDepth = 4;  // a list may hold itself, which pickle can follow
  if (object == Py_None) return {.tag = Tag::none};
  if (PyFloat_CheckExact(object)) return {.tag = Tag::real};
  if (PyBytes_CheckExact(object)) return {.tag = Tag::bytes, .text = heldBytes(object)};
  if (PyLong_CheckExact(object)) {
    int overflow = 0;
    const std::int64_t integer = PyLong_AsLongAndOverflow(object, &overflow);
    if (overflow == 0) return {.tag = Tag::integer, .integer = integer};
  } else if (PyUnicode_CheckExact(object)) {
    Py_ssize_t size = 0;
    if (const char* text = PyUnicode_AsUTF8AndSize(object, &size)) return {.tag = Tag::text, .text = held(text, size)};
    PyErr_Clear();  // it has a lone surrogate
  } else if (PyTuple_CheckExact(object) || PyList_CheckExact(object)) {
    if (depth < kMaxDepth && std::in_range<std::uint32_t>(Py_SIZE(object)))
      return {.tag = PyTuple_CheckExact(object) ? Tag::tuple : Tag::list, .integer = Py_SIZE(object)};
  }
  try {
    return {.tag = Tag::pickled, .text = heldBytes(dumps()(nb::handle(object)).ptr())};
  } catch (const nb::python_error& error) {
    detail::fail("a {} has to be stored or sent, but cannot be pickled: {}", Py_TYPE(object)->tp_name, error.what());
  }
}

nb::object Object::load(detail::LoadingArchive& archive) {
  const Tag tag = read<Tag>(archive);
  if (tag == Tag::none) return nb::none();
  if (tag == Tag::integer) return checked(PyLong_FromLong(read<std::int64_t>(archive)));
  if (tag == Tag::real) return checked(PyFloat_FromDouble(read<double>(archive)));
  if (tag == Tag::tuple || tag == Tag::list) {
    const auto size = read<std::uint32_t>(archive);
    nb::object items = checked(tag == Tag::tuple ? PyTuple_New(size) : PyList_New(size));
    for (std::uint32_t i = 0; i < size; ++i) {
      PyObject* const item = load(archive).release().ptr();
      tag == Tag::tuple ? PyTuple_SET_ITEM(items.ptr(), i, item) : PyList_SET_ITEM(items.ptr(), i, item);
    }
    return items;
  }
  std::string& text = scratch();
  archive & text;
  if (tag == Tag::text) return strOf(text);
  nb::object bytes = checked(PyBytes_FromStringAndSize(text.data(), std::ssize(text)));
  return tag == Tag::bytes ? bytes : loads()(bytes);
}

std::size_t Object::footprintOf(PyObject* object, int depth) {
  constexpr std::size_t kNumberBytes = 32;
  constexpr std::size_t kHeaderBytes = 64;
  constexpr std::size_t kEntryBytes = 128;  // of a set or a dict, with a small key
  constexpr Py_ssize_t kSampledItems = 4;
  constexpr int kMaxDepth = 4;
  if (PyLong_Check(object) || PyFloat_CheckExact(object) || object == Py_None) return kNumberBytes;
  if (PyUnicode_Check(object)) return kHeaderBytes + (PyUnicode_GET_LENGTH(object) * PyUnicode_KIND(object));
  if (depth == kMaxDepth) return kEntryBytes;
  if (PyTuple_Check(object) || PyList_Check(object)) {
    const Py_ssize_t size = Py_SIZE(object);
    const Py_ssize_t sampled = std::min(size, kSampledItems);
    std::size_t bytes = 0;
    for (Py_ssize_t i = 0; i < sampled; ++i)
      bytes += sizeof(PyObject*) + footprintOf(PySequence_Fast_GET_ITEM(object, i * size / sampled), depth + 1);
    return kHeaderBytes + (size == sampled ? bytes : bytes / sampled * size);
  }
  if (PyAnySet_Check(object)) return kEntryBytes * (2 + PySet_GET_SIZE(object));
  if (PyDict_Check(object)) {
    Py_ssize_t position = 0;
    Py_ssize_t sampled = 0;
    std::size_t bytes = 0;
    for (PyObject* value = nullptr; sampled < kSampledItems && PyDict_Next(object, &position, nullptr, &value) != 0;
         ++sampled)
      bytes += kEntryBytes + footprintOf(value, depth + 1);
    return kHeaderBytes + (sampled == 0 ? 0 : bytes / sampled * PyDict_GET_SIZE(object));
  }
  if (Py_buffer view; PyObject_CheckBuffer(object) != 0 && PyObject_GetBuffer(object, &view, PyBUF_STRIDES) == 0) {
    const auto bytes = static_cast<std::size_t>(view.len);
    PyBuffer_Release(&view);
    return kEntryBytes + bytes;
  }
  PyErr_Clear();
  const nb::object fields = nb::getattr(object, "__dict__", nb::none());
  return kHeaderBytes + footprintOf(fields.ptr(), depth + 1);
}

}  // namespace faro::python
