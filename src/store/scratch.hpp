#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace faro::detail {

/// If none is given, the first of SLURM_TMPDIR, TMPDIR, /tmp and /var/tmp that is on a real disk.
std::string scratchFolder(const std::string& given);

/// A rank's one spill file. It has no name, so it is private and vanishes however the process ends.
class Scratch {
 public:
  explicit Scratch(const std::string& folder);

  /// Stores the bytes, and returns their offset.
  std::uint64_t write(std::string_view bytes);
  void read(std::uint64_t offset, char* to, std::size_t count) const;
  void release(std::uint64_t offset, std::uint64_t count) noexcept;

 private:
  std::unique_ptr<File> file_;
  std::map<std::uint64_t, std::uint64_t> gaps_;  // offset to length
  std::uint64_t end_ = 0;
};

}  // namespace faro::detail
