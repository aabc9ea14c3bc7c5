#include "frame/window/range_keys.hpp"

#include "faro/core/error.hpp"
#include "frame/column/cell_words.hpp"
#include "frame/text/dates.hpp"

namespace faro::detail {
namespace {

constexpr RangeKey kNullKey = RangeKey{1} << 100;

}  // namespace

long double RangeScale::distanceOf(const Value& offset) const {
  if (isDecimal(type_)) fail("a RANGE over decimals cannot reach a distance: cast them to doubles");
  const bool countsNanos = type_ == Type::time || type_ == Type::nanoTimestamp;
  const bool isTime = countsNanos || type_ == Type::timestamp || type_ == Type::interval;
  if (const auto* length = std::get_if<Interval>(&offset); length != nullptr && (isTime || type_ == Type::date))
    return static_cast<long double>(length->microseconds) * (countsNanos ? kNanosPerMicro : 1) /
           (isTime ? 1 : kMicrosPerDay);
  if (!isTime && !hasBytes(type_) && type_ != Type::boolean) {
    if (const auto* whole = std::get_if<std::int64_t>(&offset)) return *whole;
    if (const auto* real = std::get_if<double>(&offset); real != nullptr && std::isfinite(*real)) return *real;
  }
  fail("a RANGE over a {} cannot reach {} far: numbers take a number, and times an INTERVAL", nameOf(type_),
       toString(offset));
}

std::vector<RangeKey> RangeScale::keysOf(const Column& column) const {
  std::vector<RangeKey> keys(column.size());
  const CellWords words = wordsOf(column);
  const std::uint64_t negativeZero = type_ == Type::float64 ? toWord(-0.0) : toWord(0.0);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const RangeKey word = words[row] == negativeZero ? toWord(0.0) : words[row];
    keys[row] = order_.descending ? -word : word;
  }
  (~RowSet::presentIn(column)).forEach([&](std::size_t row) { keys[row] = order_.nullsFirst ? -kNullKey : kNullKey; });
  return keys;
}

void RangeScale::shift(std::span<RangeKey> keys, long double distance, bool isEnd) const {
  const int past = isEnd ? 1 : 0;
  if (type_ != Type::float64) {
    const auto whole =
        static_cast<RangeKey>(std::clamp(isEnd ? std::floor(distance) : std::ceil(distance), -0x1p65L, 0x1p65L));
    for (RangeKey& key : keys) key += (key == kNullKey || key == -kNullKey ? 0 : whole) + past;
    return;
  }
  const int sign = order_.descending ? -1 : 1;
  const auto step = static_cast<double>(sign * distance);
  for (RangeKey& key : keys) {
    if (key != kNullKey && key != -kNullKey)
      key = sign * RangeKey{toWord(fromWord<double>(static_cast<std::uint64_t>(sign * key)) + step)};
    key += past;
  }
}

}  // namespace faro::detail
