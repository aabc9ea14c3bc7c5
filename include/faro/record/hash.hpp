#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <string>

#include "faro/core/checksum.hpp"
#include "faro/record/codec.hpp"

// Key equality, and a hash that is consistent with it. Both depend only on values, so all ranks agree on them.

namespace faro::detail {

__extension__ using Wide = unsigned __int128;

inline constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
inline constexpr std::uint64_t kStir = 0xd1b54a32d192ed03;

/// A bijective bit mixer: every input bit affects the whole word. mix(0) is 0.
inline std::uint64_t mix(std::uint64_t word) {
  word *= kGolden;
  word ^= word >> 32;
  word *= kStir;
  return word ^ (word >> 32);
}

/// Scales a well-mixed word to [0, range), by its high bits.
inline std::uint64_t scaleTo(std::uint64_t word, std::uint64_t range) {
  return static_cast<std::uint64_t>(Wide{word} * range >> 64);
}

/// A mask of the bytes that a short string of `size` characters occupies in its first (0) or second (1) word.
inline std::uint64_t shortStringMask(std::size_t size, std::size_t word) {
  static constexpr std::array<std::uint64_t, 4> kMasks = {~std::uint64_t{0}, ~std::uint64_t{0}, 0, 0};
  return loadRaw<std::uint64_t>(reinterpret_cast<const char*>(kMasks.data()) + (16 - size) + (8 * word));
}

/// A short string's bytes, padded with zeros, with no branch on its length. It relies on kTextPadding.
inline std::array<std::uint64_t, 2> shortStringWords(std::string_view text) {
  return {loadRaw<std::uint64_t>(text.data()) & shortStringMask(text.size(), 0),
          loadRaw<std::uint64_t>(text.data() + 8) & shortStringMask(text.size(), 1)};
}

/// Both halves of the full product, combined.
inline std::uint64_t foldedProduct(std::uint64_t a, std::uint64_t b) {
  const Wide product = Wide{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

[[gnu::always_inline]] inline std::uint64_t foldedShortString(std::string_view text) {
  const auto [low, high] = shortStringWords(text);
  return foldedProduct(low ^ kGolden, high ^ kStir ^ text.size() << 56);
}

/// Precondition: `text` is padded (see kTextPadding), even if it is empty.
[[gnu::always_inline]] inline std::uint64_t hashOfPadded(std::string_view text) {
  return text.size() > kShortString ? checksum(text) : mix(foldedShortString(text));
}

[[gnu::always_inline]] inline std::uint64_t hashOf(const std::string& text) { return hashOfPadded(text); }

[[gnu::always_inline]] inline bool equalKeys(const std::string& a, const std::string& b) {
  if (a.size() != b.size()) return false;
  if (a.size() > kShortString) return a == b;
  const std::uint64_t low = loadRaw<std::uint64_t>(a.data()) ^ loadRaw<std::uint64_t>(b.data());
  const std::uint64_t high = loadRaw<std::uint64_t>(a.data() + 8) ^ loadRaw<std::uint64_t>(b.data() + 8);
  return ((low & shortStringMask(a.size(), 0)) | (high & shortStringMask(a.size(), 1))) == 0;
}

template <class T>
concept UserClass = (kKind<T> == Kind::product && !kIsOneOf<T, std::pair, std::tuple>) || kKind<T> == Kind::serialized;

template <class T>
concept HasOwnHash = UserClass<T> && requires(const T& value) {
  std::hash<T>()(value);
  value == value;
};

/// An encoding in which equal keys have equal bytes. Valid until the next call with the same T and `Buffer`.
template <int Buffer = 0, class T>
std::string_view canonicalBytes(const T& value) {
  thread_local Bytes bytes;
  bytes.clear();
  encode<true>(bytes, value);
  return bytes.view();
}

template <class T>
std::uint64_t hashOf(const T& value);

/// Hashes the fields that a serialize() saves.
// NOLINTBEGIN(readability-identifier-naming): Boost's archive concept sets these names.
struct HashingArchive : SavingBase<HashingArchive> {
  template <class T>
  void transfer(const T& field) {
    hash = mix(hash + hashOf(field));
  }
  void save_binary(const void* from, std::size_t count) {
    hash = checksum({static_cast<const char*>(from), count}, hash);
  }

  std::uint64_t hash = kGolden;
};
// NOLINTEND(readability-identifier-naming)

template <class T>
std::uint64_t hashOf(const T& value) {
  constexpr Kind kIs = kKind<T>;
  std::uint64_t hash = kGolden;
  const auto add = [&](const auto& part) { hash = mix(hash + hashOf(part)); };
  if constexpr (HasOwnHash<T>) {
    return mix(std::hash<T>()(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    return mix(std::rotl(std::bit_cast<std::uint64_t>(canonical(static_cast<double>(value))), 32));
  } else if constexpr (kIs == Kind::scalar) {
    return mix(static_cast<std::uint64_t>(value));
  } else if constexpr (kIs == Kind::array) {
    for (const auto& element : elements(value)) add(element);
  } else if constexpr (kIs == Kind::product || KeyValue<T>) {
    forEachMember(value, add);
  } else if constexpr (kIs == Kind::optional) {
    if (value) add(*value);
  } else if constexpr (kIs == Kind::variant) {
    add(value.index());
    std::visit(add, value);
  } else if constexpr (Unordered<T>) {
    for (const auto& element : value) hash += hashOf(element);
  } else if constexpr (kIs == Kind::container) {
    for (const typename T::value_type& element : value) add(element);
  } else {
    HashingArchive archive;
    archive.visit(value);
    return archive.hash;
  }
  return hash;
}

/// Packs the fields that a serialize() saves into words, so that two keys can be compared without encoding them.
/// `whole` is false unless the fields are a few numbers and short strings.
// NOLINTBEGIN(readability-identifier-naming)
struct FieldWords : SavingBase<FieldWords> {
  template <class T>
  void transfer(const T& field) {
    if constexpr (kKind<T> == Kind::scalar && sizeof field <= sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      storeRaw(reinterpret_cast<char*>(&word), canonical(field));
      add(word);
    } else if constexpr (kKind<T> == Kind::string) {
      if (field.size() > kShortString) whole = false;
      if (!whole) return;
      const auto [low, high] = shortStringWords(field);
      add(low);
      add(high | field.size() << 56);
    } else {
      whole = false;
    }
  }
  void save_binary(const void* /*from*/, std::size_t /*count*/) { whole = false; }
  void add(std::uint64_t word) {
    if (count == words.size()) whole = false;
    if (whole) words[count++] = word;
  }

  std::array<std::uint64_t, 8> words{};
  std::size_t count = 0;
  bool whole = true;
};
// NOLINTEND(readability-identifier-naming)

template <class T>
[[gnu::flatten]] std::optional<bool> equalFields(const T& a, const T& b) {
  FieldWords ours;
  FieldWords theirs;
  ours.visit(a);
  if (ours.whole) theirs.visit(b);
  if (!ours.whole || !theirs.whole) return std::nullopt;
  bool equal = ours.count == theirs.count;
  for (std::size_t i = 0; equal && i < ours.count; ++i) equal = ours.words[i] == theirs.words[i];
  return equal;
}

template <class T>
bool equalKeys(const T& a, const T& b) {
  constexpr Kind kIs = kKind<T>;
  const auto equal = [](const auto& x, const auto& y) { return equalKeys(x, y); };
  if constexpr (std::is_floating_point_v<T>) {
    return a == b || (a != a && b != b);  // NOLINT(misc-redundant-expression)
  } else if constexpr (HasOwnHash<T> || kIs == Kind::scalar) {
    return a == b;
  } else if constexpr (kIs == Kind::array) {
    return std::equal(elements(a).begin(), elements(a).end(), elements(b).begin(), equal);
  } else if constexpr (kIs == Kind::product || KeyValue<T>) {
    return allMembers(a, b, equal);
  } else if constexpr (kIs == Kind::optional) {
    return a && b ? equalKeys(*a, *b) : a.has_value() == b.has_value();
  } else if constexpr (kIs == Kind::variant) {
    return a.index() == b.index() && [&]<std::size_t... I>(std::index_sequence<I...>) {
      return ((a.index() == I && equalKeys(std::get<I>(a), std::get<I>(b))) || ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (Unordered<T>) {
    return std::is_permutation(a.begin(), a.end(), b.begin(), b.end(), equal);
  } else if constexpr (kIs == Kind::container) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), equal);
  } else {
    const std::optional<bool> quick = equalFields(a, b);
    return quick ? *quick : canonicalBytes(a) == canonicalBytes<1>(b);
  }
}

struct KeyHash {
  template <class T>
  std::size_t operator()(const T& key) const {
    return hashOf(key);
  }
};

struct KeyEqual {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return equalKeys(a, b);
  }
};

}  // namespace faro::detail
