#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faro/frame/arrow_abi.hpp"
#include "faro/io/compression.hpp"

// What Faro asks of Apache Arrow's Parquet library. The plugin that answers is opened at first use, and is the only
// code that includes or links to Arrow. It knows nothing else of Faro, and throws any std::exception.

namespace faro::detail {

/// Parquet's physical types, numbered as in the format.
enum class Physical : std::uint8_t { boolean, int32, int64, int96, float32, float64, bytes, fixedBytes };

/// The parts of a Parquet logical type that the column's Arrow type does not show.
enum class Annotation : std::uint8_t { none, text, interval };

/// A column as the file stores it, which is a leaf of the schema.
struct ParquetLeaf {
  Physical physical = Physical::int64;
  std::size_t length = 0;  ///< the size of a Physical::fixedBytes value
  Annotation annotation = Annotation::none;
  /// The definition levels of a non-null value, and of a non-empty list. `elementLevel` is 0 outside a list.
  std::int16_t valueLevel = 0;
  std::int16_t elementLevel = 0;
};

/// A column chunk's statistics. `min` and `max` are PLAIN-encoded, without a length prefix.
struct ChunkStatistics {
  std::optional<std::uint64_t> nulls{};
  std::optional<std::string> min{};
  std::optional<std::string> max{};
  bool areExact = false;  ///< `min` and `max` are values that occur, and not just bounds
};

/// The metadata of a column chunk: one leaf in one row group.
struct ColumnChunk {
  std::uint64_t levels = 0;
  std::uint64_t offset = 0;
  std::uint64_t storedBytes = 0;
  std::uint64_t uncompressedBytes = 0;
  std::uint64_t dictionaryBytes = 0;  ///< the stored size of the dictionary page, which comes first
  /// Counts of dictionary-encoded and other pages. When reading, they only tell whether there may be any.
  int codedPages = 0;
  int plainPages = 0;
  ChunkStatistics statistics{};
};

struct RowGroup {
  std::uint64_t rows = 0;
  std::vector<ColumnChunk> columns{};
};

/// A decoded value of Physical::bytes. A value of Physical::fixedBytes is just a pointer.
struct StoredBytes {
  std::uint32_t size;
  const char* data;
};

/// Decodes a column chunk. No read goes past the end of a page, and values point into their page.
class PageDecoder {
 public:
  struct Counts {
    std::size_t levels;
    std::size_t values;
  };

  virtual ~PageDecoder() = default;

  /// Loads the next page if this one is used up. False at the end.
  virtual bool hasMore() = 0;
  /// Whether the page holds codes of the chunk's dictionary.
  virtual bool isCoded() const = 0;
  /// The dictionary's entries, laid out as `read` gives values. They stay valid as long as the decoder does.
  virtual std::span<const char> dictionary() = 0;
  /// With no place for `definitions`, it takes all rows to have values.
  virtual Counts read(std::size_t count, std::int16_t* definitions, std::int16_t* repetitions, void* values) = 0;
  /// The caller must check that the codes are within the dictionary.
  virtual Counts readCodes(std::size_t count, std::int16_t* definitions, std::uint32_t* codes) = 0;
  /// Skips from the current level, `from`, to the level `to`. Returns false if the column chunk ends first.
  virtual bool skip(std::size_t from, std::size_t to) = 0;
};

/// A file's footer, which must outlive its decoders. The file is open only while a decoder exists.
class ParquetFooter {
 public:
  virtual ~ParquetFooter() = default;

  virtual std::size_t bytes() const = 0;
  /// Looks up the file's key-value metadata.
  virtual std::optional<std::string> valueOf(const std::string& key) const = 0;
  virtual void exportSchema(ArrowSchema& out) const = 0;
  virtual const std::vector<ParquetLeaf>& leaves() const = 0;
  virtual std::vector<std::uint64_t> rowsOfGroups() const = 0;
  virtual ColumnChunk chunk(int group, std::size_t leaf) const = 0;
  virtual std::unique_ptr<PageDecoder> decoder(int group, std::size_t leaf) = 0;
};

/// Compresses pages, and gives them their headers and checksums.
class PageFramer {
 public:
  enum class Kind : std::uint8_t { dictionary, coded, plain };
  using Out = std::function<void(std::string_view)>;

  virtual ~PageFramer() = default;

  virtual const std::vector<ParquetLeaf>& leaves() const = 0;
  /// Writes a page to `out`, and returns its uncompressed size.
  virtual std::size_t write(Kind kind, std::string_view page, std::size_t count, const Out& out) = 0;
  /// All that follows a file's last page.
  virtual std::string footer(std::span<const RowGroup> groups,
                             const std::map<std::string, std::string>& pairs) const = 0;
};

class ParquetPlugin {
 public:
  virtual ~ParquetPlugin() = default;

  virtual std::unique_ptr<ParquetFooter> open(const std::string& path) const = 0;
  /// Takes ownership of `schema`, and releases it.
  virtual std::unique_ptr<PageFramer> framer(ArrowSchema& schema, Compression compression) const = 0;
  /// The memory held by all decoders.
  virtual std::size_t bytesInUse() const = 0;
};

/// The plugin's only export. Its number changes whenever this file does, so that no program takes another release's.
extern "C" const ParquetPlugin* faroParquetPlugin2();
inline constexpr const char* kParquetEntryPoint = "faroParquetPlugin2";

}  // namespace faro::detail
