// A library for test_arrow.py, which passes pyarrow's streams through Faro in its own process.

#include <faro/faro.hpp>

/// Runs a query on `input`, which it calls t, and gives the message of any error.
extern "C" const char* queryStream(ArrowArrayStream* input, const char* query, ArrowArrayStream* output) {
  static const int started = MPI_Init(nullptr, nullptr);
  static std::string message;
  try {
    const faro::Context ctx(MPI_COMM_SELF);
    ctx.sql(query, {{"t", ctx.fromArrow(input)}}).toArrow(output);
    message = started == MPI_SUCCESS ? "" : "MPI did not start";
  } catch (const faro::Error& error) {
    message = error.what();
  }
  return message.c_str();
}
