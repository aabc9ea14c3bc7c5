#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "faro/exec/runtime.hpp"
#include "faro/io/names.hpp"

namespace faro {

/// An HDF5 attribute: one number or string, or a list of them.
class Attribute {
 public:
  using Values = std::variant<std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>>;

  Attribute() = default;
  Attribute(Values values, bool isScalar) : values_(std::move(values)), isScalar_(isScalar) {}
  template <class T>
    requires(std::is_arithmetic_v<T> || std::is_convertible_v<T, std::string>)
  Attribute(T value) : Attribute(std::vector{value}) {
    isScalar_ = true;
  }
  template <class T>
  Attribute(const std::vector<T>& values) {
    using Element = std::conditional_t<std::is_integral_v<T>, std::int64_t,
                                       std::conditional_t<std::is_floating_point_v<T>, double, std::string>>;
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(std::uint64_t))
      checkSigned({values.begin(), values.end()});
    values_ = std::vector<Element>(values.begin(), values.end());
  }

  // Each throws a faro::Error if the attribute is not what it asks for.
  double number() const;
  std::int64_t integer() const;
  const std::string& text() const;
  std::vector<double> numbers() const;

  const Values& values() const { return values_; }
  bool isScalar() const { return isScalar_; }
  bool operator==(const Attribute&) const = default;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & values_ & isScalar_;
  }

 private:
  static void checkSigned(const std::vector<std::uint64_t>& values);

  Values values_;
  bool isScalar_ = false;
};

using Attributes = std::map<std::string, Attribute>;

/// A group or a dataset.
struct Hdf5Object {
  bool isDataset = false;
  std::string type;  ///< as in "float64" or "{id: int32, name: string}"
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> chunks;  ///< empty unless the dataset is chunked
  Attributes attributes;             ///< those that are numbers or strings

  /// Throws a faro::Error that lists the attributes if there is no such one.
  const Attribute& attribute(const std::string& name) const;
};

struct Hdf5File {
  std::string path;
  std::map<std::string, Hdf5Object> objects;  ///< by full name, as in "/" and "/particles/mass"

  /// The leading slash may be left out. Throws a faro::Error that lists the objects if there is no such one.
  const Hdf5Object& at(const std::string& name) const;
};

namespace detail {

/// An action.
std::vector<Hdf5File> describeHdf5(Runtime& runtime, const Step& step, const Paths& paths);

}  // namespace detail
}  // namespace faro
