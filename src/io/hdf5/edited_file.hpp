#pragma once

#include <memory>
#include <string>

#include "io/hdf5/handle.hpp"

namespace faro::detail::hdf5 {

/// An HDF5 file that is open for changes, or is new if it was empty.
///
/// Once a write has failed, HDF5 cannot close a file, and crashes when the process ends. So this one goes through a
/// driver that keeps such failures from HDF5, and reports them here.
class EditedFile {
 public:
  /// `creation` has the properties for a file that is new.
  explicit EditedFile(const std::string& path, hid_t creation = H5P_DEFAULT);
  ~EditedFile();

  operator hid_t() const { return file_; }
  /// Throws if a write has failed. Writes are held in memory from then on, so call it often.
  void checkWrites() const;
  /// Makes the changes durable.
  void close();

 private:
  class Driver;

  Quiet quiet_;
  std::unique_ptr<Driver> driver_;
  Handle file_;
};

}  // namespace faro::detail::hdf5
