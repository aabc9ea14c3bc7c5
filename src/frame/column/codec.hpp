#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "faro/exec/node.hpp"
#include "frame/column/column_scan.hpp"

// Chunks as bytes, for stores and shuffles. Each column is at its narrowest, and is read back without a copy.
//
//   chunk header | a header for each column | each column's validity bits, codes or cells, and text | slack
//
// Every part is padded to 8 bytes. The count of a run of chunks is that of their rows.

namespace faro::detail {

/// For each column, the dictionary that writer and reader both have, if any. Other strings are written out.
using Dictionaries = std::vector<FutureDictionary>;

/// A chunk that is ready to be written.
class ChunkEncoder {
 public:
  ChunkEncoder(const Chunk& chunk, const Dictionaries& dictionaries);

  std::size_t bytes() const { return bytes_; }
  void write(char* to) const;
  /// Valid until the buffer changes.
  Run appendTo(Bytes& buffer) const;
  void putInto(Store& store, std::uint64_t bucket) const { write(store.allocate(bucket, chunk_.rows, bytes_)); }

  struct ColumnHeader {
    Encoding encoding;
    std::uint8_t width : 7;  ///< of a code, or of a string's size
    bool mayHaveNulls : 1;
    Type type;
    std::uint32_t limit;
    std::uint64_t base;
    std::uint64_t offset;  ///< from the start of the chunk
  };

 private:
  Chunk chunk_;
  std::vector<ColumnHeader> headers_;
  std::size_t bytes_ = 0;
  std::size_t slack_ = 0;
};

/// Passes on each chunk of `bytes`, whole or as far as it is `wanted`.
void decodeChunks(std::string_view bytes, const Dictionaries& dictionaries, ChunkSink sink,
                  ColumnScan* wanted = nullptr);

/// As decodeChunks, for a slice of a store. It ends soon after `stop` becomes true.
void readStored(Comm& comm, const Slice& slice, const Dictionaries& dictionaries, ChunkSink sink,
                ColumnScan* wanted = nullptr, const bool& stop = false);

/// How the engine stores and moves chunks by itself, which is with no dictionaries.
extern const RecordType kChunkType;

void passChunk(Sink sink, const Chunk& chunk);
/// Reads a task's first input.
void readChunks(const Task& task, ChunkSink sink);
void scanChunks(Node& node, PartitionRange partitions, const Step& reader, ChunkSink sink);

}  // namespace faro::detail
