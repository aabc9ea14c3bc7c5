#include "frame/parquet/library.hpp"

#include <dlfcn.h>

#include <map>

#include "faro/core/error.hpp"

namespace faro::detail {

// Faro::faro gives programs an RPATH to the plugin's folder.
const ParquetPlugin& parquetLibrary() {
  static const ParquetPlugin* const plugin = [] {
    void* const library = dlopen("libfaro_parquet.so", RTLD_LAZY | RTLD_LOCAL);
    void* const entry = library != nullptr ? dlsym(library, kParquetEntryPoint) : nullptr;
    if (entry == nullptr) {
      fail(
          "this Faro cannot use Parquet: install it with scripts/install, with micromamba, mamba or conda on the PATH "
          "({})",
          dlerror());
    }
    return reinterpret_cast<decltype(&faroParquetPlugin1)>(entry)();
  }();
  return *plugin;
}

std::shared_ptr<const Pin> pinParquetLibrary(const std::shared_ptr<Runtime>& runtime) {
  constexpr std::size_t kLibraryBytes = 32 * kMiB;
  thread_local std::map<const Runtime*, std::weak_ptr<const Pin>> pins;
  std::erase_if(pins, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Pin> pin = pins[runtime.get()].lock();
  if (!pin)
    pins[runtime.get()] = pin = std::make_shared<Pin>(std::shared_ptr<Storage>(runtime, &runtime->storage()),
                                                      std::min(kLibraryBytes, Pin::room(runtime->storage()) / 4 * 3));
  return pin;
}

void readingParquet(FunctionRef<std::string()> where, FunctionRef<void()> read) {
  try {
    read();
  } catch (const Error& error) {
    fail("{}: {}", where(), error.what());
  } catch (const std::exception& error) {
    fail("{} cannot be read as Parquet: {}", where(), error.what());
  }
}

}  // namespace faro::detail
