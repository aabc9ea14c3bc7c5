#include "io/hdf5/column_reader.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

#include "io/hdf5/attributes.hpp"

namespace faro::detail::hdf5 {
namespace {

constexpr double kMostRowBytes = 0x1p36;
constexpr std::size_t kLeastFetchBytes = std::size_t{32} << 10;
constexpr std::size_t kMostHeapBytes = std::size_t{2} << 20;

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

ColumnReader::ColumnReader(OpenFile& file, const Hdf5Column& column, bool raw)
    : name_(column.dataset),
      where_(fmt::format("the dataset {:?} in {}", name_, file.path())),
      dataset_(file.dataset(name_)) {
  withContext(where_, [&] {
    dimensions_ = dimensionsOf(Handle(H5Dget_space(dataset_)));
    if (!isPlain(dataset_)) chunk_ = chunkOf(dataset_);
    element_ = pickFields(layoutOf(Handle(H5Dget_type(dataset_))), column.fields);
    const Dimensions across(dimensions_.begin() + (dimensions_.empty() ? 0 : 1), dimensions_.end());
    auto bytes = static_cast<double>(element_.bytes);
    for (const hsize_t length : across) bytes *= static_cast<double>(length);
    if (bytes > kMostRowBytes) fail("one row has {:.0f} GiB, which is past the limit of 64", bytes / 0x1p30);
    row_ = arrayOf(element_, across);
    conversion_ = Conversion::between(row_, column.shape, raw ? std::nullopt : packingOf(dataset_));
    type_ = typeOf(element_);
  });
}

void ColumnReader::startReading(OpenFile& file, std::uint64_t end, std::size_t cacheLimit, GlobalHeap::ByFile& heaps) {
  aheadUpTo_ = end;
  withContext(where_, [&] {
    if (!chunk_.empty()) cacheChunks(file, cacheLimit);
    const Handle stored(H5Dget_type(dataset_));
    // An enum's bytes are those of its number, and HDF5 would clear a buffer for each read to convert them.
    if (!element_.enumNames.empty() && check(H5Tequal(Handle(H5Tget_super(stored)), type_)) > 0) type_ = stored.share();
    const bool isAsStored = !hasPointers() && check(H5Tequal(stored, type_)) > 0;
    if (!isAsStored) picker_ = MemberPicker::between(stored, element_);
    if (element_.form == Layout::Form::text || (picker_ && picker_->hasStrings())) {
      const std::size_t bytes = picker_ ? picker_->storedBytes() : sizeof(StringReader::Reference);
      strings_ = StringReader::open(dataset_, row_.bytes / element_.bytes, bytes, cacheLimit, heaps);
      if (!strings_) picker_.reset();
    } else if (!chunk_.empty() && (isAsStored || picker_)) {
      chunks_ = ChunkReader::open(dataset_, H5Tget_size(stored), cacheLimit);
      if (chunks_ && !chunks_->isCompressed()) chunks_.reset();
    }
  });
}

std::size_t ColumnReader::fetchedRowBytes() const {
  return picker_ ? row_.bytes / element_.bytes * picker_->storedBytes() : row_.bytes;
}

std::size_t rowBytesOf(const std::vector<ColumnReader>& columns) {
  std::size_t bytes = 0;
  for (const ColumnReader& column : columns) bytes += column.fetchedRowBytes();
  return std::max<std::size_t>(1, bytes);
}

// Rows are read a few at a time, so all the chunks that one row crosses must stay in HDF5's cache.
void ColumnReader::cacheChunks(OpenFile& file, std::size_t limit) {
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
  // A dataset keeps the cache that it was first opened with.
  file.closeDatasets();
  dataset_.close();
  dataset_ = Handle(H5Dopen2(file, name_.c_str(), access));
}

std::vector<std::string> ColumnReader::checkReadable(const std::string& path, std::uint64_t begin,
                                                     std::uint64_t end) const {
  std::vector<std::string> others;
  withContext(where_, [&] { others = hdf5::checkReadable(dataset_, path, begin, end); });
  return others;
}

void ColumnReader::fetch(std::uint64_t first, std::size_t count) {
  rawFirst_ = rawEnd_ = first;
  char* const raw = raw_.reset(count * row_.bytes);
  if (raw_.empty() || (strings_ && fetchWithStrings(first, count))) return;
  if (picker_ && !strings_) {
    stored_.reset(count * fetchedRowBytes());
    readAs(picker_->storedType(), first, count, stored_);
    picker_->pick(stored_.view(), raw);
  } else {
    if (hasPointers())
      heap_ = std::make_unique<ReadHeap>(count > 1 ? kMostHeapBytes : std::numeric_limits<std::size_t>::max());
    readAs(type_, first, count, raw_);
    if (row_.hasText() && heap_) heapBytes_ = heap_->used();
  }
}

bool ColumnReader::fetchWithStrings(std::uint64_t first, std::size_t count) {
  if (!strings_->readStored(dataset_, first, count, stored_)) return false;
  const bool found = picker_ ? picker_->pick(stored_.view(), raw_.data(), &*strings_)
                             : strings_->locate({.from = stored_.data(),
                                                 .fromStep = sizeof(StringReader::Reference),
                                                 .to = raw_.data(),
                                                 .toStep = element_.bytes,
                                                 .count = raw_.size() / element_.bytes});
  heapBytes_ = strings_->textBytes();
  return found;
}

void ColumnReader::readAs(hid_t type, std::uint64_t first, std::size_t count, Bytes& to) {
  if (chunks_ && chunks_->read(dataset_, first, count, to.data())) return;
  Dimensions start(dimensions_.size());
  Dimensions box = dimensions_;
  if (!box.empty()) {
    start[0] = first;
    box[0] = count;
  }
  // HDF5 leaves a buffer as it was where a dataset has neither storage nor a fill value.
  if (hasPointers() || !isPlain(dataset_)) std::memset(to.data(), 0, to.size());
  check(H5Dread(dataset_, type, spaceOf(box), selectBox(dataset_, start, box), heap_ ? heap_->transfer() : H5P_DEFAULT,
                to.data()));
}

std::optional<Run> ColumnReader::read(std::uint64_t first, std::size_t count) {
  heap_.reset();
  std::string_view bytes;
  try {
    if (hasPointers()) {
      fetch(first, count);
    } else if (first < rawFirst_ || first + count > rawEnd_) {
      const std::uint64_t ahead =
          std::min(first + (kLeastFetchBytes / std::max<std::size_t>(1, fetchedRowBytes())), aheadUpTo_);
      const std::uint64_t end = std::max(first + count, ahead);
      fetch(first, end - first);
      rawEnd_ = end;
    }
    bytes = raw_.view().substr((first - rawFirst_) * row_.bytes, count * row_.bytes);
    if (!conversion_.copies) convert(bytes.data(), first, count);
    if (!row_.hasText()) heap_.reset();  // lists are copied, and only strings are viewed
  } catch (const Error& error) {
    if (heap_ && heap_->overflowed()) return std::nullopt;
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
