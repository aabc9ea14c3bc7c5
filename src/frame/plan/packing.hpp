#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "frame/expr/bind.hpp"

// A frame goes through a shuffle as pairs of a packed key and a packed value, which the engine's kernels take
// as they take any other record. Small rows of fixed size pack into integers, and the rest into strings.

namespace faro::detail {

enum class Carrier : std::uint8_t { word, twoWords, threeWords, eightWords, sixteenWords, text };

template <std::size_t Count>
using PackedWords = std::array<std::int64_t, Count>;

/// One member of each of some records.
struct Cells {
  char* first;
  std::size_t stride;
  std::size_t count;

  template <class Record, class Member>
  static Cells of(std::span<Record> records, Member& inFirst) {
    return {.first = reinterpret_cast<char*>(&inFirst), .stride = sizeof(Record), .count = records.size()};
  }
  char* at(std::size_t index) const { return first + (index * stride); }
  std::string& text(std::size_t index) const { return *reinterpret_cast<std::string*>(at(index)); }
};

struct KeyPart : Slot {
  bool descending = false;
  bool nullsFirst = true;

  bool operator==(const KeyPart&) const = default;
};

/// Packed keys are equal when their columns are, and sort as those do. Zeros lose their sign.
class KeyFormat {
 public:
  KeyFormat() = default;
  explicit KeyFormat(std::vector<KeyPart> parts);

  const std::vector<KeyPart>& parts() const { return parts_; }
  /// A word for each of one or two numbers that are never null, and else text.
  Carrier carrier() const { return carrier_; }
  /// Packs `to.count` rows, from row `first`.
  void pack(std::span<const ColumnPtr> columns, std::size_t first, Cells to) const;
  /// If any part is nullable, bytes after the last part are ignored.
  std::vector<ColumnPtr> unpack(Cells from) const;

  bool operator==(const KeyFormat&) const = default;

 private:
  void packParts(std::span<const ColumnPtr> columns, std::size_t first, Cells to) const;

  std::vector<KeyPart> parts_;
  Carrier carrier_ = Carrier::word;
  bool endsBare_ = false;  // the last part is a string that needs no mark at its end
};

/// Holds the columns of fixed size in order, each after a byte for null if it may be, and then the strings.
class ValueFormat {
 public:
  ValueFormat() = default;
  explicit ValueFormat(std::vector<Slot> slots);

  /// The smallest that fits. Any larger one works too.
  Carrier carrier() const;
  void pack(std::span<const ColumnPtr> columns, std::size_t first, Carrier carrier, Cells to) const;
  /// Rows whose byte in `present` is 0 are all null.
  std::vector<ColumnPtr> unpack(Carrier carrier, Cells from, const Cells* present = nullptr) const;

 private:
  void packFixed(std::span<const ColumnPtr> columns, std::size_t first, Cells to) const;
  void unpackFixed(Cells from, const Cells* present, std::vector<Column>& columns) const;

  std::vector<Slot> slots_;
  std::size_t fixedBytes_ = 0;
  bool hasText_ = false;
};

/// Calls `visit` with a value of the carrier's type.
template <class Visit>
auto withKey(Carrier carrier, const Visit& visit) {
  if (carrier == Carrier::twoWords) return visit(PackedWords<2>());
  return carrier == Carrier::word ? visit(std::int64_t()) : visit(std::string());
}

/// Each carrier costs a copy of a kernel, so a step has those up to its `widest`, and takes larger rows as text.
inline Carrier upTo(Carrier widest, Carrier carrier) { return carrier <= widest ? carrier : Carrier::text; }

template <Carrier Widest, class Visit>
auto withValue(Carrier carrier, const Visit& visit) {
  if constexpr (Widest >= Carrier::sixteenWords) {
    if (carrier == Carrier::sixteenWords) return visit(PackedWords<16>());
  }
  if constexpr (Widest >= Carrier::eightWords) {
    if (carrier == Carrier::eightWords) return visit(PackedWords<8>());
  }
  if (carrier == Carrier::threeWords) return visit(PackedWords<3>());
  return carrier == Carrier::word ? visit(std::int64_t()) : visit(std::string());
}

}  // namespace faro::detail
