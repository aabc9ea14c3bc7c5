#pragma once

#include <string>
#include <vector>

#include "faro/frame/arrow_abi.hpp"
#include "frame/logical/frame.hpp"
#include "io/stored_form.hpp"

namespace faro::detail {

/// The computed rows of a frame, which a rank can read as Arrow streams, alone and as often as it likes.
struct StoredRows {
  /// An action. This rank's partitions.
  static StoredRows local(const Frame& frame, const Step& step);
  /// An action. All partitions, on every rank.
  static StoredRows all(const Frame& frame, const Step& step);

  ArrowArrayStream stream() const;

  std::vector<std::string> names;
  std::vector<ArrowForm> forms;
  Dictionaries dictionaries;
  NodePtr node;  ///< which owns the slice's store
  Slice slice;
};

}  // namespace faro::detail
