#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/calendar.hpp"
#include "faro/io/shape.hpp"

namespace faro::detail {

/// An HDF5 attribute, just as it was.
struct StoredAttribute {
  std::string type;  ///< from H5Tencode
  std::vector<std::uint64_t> shape;
  std::string bytes{};
  std::vector<std::string> texts{};  ///< in place of the bytes, for strings of any length

  bool operator==(const StoredAttribute&) const = default;
};

using StoredAttributes = std::map<std::string, StoredAttribute>;

/// A column's type in Arrow, and so in Parquet.
struct ArrowForm {
  std::string format{};  ///< of its cells or elements, as the C data interface spells it. Empty if there is none
  std::string listFormat{};
  std::string metadata{};     ///< as that interface encodes it
  std::string indexFormat{};  ///< if it is a dictionary
  /// The values of a dictionary whose order has a meaning, as pandas' ordered categories have. It may be ordered
  /// before they are known.
  std::optional<std::vector<std::string>> categories{};
  bool isRequired = false;

  bool operator==(const ArrowForm&) const = default;
};

/// How a file held a column, so that it can be written back the same way.
struct StoredForm {
  Shape::Form number = Shape::Form::signedInteger;
  std::size_t bytes = 0;  ///< of such a number, or 0 if the column's own type must serve
  /// If it is one element of an array in each row: the array's name and shape, and its place there.
  std::string array{};
  std::vector<std::uint64_t> axes{};
  std::size_t element = 0;
  StoredAttributes attributes{};
  ArrowForm arrow{};
  /// If its cells are dates as text, since only a model's calendar has them.
  std::optional<Calendar> calendar{};
  bool isDescending = false;  ///< as a grid's coordinate

  /// What holds for a column that has the cells of both.
  StoredForm commonWith(const StoredForm& other) const {
    StoredForm both = *this;
    if (number != other.number || bytes != other.bytes) both.bytes = 0;
    if (array != other.array || axes != other.axes || element != other.element) both.axes.clear();
    if (arrow.format != other.arrow.format || arrow.listFormat != other.arrow.listFormat) both.arrow = {};
    if (arrow.metadata != other.arrow.metadata) both.arrow.metadata.clear();
    if (arrow.categories != other.arrow.categories) both.arrow.categories.reset();
    if (calendar != other.calendar) both.calendar.reset();
    both.arrow.isRequired &= other.arrow.isRequired;
    std::erase_if(both.attributes, [&](const auto& ours) {
      const auto theirs = other.attributes.find(ours.first);
      return theirs == other.attributes.end() || theirs->second != ours.second;
    });
    return both;
  }
};

}  // namespace faro::detail
