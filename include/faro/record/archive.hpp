#pragma once

#include <boost/mpl/bool.hpp>
#include <boost/serialization/collection_size_type.hpp>
#include <boost/serialization/item_version_type.hpp>
#include <boost/serialization/library_version_type.hpp>
#include <boost/serialization/nvp.hpp>
#include <boost/serialization/serialization.hpp>
#include <boost/serialization/version.hpp>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "faro/record/members.hpp"
#include "faro/record/reader.hpp"

// The archives that a class's serialize() is given. They hand each field back to Faro's codec. Boost's own
// archives track objects by address, which turns records saved from one reused variable into references to
// the first.

namespace faro::detail {

template <bool Canonical = false, class T>
void encode(Bytes& out, const T& value);
template <class T>
void decode(Reader& in, T& value);

template <class Derived>
class ArchiveBase {
 public:
  /// Takes temporaries too, as wrappers such as make_nvp and make_array are.
  template <class T>
  Derived& operator&(T&& field) {  // NOLINT(*-std-forward)
    using Plain = std::remove_cvref_t<T>;
    auto& self = static_cast<Derived&>(*this);
    if constexpr (kIsA<Plain, boost::serialization::nvp>) {
      return self & field.value();
    } else if constexpr (std::is_same_v<Plain, boost::serialization::collection_size_type>) {
      return self & static_cast<std::size_t&>(const_cast<Plain&>(field));
    } else if constexpr (std::is_same_v<Plain, boost::serialization::item_version_type>) {
      return self & static_cast<unsigned&>(const_cast<Plain&>(field));
    } else if constexpr (std::is_class_v<Plain> && !std::is_default_constructible_v<Plain>) {
      visit(field);  // a wrapper, or an abstract base
    } else {
      self.transfer(const_cast<Plain&>(field));
    }
    return self;
  }

  template <class T>
  void visit(const T& object) {
    boost::serialization::serialize_adl(static_cast<Derived&>(*this), const_cast<T&>(object),
                                        boost::serialization::version<T>::value);
  }

  // NOLINTBEGIN(readability-identifier-naming): Boost's archive concept sets these names.
  static boost::serialization::library_version_type get_library_version() {
    constexpr unsigned kWithItemVersions = 19;
    return boost::serialization::library_version_type(kWithItemVersions);
  }
  static void reset_object_address(const void* /*now*/, const void* /*before*/) {}
  // NOLINTEND(readability-identifier-naming)
};

// NOLINTBEGIN(readability-identifier-naming)
template <class Derived>
struct SavingBase : ArchiveBase<Derived> {
  using is_saving = boost::mpl::true_;
  using is_loading = boost::mpl::false_;

  template <class T>
  Derived& operator<<(const T& field) {
    return *this & field;
  }
};

template <bool Canonical>
class SavingArchive : public SavingBase<SavingArchive<Canonical>> {
 public:
  explicit SavingArchive(Bytes& out) : out_(out) {}
  template <class T>
  void transfer(const T& field) {
    encode<Canonical>(out_, field);
  }
  void save_binary(const void* from, std::size_t count) { out_.append({static_cast<const char*>(from), count}); }

 private:
  Bytes& out_;
};

class LoadingArchive : public ArchiveBase<LoadingArchive> {
 public:
  using is_saving = boost::mpl::false_;
  using is_loading = boost::mpl::true_;

  explicit LoadingArchive(Reader& in) : in_(in) {}

  template <class T>
  LoadingArchive& operator>>(T&& field) {
    return *this & std::forward<T>(field);
  }
  template <class T>
  void transfer(T& field) {
    decode(in_, field);
  }
  void load_binary(void* to, std::size_t count) {
    if (count > 0) std::memcpy(to, in_.take(count), count);
  }

 private:
  Reader& in_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace faro::detail
