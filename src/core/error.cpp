#include "faro/core/error.hpp"

#include <new>

namespace faro::detail {

void throwFormatted(fmt::string_view format, fmt::format_args args) { throw Error(fmt::vformat(format, args)); }

std::string currentExceptionText() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory (std::bad_alloc): lower FARO_MEMORY, or hold less data in the program itself";
  } catch (const std::exception& error) {
    return error.what();
  } catch (const char* text) {
    return text;
  } catch (const std::string& text) {
    return text;
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

}  // namespace faro::detail
