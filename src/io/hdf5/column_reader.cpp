#include "io/hdf5/column_reader.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory_resource>
#include <optional>

#include "io/hdf5/attributes.hpp"
#include "io/hdf5/files.hpp"

namespace faro::detail::hdf5 {
namespace {

constexpr double kMostRowBytes = 0x1p36;
constexpr std::size_t kLeastFetchBytes = std::size_t{32} << 10;
constexpr std::size_t kMostHeapBytes = std::size_t{2} << 20;

/// Where HDF5 puts strings and lists. Their sizes show only as they are read, so it refuses them past a limit.
class Heap {
 public:
  explicit Heap(std::size_t limit) : left_(limit) {}

  bool overflowed() const { return overflowed_; }
  Handle transferProperties() {
    const auto allocate = [](std::size_t bytes, void* self) noexcept { return static_cast<Heap*>(self)->take(bytes); };
    Handle properties(H5Pcreate(H5P_DATASET_XFER));
    check(H5Pset_vlen_mem_manager(properties, allocate, this, [](void* /*memory*/, void* /*self*/) {}, nullptr));
    return properties;
  }

 private:
  void* take(std::size_t bytes) noexcept {
    overflowed_ = overflowed_ || bytes > left_;
    if (overflowed_) return nullptr;
    left_ -= bytes;
    try {
      return memory_.allocate(bytes);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  std::pmr::monotonic_buffer_resource memory_;
  std::size_t left_;
  bool overflowed_ = false;
};

Layout pickFields(const Layout& layout, const Names& fields) {
  if (fields.empty()) return layout;
  if (layout.form != Layout::Form::compound)
    fail("fields were given, but its rows are {}, which has no members", layout.text());
  std::vector<Layout> picked;
  for (const std::string& field : fields) {
    const auto member = std::ranges::find(layout.parts, field, &Layout::name);
    if (member == layout.parts.end()) fail("it has no field {:?}; its rows are {}", field, layout.text());
    if (std::ranges::count(fields, field) > 1) fail("the field {:?} is given twice", field);
    picked.push_back(*member);
  }
  return compoundOf(std::move(picked));
}

}  // namespace

ColumnReader::ColumnReader(hid_t file, const std::string& path, const Hdf5Column& column, bool raw,
                           std::size_t cacheLimit, GlobalHeap::ByFile& heaps)
    : where_(fmt::format("the dataset {:?} in {}", column.dataset, path)) {
  const std::string& name = column.dataset;
  if (kindOf(file, name) != H5I_DATASET) failNoDataset(file, path, name);
  withContext(where_, [&] {
    dataset_ = Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    dimensions_ = dimensionsOf(Handle(H5Dget_space(dataset_)));
    chunk_ = chunkOf(dataset_);
    const Layout element = pickFields(layoutOf(Handle(H5Dget_type(dataset_))), column.fields);
    const Dimensions across(dimensions_.begin() + (dimensions_.empty() ? 0 : 1), dimensions_.end());
    auto bytes = static_cast<double>(element.bytes);
    for (const hsize_t length : across) bytes *= static_cast<double>(length);
    if (bytes > kMostRowBytes) fail("one row has {:.0f} GiB, which is past the limit of 64", bytes / 0x1p30);
    row_ = arrayOf(element, across);
    conversion_ = Conversion::between(row_, column.shape, raw ? std::nullopt : packingOf(dataset_));
    type_ = typeOf(element);
    if (!chunk_.empty()) cacheChunks(file, name, cacheLimit);
    if (cacheLimit == 0) return;
    if (element.form == Layout::Form::text) {
      strings_ = StringReader::open(dataset_, row_.bytes / element.bytes, cacheLimit, heaps);
    } else if (!hasPointers() && check(H5Tequal(Handle(H5Dget_type(dataset_)), type_)) > 0) {
      chunks_ = ChunkReader::open(dataset_, element.bytes, cacheLimit);
      if (chunks_ && !chunks_->isCompressed()) chunks_.reset();
    }
  });
}

// Rows are read a few at a time, so all the chunks that one row crosses must stay in HDF5's cache.
void ColumnReader::cacheChunks(hid_t file, const std::string& name, std::size_t limit) {
  constexpr std::size_t kSlotsPerChunk = 8;
  constexpr std::size_t kHeapReferenceGrowth = 2;  // a string is a pointer in memory, and twice that in a chunk
  std::size_t chunkBytes = H5Tget_size(Handle(H5Dget_type(dataset_))) * chunk_[0] * kHeapReferenceGrowth;
  std::size_t across = 1;
  for (std::size_t axis = 1; axis < chunk_.size(); ++axis) {
    chunkBytes *= chunk_[axis];
    across *= (dimensions_[axis] + chunk_[axis] - 1) / chunk_[axis];
  }
  const std::size_t chunks = std::max<std::size_t>(1, std::min(across, kHeapReferenceGrowth * limit / chunkBytes));
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  check(H5Pset_chunk_cache(access, (kSlotsPerChunk * chunks) + 1, chunks * chunkBytes, 1));
  dataset_.close();  // a dataset keeps the cache that it was first opened with
  dataset_ = Handle(H5Dopen2(file, name.c_str(), access));
}

std::vector<std::string> ColumnReader::checkReadable(const std::string& path, std::uint64_t begin,
                                                     std::uint64_t end) const {
  std::vector<std::string> others;
  withContext(where_, [&] { others = hdf5::checkReadable(dataset_, path, begin, end); });
  return others;
}

void ColumnReader::fetch(std::uint64_t first, std::size_t count, hid_t transfer) {
  Dimensions start(dimensions_.size());
  Dimensions box = dimensions_;
  if (!box.empty()) {
    start[0] = first;
    box[0] = count;
  }
  rawFirst_ = rawEnd_ = first;
  char* raw = raw_.reset(count * row_.bytes);
  if (raw_.empty() || (chunks_ && chunks_->read(dataset_, first, count, raw)) ||
      (strings_ && strings_->read(dataset_, first, count, raw)))
    return;
  // HDF5 leaves a buffer as it was where a dataset has neither storage nor a fill value.
  if (hasPointers() || H5Dget_offset(dataset_) == HADDR_UNDEF) std::memset(raw, 0, raw_.size());
  check(H5Dread(dataset_, type_, spaceOf(box), selectBox(dataset_, start, box), transfer, raw));
}

std::optional<Run> ColumnReader::read(std::uint64_t first, std::size_t count) {
  Heap heap(count > 1 ? kMostHeapBytes : std::numeric_limits<std::size_t>::max());
  std::string_view bytes;
  try {
    if (hasPointers()) {
      fetch(first, count, heap.transferProperties());
    } else if (first < rawFirst_ || first + count > rawEnd_) {
      const std::uint64_t ahead =
          std::min(first + (kLeastFetchBytes / std::max<std::size_t>(1, row_.bytes)), aheadUpTo_);
      const std::uint64_t end = std::max(first + count, ahead);
      fetch(first, end - first, H5P_DEFAULT);
      rawEnd_ = end;
    }
    bytes = raw_.view().substr((first - rawFirst_) * row_.bytes, count * row_.bytes);
    if (!conversion_.copies) convert(bytes.data(), first, count);
  } catch (const Error& error) {
    if (heap.overflowed()) return std::nullopt;
    fail("{}: {}", where_, error.what());
  }
  return Run{.bytes = conversion_.copies ? bytes : converted_.view(), .count = count};
}

void ColumnReader::convert(const char* raw, std::uint64_t first, std::size_t count) {
  converted_.clear();
  try {
    conversion_.append(raw, row_.bytes, count, converted_);
  } catch (const Error&) {
    for (std::size_t i = 0; i < count; ++i) {
      withContext(fmt::format("row {}", first + i),
                  [&] { conversion_.append(raw + (i * row_.bytes), row_.bytes, 1, converted_); });
    }
    throw;
  }
}

}  // namespace faro::detail::hdf5
