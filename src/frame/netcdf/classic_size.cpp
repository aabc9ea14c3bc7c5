#include "frame/netcdf/classic_size.hpp"

#include <netcdf.h>

#include <array>
#include <cstring>

#include "frame/netcdf/netcdf_file.hpp"

// The layout is that of the netCDF User's Guide, "File Format Specifications".

namespace faro::detail::netcdf {
namespace {

constexpr std::uint64_t kTagBytes = 4;

std::uint64_t paddedToWord(std::uint64_t bytes) { return (bytes + 3) / 4 * 4; }

class ClassicLayout {
 public:
  ClassicLayout(int file, int format)
      : file_(file), countBytes_(format == NC_FORMAT_CDF5 ? 8 : 4), offsetBytes_(format == NC_FORMAT_CLASSIC ? 4 : 8) {}

  std::uint64_t size() {
    int dimensions = 0;
    int variables = 0;
    int recordDimension = 0;
    checkStatus(nc_inq(file_, &dimensions, &variables, nullptr, &recordDimension));
    std::uint64_t bytes = kTagBytes + countBytes_ + (2 * (kTagBytes + countBytes_)) + attributeBytes(NC_GLOBAL);
    Lengths lengths(dimensions);
    for (int id = 0; id < dimensions; ++id) {
      checkStatus(nc_inq_dim(file_, id, name_.data(), &lengths[id]));
      bytes += nameBytes() + countBytes_;
    }
    std::vector<std::uint64_t> inRecord;
    std::uint64_t lastPadding = 0;
    for (int id = 0; id < variables; ++id) {
      nc_type type = NC_NAT;
      int rank = 0;
      std::array<int, NC_MAX_VAR_DIMS> ids{};
      checkStatus(nc_inq_var(file_, id, name_.data(), &type, &rank, ids.data(), nullptr));
      bytes += nameBytes() + ((rank + 2) * countBytes_) + kTagBytes + offsetBytes_;
      bytes += attributeBytes(id);
      std::uint64_t data = bytesOf(type);
      for (const int dimension : std::span(ids).first(rank))
        data *= dimension == recordDimension ? 1 : lengths[dimension];
      if (rank > 0 && ids[0] == recordDimension) {
        inRecord.push_back(data);
      } else {
        bytes += paddedToWord(data);
        lastPadding = paddedToWord(data) - data;
      }
    }
    // The records of a lone variable are not padded, and some writers leave out the very last padding.
    for (const std::uint64_t data : inRecord) {
      if (lengths[recordDimension] == 0) break;
      lastPadding = inRecord.size() == 1 ? 0 : paddedToWord(data) - data;
      bytes += (data + lastPadding) * lengths[recordDimension];
    }
    return bytes - lastPadding;
  }

 private:
  std::uint64_t nameBytes() const { return countBytes_ + paddedToWord(std::strlen(name_.data())); }

  std::uint64_t bytesOf(nc_type type) const {
    std::size_t bytes = 0;
    checkStatus(nc_inq_type(file_, type, nullptr, &bytes));
    return bytes;
  }

  std::uint64_t attributeBytes(int variable) {
    int count = 0;
    checkStatus(nc_inq_varnatts(file_, variable, &count));
    std::uint64_t bytes = kTagBytes + countBytes_;
    for (int index = 0; index < count; ++index) {
      nc_type type = NC_NAT;
      std::size_t length = 0;
      checkStatus(nc_inq_attname(file_, variable, index, name_.data()));
      checkStatus(nc_inq_att(file_, variable, name_.data(), &type, &length));
      bytes += nameBytes() + kTagBytes + countBytes_ + paddedToWord(length * bytesOf(type));
    }
    return bytes;
  }

  int file_;
  std::uint64_t countBytes_;
  std::uint64_t offsetBytes_;
  std::array<char, NC_MAX_NAME + 1> name_{};
};

}  // namespace

std::uint64_t leastClassicSize(int file) {
  int format = 0;
  checkStatus(nc_inq_format(file, &format));
  return format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC ? 0 : ClassicLayout(file, format).size();
}

}  // namespace faro::detail::netcdf
