#include "faro/exec/record_type.hpp"

namespace faro::detail {

static_assert(kMostBatchRecords <= RowBuffer::kMostRows);

void RecordType::replay(Comm& comm, const Slice& slice, Sink sink, const bool& stop) const {
  RunReader reader(slice);
  decode(comm, [&] { return stop ? std::nullopt : reader.next(); }, sink);
}

}  // namespace faro::detail
