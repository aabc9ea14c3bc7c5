#include "io/hdf5/column_buffers.hpp"

#include <algorithm>

#include "faro/core/error.hpp"
#include "io/hdf5/numbers.hpp"

namespace faro::detail::hdf5 {
namespace {

template <class T>
void appendRaw(Bytes& out, const T& value) {
  storeRaw(out.extend(sizeof(T)), value);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
}

}  // namespace

void skipValue(const Shape& shape, Reader& in) {
  if (shape.bytes > 0) {
    in.take(shape.bytes);
  } else if (shape.form == Shape::Form::text) {
    in.text();
  } else if (shape.form == Shape::Form::members) {
    for (const Shape& part : shape.parts) skipValue(part, in);
  } else {
    for (std::size_t left = shape.form == Shape::Form::list ? in.length() : shape.length; left > 0; --left)
      skipValue(shape.parts[0], in);
  }
}

ColumnBuffers::ColumnBuffers(std::vector<Shape> shapes, bool framed)
    : shapes_(std::move(shapes)), framed_(framed), columns_(shapes_.size()) {
  if (framed || std::ranges::contains(shapes_, 0, &Shape::bytes)) return;
  for (const Shape& shape : shapes_) recordBytes_ += shape.bytes;
}

void ColumnBuffers::add(Reader& in, std::size_t count) {
  count_ += count;
  if (recordBytes_ == 0) {
    for (; count > 0; --count) {
      if (framed_) in.length();
      for (std::size_t index = 0; index < shapes_.size(); ++index) addValue(shapes_[index], in, columns_[index]);
    }
    return;
  }
  const char* from = in.take(count * recordBytes_);
  for (std::size_t index = 0; index < shapes_.size(); ++index) {
    const std::size_t width = shapes_[index].bytes;
    char* to = columns_[index].extend(count * width);
    copyEach({.from = from, .fromStep = recordBytes_, .to = to, .toStep = width, .count = count}, width);
    from += width;
  }
}

void ColumnBuffers::forEachTile(const Slice& records, const Tiling& tiling, std::uint64_t tile,
                                FunctionRef<void(std::uint64_t)> visit) {
  RunReader runs(records);
  while (const std::optional<Run> run = runs.next()) {
    Reader in(run->bytes);
    for (std::size_t left = run->count; left > 0;) {
      const std::size_t size = tiling.firstRecord(tile + 1) - tiling.firstRecord(tile);
      const std::size_t count = std::min(left, size - count_);
      add(in, count);
      left -= count;
      if (count_ < size) continue;
      visit(tile++);
      clear();
    }
  }
}

void ColumnBuffers::addValue(const Shape& shape, Reader& in, Bytes& out) {
  if (shape.bytes > 0) {
    out.append({in.take(shape.bytes), shape.bytes});
  } else if (shape.form == Shape::Form::text) {
    const std::string& text = texts_.emplace_back(in.text());
    if (text.contains('\0'))
      fail("a string holds a NUL byte, which HDF5's strings cannot: save it as a vector of bytes");
    appendRaw(out, text.c_str());
  } else if (shape.form == Shape::Form::members) {
    for (const Shape& part : shape.parts) addValue(part, in, out);
  } else {
    const std::size_t length = shape.form == Shape::Form::list ? in.length() : shape.length;
    const Shape& element = shape.parts[0];
    Bytes& elements = shape.length > 0 ? out : lists_.emplace_back();
    elements.append({in.take(length * element.bytes), length * element.bytes});
    for (std::size_t i = 0; element.bytes == 0 && i < length; ++i) addValue(element, in, elements);
    if (shape.length == 0) appendRaw(out, hvl_t{.len = length, .p = elements.data()});
  }
}

void ColumnBuffers::clear() {
  for (Bytes& column : columns_) column.clear();
  texts_.clear();
  lists_.clear();
  count_ = 0;
}

}  // namespace faro::detail::hdf5
