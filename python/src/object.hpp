#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "calls.hpp"
#include "faro/record/footprint.hpp"

// Python objects as the engine's records. They stay objects from one local step to the next, and are encoded only to be
// stored or sent.

namespace faro::python {

class Object {
 public:
  Object() = default;
  Object(nb::object object) : object_(std::move(object)) {}

  PyObject* ptr() const { return object_ ? object_.ptr() : Py_None; }
  nb::object get() const { return nb::borrow(ptr()); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    if constexpr (std::is_same_v<Archive, detail::MeasuringArchive>) {
      archive.total += footprintOf(ptr());
    } else if constexpr (Archive::is_loading::value) {
      object_ = load(archive);
    } else {
      save(archive, ptr(), 0);
    }
  }

 private:
  /// Pickle is slow to start, so the commonest types have encodings of their own.
  enum class Tag : std::uint8_t { none, integer, real, text, bytes, tuple, list, pickled };

  /// The tag, and for some tags what the object holds. The text lasts until the next call.
  struct Parts {
    Tag tag;
    std::int64_t integer = 0;
    const std::string* text = nullptr;
  };

  static Parts partsOf(PyObject* object, int depth);
  static nb::object load(detail::LoadingArchive& archive);
  /// A guess that takes constant time for each level of nesting.
  static std::size_t footprintOf(PyObject* object, int depth = 0);

  // A sort guesses the order of keys from these fields too.
  template <class Archive>
  static void save(Archive& archive, PyObject* object, int depth) {
    const Parts parts = partsOf(object, depth);
    archive & parts.tag;
    if (parts.text != nullptr) archive&* parts.text;
    if (parts.tag == Tag::integer) archive & parts.integer;
    if (parts.tag == Tag::real) archive& PyFloat_AS_DOUBLE(object);
    if (parts.tag == Tag::tuple || parts.tag == Tag::list) {
      archive& static_cast<std::uint32_t>(parts.integer);
      for (std::int64_t i = 0; i < parts.integer; ++i) save(archive, PySequence_Fast_GET_ITEM(object, i), depth + 1);
    }
  }

  nb::object object_;
};

}  // namespace faro::python
