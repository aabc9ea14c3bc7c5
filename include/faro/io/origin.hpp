#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "faro/exec/node.hpp"

namespace faro {

/// Where a record was read from.
struct Origin {
  std::string file;
  int fileIndex = 0;     ///< the file's place among those that the paths matched, as in hdf5Info's result
  std::int64_t row = 0;  ///< the row, line or record of that file, from 0

  bool operator==(const Origin&) const = default;
};

namespace detail {

/// A step that reads the files of `reader` again, once their rows are numbered.
NodePtr originStep(const Step& step, const NodePtr& reader, const RecordType& type,
                   std::function<void(const Task&)> compute);
/// Gives each batch with the origin of its first record.
void readWithOrigins(const Task& task, FunctionRef<void(const Origin&, Batch)> sink);

template <class T>
NodePtr withOrigins(const Step& step, const NodePtr& reader) {
  using Out = std::pair<Origin, T>;
  return originStep(step, reader, kRecordType<Out>, [](const Task& task) {
    Emitter<Out> emit(task.comm(), task.out);
    readWithOrigins(task, [&](const Origin& first, Batch batch) {
      emit.generate(batch.count, [&](Out& out, std::size_t i) {
        out.first = first;
        out.first.row += static_cast<std::int64_t>(i);
        std::swap(out.second, batch.as<T>()[i]);
      });
    });
    emit.flush();
  });
}

}  // namespace detail
}  // namespace faro
