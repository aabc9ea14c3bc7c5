#include "store/sync_batch.hpp"

#include <aio.h>
#include <fcntl.h>

#include <cerrno>
#include <utility>

namespace faro::detail {
namespace {

constexpr std::size_t kMaxOpenFiles = 128;

/// Waits for a request, and returns its error number, or 0.
int resultOf(aiocb& request) {
  const aiocb* const waited = &request;
  while (aio_error(&request) == EINPROGRESS) aio_suspend(&waited, 1, nullptr);
  const int error = aio_error(&request);
  aio_return(&request);
  return error;
}

}  // namespace

void SyncBatch::add(std::unique_ptr<File> file) {
  if (files_.size() == kMaxOpenFiles) sync();
  file->startSync();
  files_.push_back(std::move(file));
}

void SyncBatch::sync() {
  syncOpenFiles();
  for (const std::filesystem::path& folder : std::exchange(folders_, {})) {
    if (files_.size() == kMaxOpenFiles) syncOpenFiles();
    files_.push_back(std::make_unique<File>(folder, O_RDONLY));
  }
  syncOpenFiles();
}

void SyncBatch::syncOpenFiles() {
  const std::vector<std::unique_ptr<File>> files = std::exchange(files_, {});
  std::vector<aiocb> requests(files.size());
  std::vector<int> errors(files.size());
  // A request may be refused, as when no more threads can start. That file and the rest are then synced in turn.
  std::size_t started = 0;
  for (; started < files.size(); ++started) {
    requests[started].aio_fildes = files[started]->descriptor();
    requests[started].aio_sigevent.sigev_notify = SIGEV_NONE;
    if (aio_fsync(O_SYNC, &requests[started]) != 0) break;
  }
  // Nothing may throw while a request still refers to `requests`.
  for (std::size_t i = 0; i < started; ++i) errors[i] = resultOf(requests[i]);
  for (std::size_t i = 0; i < files.size(); ++i) i < started ? files[i]->checkSync(errors[i]) : files[i]->sync();
}

}  // namespace faro::detail
