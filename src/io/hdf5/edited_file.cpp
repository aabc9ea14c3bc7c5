#include "io/hdf5/edited_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <limits>
#include <vector>

#include "core/file.hpp"

#if __has_include(<H5FDdevelop.h>)
#include <H5FDdevelop.h>
#endif

namespace faro::detail::hdf5 {

class EditedFile::Driver {
 public:
  explicit Driver(const std::string& path) : path_(path), file_(path, O_RDWR), size_(file_.status().st_size) {}

  Driver(const Driver&) = delete;
  ~Driver() { opening = nullptr; }

  Handle open(hid_t creation) {
    const H5FD_class_t callbacks = describe();
    registration_ = Handle(H5FDregister(&callbacks));
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_driver(access, registration_, nullptr));
    opening = this;  // for this one file: HDF5 asks the same driver to open any that a link leads to
    return Handle(size_ == 0 ? H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, creation, access)
                             : H5Fopen(path_.c_str(), H5F_ACC_RDWR, access));
  }

  void checkWrites() const {
    if (failure_) std::rethrow_exception(failure_);
  }
  void sync() const { file_.sync(); }

 private:
  struct Opened : H5FD_t {
    Driver* driver;
  };

  static Driver& of(const H5FD_t* file) { return *static_cast<const Opened*>(file)->driver; }

  static H5FD_class_t describe() {
    H5FD_class_t callbacks{};
#ifdef H5FD_CLASS_VERSION
    callbacks.version = H5FD_CLASS_VERSION;
    callbacks.value = H5_VFD_RESERVED;
#endif
    callbacks.name = "faro";
    callbacks.maxaddr = std::numeric_limits<off_t>::max();
    callbacks.fc_degree = H5F_CLOSE_WEAK;
    callbacks.open = [](const char* name, unsigned, hid_t, haddr_t) -> H5FD_t* {
      return opening != nullptr && opening->path_ == name ? new (std::nothrow) Opened{{}, opening} : nullptr;
    };
    callbacks.close = [](H5FD_t* file) {
      delete static_cast<Opened*>(file);
      return 0;
    };
    callbacks.query = [](const H5FD_t*, unsigned long* features) {
      *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
                  H5FD_FEAT_AGGREGATE_SMALLDATA | H5FD_FEAT_DEFAULT_VFD_COMPATIBLE;
      return 0;
    };
    callbacks.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return of(file).size_; };
    callbacks.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return of(file).allocated_; };
    callbacks.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
      of(file).allocated_ = end;
      return 0;
    };
    callbacks.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t at, std::size_t count, void* to) {
      return of(file).read(at, static_cast<char*>(to), count);
    };
    callbacks.write = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t at, std::size_t count, const void* from) {
      return of(file).write(at, {static_cast<const char*>(from), count});
    };
    callbacks.truncate = [](H5FD_t* file, hid_t, hbool_t) { return of(file).truncate(); };
    return callbacks;
  }

  /// No exception may pass through HDF5, which is C.
  template <class Body>
  herr_t attempt(const Body& body) noexcept {
    try {
      body();
      return 0;
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      return -1;
    }
  }

  herr_t read(haddr_t at, char* to, std::size_t count) {
    return attempt([&] {
      std::fill(to + file_.read(at, to, count), to + count, '\0');
      for (const auto& [start, bytes] : unwritten_) {
        const haddr_t begin = std::max(at, start);
        const haddr_t end = std::min<haddr_t>(at + count, start + bytes.size());
        if (begin < end) std::memcpy(to + (begin - at), &bytes[begin - start], end - begin);
      }
    });
  }

  herr_t write(haddr_t at, std::string_view bytes) {
    size_ = std::max<haddr_t>(size_, at + bytes.size());
    if (!failure_) attempt([&] { file_.write(at, bytes); });
    return failure_ ? attempt([&] { unwritten_.emplace_back(at, bytes); }) : 0;
  }

  herr_t truncate() {
    attempt([&] {
      if (std::exchange(size_, allocated_) != allocated_) file_.resize(size_);
    });
    return 0;
  }

  static inline thread_local Driver* opening = nullptr;

  std::string path_;
  File file_;
  Handle registration_;
  haddr_t size_;
  haddr_t allocated_ = 0;
  std::exception_ptr failure_;
  std::vector<std::pair<haddr_t, std::string>> unwritten_;
};

EditedFile::EditedFile(const std::string& path, hid_t creation)
    : driver_(std::make_unique<Driver>(path)), file_(driver_->open(creation)) {}

EditedFile::~EditedFile() = default;

void EditedFile::checkWrites() const { driver_->checkWrites(); }

void EditedFile::close() {
  file_.close();
  checkWrites();
  driver_->sync();
}

}  // namespace faro::detail::hdf5
