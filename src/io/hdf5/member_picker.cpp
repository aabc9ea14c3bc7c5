#include "io/hdf5/member_picker.hpp"

#include <algorithm>

#include "io/hdf5/numbers.hpp"

namespace faro::detail::hdf5 {
namespace {

void copyEach(const Strided values, const std::size_t bytes) {
  for (std::size_t i = 0; i < values.count; ++i)
    copyBytes(values.to + (i * values.toStep), {values.from + (i * values.fromStep), bytes});
}

}  // namespace

std::optional<MemberPicker> MemberPicker::between(hid_t stored, const Layout& wanted) {
  if (wanted.form != Layout::Form::compound || wanted.bytes == 0 || layoutOf(stored).hasPointers() ||
      check(H5Tdetect_class(stored, H5T_REFERENCE)) > 0)
    return std::nullopt;
  MemberPicker picker;
  picker.stored_ = Handle(H5Tcopy(stored));
  picker.storedBytes_ = H5Tget_size(stored);
  picker.wantedBytes_ = wanted.bytes;
  for (const Layout& part : wanted.parts) {
    const int index = check(H5Tget_member_index(stored, part.name.c_str()));
    Member& member = picker.members_.emplace_back();
    member.stored = Handle(H5Tget_member_type(stored, index));
    member.wanted = typeOf(part);
    member.offset = H5Tget_member_offset(stored, index);
    member.storedBytes = H5Tget_size(member.stored);
    member.wantedBytes = part.bytes;
    member.isAsStored = check(H5Tequal(member.stored, member.wanted)) > 0;
    if (member.offset > picker.storedBytes_ || member.storedBytes > picker.storedBytes_ - member.offset)
      return std::nullopt;  // the file is damaged, which HDF5 will report
  }
  return picker;
}

void MemberPicker::pick(std::string_view compounds, char* to) {
  const std::size_t count = compounds.size() / storedBytes_;
  for (const Member& member : members_) {
    Strided values{.from = compounds.data() + member.offset,
                   .fromStep = storedBytes_,
                   .to = std::exchange(to, to + member.wantedBytes),
                   .toStep = wantedBytes_,
                   .count = count};
    if (!member.isAsStored) {
      char* const dense = values_.reset(count * std::max(member.storedBytes, member.wantedBytes));
      copyEach(
          {.from = values.from, .fromStep = storedBytes_, .to = dense, .toStep = member.storedBytes, .count = count},
          member.storedBytes);
      std::fill_n(background_.reset(values_.size()), values_.size(), 0);
      check(H5Tconvert(member.stored, member.wanted, count, dense, background_.data(), H5P_DEFAULT));
      values.from = dense;
      values.fromStep = member.wantedBytes;
    }
    copyEach(values, member.wantedBytes);
  }
}

}  // namespace faro::detail::hdf5
