#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faro/frame/arrow_abi.hpp"
#include "frame/arrow/cell_formats.hpp"
#include "frame/expr/bind.hpp"
#include "io/stored_form.hpp"

// Between a frame's columns and an Arrow schema.

namespace faro::detail {

/// Owns one of the C interface's structs.
template <class Struct>
struct Released : Struct {
  Released() : Struct{} {}
  Released(Released&& other) noexcept : Struct(other) { other.release = nullptr; }
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

/// A field that is no struct. The fields of a struct are called `struct.field`.
struct ArrowColumn {
  std::string name;
  std::vector<std::size_t> path{};  ///< among the children of each struct on the way
  std::size_t leaf = 0;             ///< how many fields before it have no children
  std::optional<Type> type{};       ///< nothing if a frame cannot hold it
  ArrowForm form{};

  /// Throws if it has no type.
  Slot slot() const;
};

/// Their names all differ.
std::vector<ArrowColumn> columnsIn(const ArrowSchema& schema);

/// The one that a column was read in, if it is unchanged.
ArrowForm arrowFormOf(const Slot& slot);
void exportSchema(const std::vector<std::string>& names, const std::vector<ArrowForm>& forms, ArrowSchema& out);

inline bool isListFormat(std::string_view format) {
  return format == "+l" || format == "+L" || format.starts_with("+w:");
}

}  // namespace faro::detail
