#pragma once

#include "faro/io/hdf5_writer.hpp"
#include "io/hdf5/handle.hpp"

namespace faro::detail::hdf5 {

/// Throws if the options' attributes for groups cannot be written, or would change others without leave to overwrite.
void checkGroupAttributes(hid_t file, const Hdf5SaveOptions& options);
/// It makes the groups that are absent.
void writeGroupAttributes(hid_t file, const Hdf5SaveOptions& options);

}  // namespace faro::detail::hdf5
