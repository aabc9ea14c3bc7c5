#include "frame/stored_rows.hpp"

#include <cerrno>

#include "faro/ops/layout.hpp"
#include "frame/arrow/batches.hpp"
#include "frame/physical/planner.hpp"

namespace faro::detail {
namespace {

/// A stream's private data.
class BatchSource {
 public:
  explicit BatchSource(StoredRows rows) : rows_(std::move(rows)) {}

  static ArrowArrayStream streamOf(std::unique_ptr<BatchSource> source) {
    return {
        .get_schema =
            [](ArrowArrayStream* stream, ArrowSchema* out) {
              return attempt(stream,
                             [out](BatchSource& self) { exportSchema(self.rows_.names, self.rows_.forms, *out); });
            },
        .get_next = [](ArrowArrayStream* stream,
                       ArrowArray* out) { return attempt(stream, [out](BatchSource& self) { self.next(*out); }); },
        .get_last_error =
            [](ArrowArrayStream* stream) { return static_cast<BatchSource*>(stream->private_data)->error_.c_str(); },
        .release =
            [](ArrowArrayStream* stream) {
              delete static_cast<BatchSource*>(stream->private_data);
              stream->release = nullptr;
            },
        .private_data = source.release()};
  }

 private:
  /// No exception may pass through the caller, which may be C.
  static int attempt(ArrowArrayStream* stream, FunctionRef<void(BatchSource&)> body) {
    BatchSource& self = *static_cast<BatchSource*>(stream->private_data);
    try {
      body(self);
      return 0;
    } catch (...) {
      self.error_ = currentExceptionText();
      return EIO;
    }
  }

  void next(ArrowArray& out) {
    constexpr std::size_t kBatchBytes = 4 * kMiB;
    if (!reader_) reader_.emplace(rows_.slice);
    BatchBuilder batch;
    while (const std::optional<Run> run = batch.bytes() < kBatchBytes ? reader_->next() : std::nullopt)
      decodeChunks(run->bytes, rows_.dictionaries, [&](const Chunk& chunk) { batch.append(chunk); });
    out = {};
    if (batch.rows() > 0) batch.finish(rows_.forms, out);
  }

  StoredRows rows_;
  std::optional<RunReader> reader_;
  std::string error_;
};

}  // namespace

StoredRows StoredRows::local(const Frame& frame, const Step& step) {
  const Stream rows = planQuery(frame);
  const NodePtr stored = storedAsIs(step, rows);
  act(stored, step, [] {});
  return {frame.names, batchFormsOf(rows.layout.slots()), rows.layout.dictionaries(), stored,
          stored->slice(stored->owned())};
}

StoredRows StoredRows::all(const Frame& frame, const Step& step) {
  const Stream rows = planQuery(frame);
  const NodePtr replica = replicated(step, rows.node);
  act(replica, step, [] {});
  return {frame.names, batchFormsOf(rows.layout.slots()), {}, replica, wholeOf(*replica)};
}

ArrowArrayStream StoredRows::stream() const { return BatchSource::streamOf(std::make_unique<BatchSource>(*this)); }

}  // namespace faro::detail
