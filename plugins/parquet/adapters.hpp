#pragma once

#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <parquet/exception.h>
#include <parquet/schema.h>

#include "frame/parquet/plugin.hpp"

namespace faro::detail {

template <class T>
T valueOrThrow(arrow::Result<T> result) {
  PARQUET_THROW_NOT_OK(result.status());
  return result.MoveValueUnsafe();
}

std::vector<ParquetLeaf> leavesOf(const parquet::SchemaDescriptor& schema);

std::unique_ptr<ParquetFooter> openFooter(const std::string& path, arrow::MemoryPool* pool);
std::unique_ptr<PageFramer> framerFor(ArrowSchema& schema, Compression compression, arrow::MemoryPool* pool);

}  // namespace faro::detail
