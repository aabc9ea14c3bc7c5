#include "io/hdf5/column_reader.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

#include "io/hdf5/conventions.hpp"

namespace faro::detail::hdf5 {
namespace {

constexpr double kMaxRowBytes = 0x1p36;
constexpr std::size_t kMaxHeapBytes = std::size_t{2} << 20;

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

std::string placeOfDataset(const std::string& name, const std::string& path) {
  return fmt::format("the dataset {:?} in {}", name, path);
}

}  // namespace

ColumnReader::ColumnReader(OpenFile& file, const Hdf5Column& column, bool raw, std::size_t columns)
    : file_(&file),
      name_(column.dataset),
      where_(placeOfDataset(name_, file.path())),
      isAbsent_(column.zerosIfAbsent && !hasLink(file, name_)),
      staysOpen_(columns <= kMaxOpenDatasets) {
  if (isAbsent_) {
    row_ = layoutOf(column.shape);
    conversion_ = Conversion::between(row_, column.shape);
    return;
  }
  dataset_ = file.dataset(name_);
  withContext(where_, [&] { whileOpen([&] { describe(column, raw); }); });
}

ColumnReader::ColumnReader(const File& file, const std::string& path, const Hdf5Column& column,
                           const PlainDataset& dataset)
    : plainFile_(&file),
      plainOffset_(dataset.offset),
      name_(column.dataset),
      where_(placeOfDataset(name_, path)),
      dimensions_(dataset.dimensions),
      element_(dataset.element),
      row_(arrayOf(element_, Dimensions(dimensions_.begin() + 1, dimensions_.end()))) {
  withContext(where_, [&] { conversion_ = Conversion::between(row_, column.shape); });
}

std::optional<PlainDataset> ColumnReader::asPlain(const Hdf5Column& column) const {
  const bool isSimple =
      (element_.form == Layout::Form::number && element_.enumNames.empty()) || element_.form == Layout::Form::fixedText;
  if (dataset_ < 0 || !isSimple || hasConventions_ || dimensions_.empty() || !isPlain(dataset_)) return std::nullopt;
  const bool isAsStored =
      H5Dget_storage_size(dataset_) == rows() * row_.bytes && H5Tequal(Handle(H5Dget_type(dataset_)), type_) > 0;
  if (!isAsStored) return std::nullopt;
  return PlainDataset{
      .offset = H5Dget_offset(dataset_), .dimensions = dimensions_, .element = element_, .isFaros = column.isFaros};
}

void ColumnReader::whileOpen(FunctionRef<void()> use) {
  if (dataset_ < 0 && usesHdf5()) dataset_ = Handle(H5Dopen2(*file_, name_.c_str(), H5P_DEFAULT));
  use();
  if (!staysOpen_) dataset_ = {};
}

void ColumnReader::describe(const Hdf5Column& column, bool raw) {
  Conventions conventions = raw ? Conventions() : Conventions::of(dataset_, column.isFaros);
  if (conventions.isBareDimension) fail("it is a netCDF dimension with no variable, and so has no values");
  hasConventions_ = conventions.packing || conventions.integers || conventions.isMatlab || conventions.isEmpty;
  dimensions_ = dimensionsOf(Handle(H5Dget_space(dataset_)));
  if (conventions.isEmpty) {
    dimensions_ = {0};
    return;
  }
  if (!isPlain(dataset_)) {
    checkSpareDescriptor();
    chunk_ = chunkOf(dataset_);
  }
  element_ = pickFields(layoutOf(Handle(H5Dget_type(dataset_))), column.fields);
  // A record that is an array or a vector takes a MATLAB vector whole.
  const bool takesOne = element_.form == Layout::Form::compound
                            ? column.shape.form != Shape::Form::array && column.shape.form != Shape::Form::list
                            : column.shape.parts.empty();
  isLengthwise_ = takesOne && conventions.rowsOf(dimensions_) != dimensions_;
  if (isLengthwise_) dimensions_.erase(dimensions_.begin());
  if (isLengthwise_ && !chunk_.empty()) chunk_.erase(chunk_.begin());
  const Dimensions across(dimensions_.begin() + (dimensions_.empty() ? 0 : 1), dimensions_.end());
  auto bytes = static_cast<double>(element_.bytes);
  for (const hsize_t length : across) bytes *= static_cast<double>(length);
  if (bytes > kMaxRowBytes) fail("one row has {:.0f} GiB, which is past the limit of 64", bytes / 0x1p30);
  Layout meant = element_;
  meant.number = conventions.integers.value_or(element_.number);
  if (conventions.packing) conventions.packing->marksLongs = column.inTable && !column.isFaros;
  row_ = arrayOf(meant, across);
  conversion_ = Conversion::between(row_, column.shape, conventions.packing);
  type_ = typeOf(element_);
}

void ColumnReader::startReading(std::uint64_t begin, std::uint64_t end, const ColumnMemory& memory,
                                GlobalHeap::ByFile& heaps) {
  aheadUpTo_ = end;
  aheadBytes_ = memory.aheadBytes;
  if (!usesHdf5()) return;
  withContext(where_, [&] { whileOpen([&] { chooseReaders(memory, heaps); }); });
  if (!parts_ || !hasPointers()) return;
  for (const auto& part : checkSources(begin, end).parts)
    withContext(fmt::format("{}: its part {}", where_, part.first),
                [&] { checkReferencesOfPart(part.first, part.second); });
}

void ColumnReader::chooseReaders(const ColumnMemory& memory, GlobalHeap::ByFile& heaps) {
  if (!chunk_.empty() && staysOpen_) cacheChunks(memory);
  if (chunk_.empty() && !isPlain(dataset_)) parts_ = VirtualReader::open(dataset_, memory.partsBytes);
  const Handle stored(H5Dget_type(dataset_));
  if (hasPointers() && !parts_) references_ = ReferenceCheck::of(dataset_, stored, heaps);
  // An enum's bytes are those of its number, and HDF5 would clear a buffer for each read to convert them.
  if (!element_.enumNames.empty() && check(H5Tequal(Handle(H5Tget_super(stored)), type_)) > 0) type_ = stored.share();
  if (isLengthwise_) return;
  const bool isAsStored = !hasPointers() && check(H5Tequal(stored, type_)) > 0;
  if (!isAsStored) picker_ = MemberPicker::between(stored, element_);
  if (element_.form == Layout::Form::text || (picker_ && picker_->hasStrings())) {
    const std::size_t bytes = picker_ ? picker_->storedBytes() : sizeof(StringReader::Reference);
    strings_ = StringReader::open(dataset_, row_.bytes / element_.bytes, bytes, memory.cacheBytes, heaps);
    if (!strings_) picker_.reset();
  } else if (!chunk_.empty() && (isAsStored || picker_)) {
    chunks_ = ChunkReader::open(dataset_, H5Tget_size(stored), memory.cacheBytes);
    if (chunks_ && !chunks_->isCompressed()) chunks_.reset();
  }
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
void ColumnReader::cacheChunks(const ColumnMemory& memory) {
  constexpr std::size_t kSlotsPerChunk = 8;
  const Handle stored(H5Dget_type(dataset_));
  // A string is a pointer in memory, and twice that in a chunk.
  std::size_t chunkBytes = H5Tget_size(stored) * chunk_[0] * (layoutOf(stored).hasPointers() ? 2 : 1);
  std::size_t across = 1;
  for (std::size_t axis = 1; axis < chunk_.size(); ++axis) {
    chunkBytes *= chunk_[axis];
    across *= (dimensions_[axis] + chunk_[axis] - 1) / chunk_[axis];
  }
  // HDF5 reads part of a chunk straight from the file unless it is filtered.
  const bool needsOne =
      (memory.keepsChunk || hasPointers()) && H5Pget_nfilters(Handle(H5Dget_create_plist(dataset_))) > 0;
  const std::size_t chunks = std::max<std::size_t>(needsOne ? 1 : 0, std::min(across, memory.cacheBytes / chunkBytes));
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  // The preemption policy is 0. With any preference for evicting fully read chunks, HDF5 may keep the others past the
  // cache's size.
  check(H5Pset_chunk_cache(access, (kSlotsPerChunk * chunks) + 1, chunks * chunkBytes, 0));
  reopen(access);
}

// A dataset keeps its first chunk cache, and its open virtual parts, until its last handle is closed.
void ColumnReader::reopen(hid_t access) {
  file_->closeDatasets();
  dataset_.close();
  dataset_ = Handle(H5Dopen2(*file_, name_.c_str(), access));
}

Sources ColumnReader::checkSources(std::uint64_t begin, std::uint64_t end) {
  Sources sources;
  if (!usesHdf5()) return sources;
  if (isLengthwise_) std::tie(begin, end) = std::pair(0, 1);
  withContext(where_, [&] { whileOpen([&] { sources = hdf5::checkSources(dataset_, begin, end); }); });
  return sources;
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
      heap_ = std::make_unique<ReadHeap>(count > 1 ? kMaxHeapBytes : std::numeric_limits<std::size_t>::max());
    if (references_)
      references_->verify(raw_.size() / element_.bytes,
                          [&](hid_t bare, char* to) { readThroughHdf5(bare, first, count, to); });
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
  if (plainFile_ != nullptr) {
    if (plainFile_->read(plainOffset_ + (first * row_.bytes), to.data(), to.size()) != to.size())
      fail("the file ends before the dataset does");
    return;
  }
  if (chunks_ && chunks_->read(dataset_, first, count, to.data())) return;
  // HDF5 leaves a buffer as it was where a dataset has neither storage nor a fill value.
  if (isAbsent_ || hasPointers() || !isPlain(dataset_)) std::memset(to.data(), 0, to.size());
  if (!isAbsent_) readThroughHdf5(type, first, count, to.data());
}

void ColumnReader::readThroughHdf5(hid_t type, std::uint64_t first, std::size_t count, char* to) {
  Box rows{.start = Dimensions(dimensions_.size()), .count = dimensions_};
  if (!dimensions_.empty()) std::tie(rows.start[0], rows.count[0]) = std::pair(first, count);
  if (isLengthwise_) rows = {.start = {0, first}, .count = {1, count}};
  const hid_t transfer = heap_ ? heap_->transfer() : H5P_DEFAULT;
  if (heap_) fitConversionBuffer(transfer, dataset_, count * row_.bytes / element_.bytes, element_.bytes);
  const auto read = [&](const Box& piece) {
    const Handle buffer = spaceOf(rows.count);
    if (piece.count != rows.count) {
      Dimensions offset(rows.start.size());
      std::ranges::transform(piece.start, rows.start, offset.begin(), std::minus());
      check(H5Sselect_hyperslab(buffer, H5S_SELECT_SET, offset.data(), nullptr, piece.count.data(), nullptr));
    }
    check(H5Dread(dataset_, type, buffer, selectBox(dataset_, piece.start, piece.count), transfer, to));
  };
  parts_ ? parts_->readInPieces(rows, read, [&] { reopen(H5P_DEFAULT); }) : read(rows);
}

std::optional<Run> ColumnReader::read(std::uint64_t first, std::size_t count) {
  heap_.reset();
  std::string_view bytes;
  try {
    if (hasPointers()) {
      whileOpen([&] { fetch(first, count); });
    } else if (first < rawFirst_ || first + count > rawEnd_) {
      const std::uint64_t ahead =
          std::min(first + (aheadBytes_ / std::max<std::size_t>(1, fetchedRowBytes())), aheadUpTo_);
      const std::uint64_t end = std::max(first + count, ahead);
      whileOpen([&] { fetch(first, end - first); });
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
