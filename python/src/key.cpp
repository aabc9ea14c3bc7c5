#include "key.hpp"

#include <cmath>

namespace faro::python {
namespace {

using detail::mix;

bool isSequence(PyObject* object) { return PyTuple_Check(object) || PyList_Check(object); }
bool areAlikeSequences(PyObject* a, PyObject* b) {
  return (PyTuple_Check(a) && PyTuple_Check(b)) || (PyList_Check(a) && PyList_Check(b));
}

bool isNan(PyObject* object) {
  if (PyFloat_Check(object)) return std::isnan(PyFloat_AS_DOUBLE(object));
  const PyNumberMethods* const number = Py_TYPE(object)->tp_as_number;
  // As numpy's float32 and Decimal are.
  const bool mayBe = !PyLong_Check(object) && number != nullptr && number->nb_float != nullptr;
  return mayBe && checked(PyObject_IsTrue(checked(PyObject_RichCompare(object, object, Py_NE)).ptr())) != 0;
}

/// Raises a RecursionError where a list holds itself.
struct Nested {
  Nested() {
    if (Py_EnterRecursiveCall(" in a key") != 0) throwPythonError();
  }
  Nested(const Nested&) = delete;
  ~Nested() { Py_LeaveRecursiveCall(); }
};

std::uint64_t hashOfText(PyObject* text) {
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(text, &size)) return detail::checksum(std::string_view(bytes, size));
  PyErr_Clear();  // it has a lone surrogate
  return detail::checksum(bytesIn(checked(PyObject_ASCII(text))));
}

std::uint64_t hashOfValue(PyObject* key, bool isStrict) {
  if (PyUnicode_Check(key)) return hashOfText(key);
  // Python hashes equal numbers alike, whatever their types, and with no salt.
  if (PyLong_CheckExact(key)) return PyObject_Hash(key);
  if (PyFloat_Check(key)) return isNan(key) ? detail::kStir : PyObject_Hash(key);
  if (PyBytes_Check(key)) return detail::checksum(std::string_view(PyBytes_AS_STRING(key), PyBytes_GET_SIZE(key)));
  if (key == Py_None) return detail::kGolden;
  const Nested nested;
  std::uint64_t hash = detail::kGolden;
  if (isSequence(key)) {
    for (Py_ssize_t i = 0; i < Py_SIZE(key); ++i)
      hash = mix(hash + hashOfValue(PySequence_Fast_GET_ITEM(key, i), isStrict)) + 1;
  } else if (PyAnySet_Check(key)) {
    forEachItem(key, [&](const nb::object& item) { hash += mix(hashOfValue(item.ptr(), isStrict)); });
  } else if (PyDict_Check(key)) {
    forEachItem(checked(PyDict_Items(key)), [&](const nb::object& item) { hash += hashOfValue(item.ptr(), isStrict); });
  } else {
    static const auto* const plainKey = new Function(helperNamed("plain_key"));
    return hashOfValue((*plainKey)(nb::handle(key), nb::bool_(isStrict)).ptr(), isStrict);
  }
  return hash;
}

bool holds(PyObject* a, int comparison, PyObject* b) {
  return checked(PyObject_RichCompareBool(a, b, comparison)) != 0;
}

bool areEqual(PyObject* a, PyObject* b) {
  if (a == b) return true;
  if (!areAlikeSequences(a, b)) return holds(a, Py_EQ, b) || (isNan(a) && isNan(b));
  if (Py_SIZE(a) != Py_SIZE(b)) return false;
  const Nested nested;
  for (Py_ssize_t i = 0; i < Py_SIZE(a); ++i) {
    if (!areEqual(PySequence_Fast_GET_ITEM(a, i), PySequence_Fast_GET_ITEM(b, i))) return false;
  }
  return true;
}

bool isLess(PyObject* a, PyObject* b) {
  if (a == Py_None || b == Py_None) return b != Py_None;
  if (PyAnySet_Check(a)) throw nb::type_error("sets have no order to sort by: use a sorted tuple");
  if (!areAlikeSequences(a, b)) return holds(a, Py_LT, b) || (isNan(b) && !isNan(a));
  const Nested nested;
  for (Py_ssize_t i = 0; i < std::min(Py_SIZE(a), Py_SIZE(b)); ++i) {
    PyObject* const ours = PySequence_Fast_GET_ITEM(a, i);
    PyObject* const theirs = PySequence_Fast_GET_ITEM(b, i);
    if (!areEqual(ours, theirs)) return isLess(ours, theirs);
  }
  return Py_SIZE(a) < Py_SIZE(b);
}

}  // namespace

std::int64_t hashByValue(PyObject* key) { return static_cast<std::int64_t>(hashOfValue(key, true)); }
std::int64_t digestOf(PyObject* object) { return static_cast<std::int64_t>(hashOfValue(object, false)); }

bool operator==(const Key& a, const Key& b) { return areEqual(a.ptr(), b.ptr()); }
bool operator<(const Key& a, const Key& b) { return isLess(a.ptr(), b.ptr()); }

}  // namespace faro::python

template <>
void faro::detail::hashPartitions<faro::python::Key>(Keys keys, std::uint64_t partitions, std::uint32_t* out) {
  std::vector<std::int64_t> hashes(keys.count);
  for (std::size_t i = 0; i < keys.count; ++i) hashes[i] = python::hashByValue(keys.at<python::Key>(i).ptr());
  hashPartitions<std::int64_t>({.first = hashes.data(), .stride = sizeof hashes[0], .count = keys.count}, partitions,
                               out);
}
