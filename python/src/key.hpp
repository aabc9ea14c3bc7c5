#pragma once

#include "faro/partition/hash_partitioner.hpp"
#include "faro/record/order.hpp"
#include "object.hpp"

// Python objects as keys. They compare as in Python, so 1 meets 1.0. But all NaNs are one key, which sorts last, and
// None sorts first.

namespace faro::python {

/// The same in every process, which Python's own hash of a str is not. A whole number's is mostly itself. Throws a
/// TypeError for an object that has no value to go by.
std::int64_t hashByValue(PyObject* key);
/// As hashByValue, but such objects are all alike.
std::int64_t digestOf(PyObject* object);

struct Key : Object {
  using Object::Object;
};

bool operator==(const Key& a, const Key& b);
bool operator<(const Key& a, const Key& b);

}  // namespace faro::python

template <>
struct std::hash<faro::python::Key> {
  std::size_t operator()(const faro::python::Key& key) const { return faro::python::hashByValue(key.ptr()); }
};

namespace faro::detail {

/// Equal keys do sort side by side.
template <>
struct LacksOwnEquality<python::Key> {
  static constexpr bool kWhole = true;
  static constexpr bool kAccepts = true;
};

/// Whole numbers go where they would in C++, so that a run of them fills the partitions evenly.
template <>
void hashPartitions<python::Key>(Keys keys, std::uint64_t partitions, std::uint32_t* out);

}  // namespace faro::detail
