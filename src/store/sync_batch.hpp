#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <vector>

#include "core/file.hpp"

namespace faro::detail {

/// Makes many small files durable together. The disk writes them while the caller goes on, and their syncs then run
/// side by side. Syncing each in turn would wait for one commit of the journal, or one trip to the server, apiece.
class SyncBatch {
 public:
  /// The file stays open until it is synced, since only its own descriptor is sure to report a failed write.
  void add(std::unique_ptr<File> file);
  /// For a folder that has gained a name.
  void addFolder(std::filesystem::path folder) { folders_.insert(std::move(folder)); }
  void sync();

 private:
  void syncOpenFiles();

  std::vector<std::unique_ptr<File>> files_;
  std::set<std::filesystem::path> folders_;
};

}  // namespace faro::detail
