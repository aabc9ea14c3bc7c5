#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <faro/faro.hpp>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

using testing::AllOf;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;

using Longs = std::vector<long>;
using Strings = std::vector<std::string>;
using LongPair = std::pair<long, long>;

/// Every test runs on all ranks, with a Context and a folder of its own.
class FaroTest : public testing::Test {
 protected:
  explicit FaroTest(const faro::Config& config = {});
  ~FaroTest() override;

  int lastRank() const { return ctx.size() - 1; }
  /// The largest value that any rank gives.
  static long mostOf(long value);
  static long sumOf(long value);

  /// The message of the faro::Error that `action` must throw, which must be the same on every rank.
  static std::string errorOf(const std::function<void()>& action);
  /// The shuffles that `action` runs.
  long shufflesOf(const std::function<void()>& action) const;

  // These are collective. Names are relative to the test's folder.
  std::string path(const std::string& name = "") const { return folder_ + "/" + name; }
  std::string write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const;
  /// Hidden files too, in order.
  Strings filesIn(const std::string& name = "") const;
  void onRoot(const std::function<void()>& work) const;
  /// Runs a script in the folder, with h5py and numpy (as np) imported. It must succeed.
  void python(const std::string& script) const;

  faro::Context ctx;

 private:
  std::string folder_;
};

/// While it lives, no file can grow past `bytes`, as on a full disk.
class FullDisk {
 public:
  explicit FullDisk(long bytes);
  FullDisk(const FullDisk&) = delete;
  ~FullDisk();
};

/// The value of --samples=FOLDER, or nothing.
const std::string& samplesFolder();

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

/// The pairs (i mod keys, i) for i from 0 up to `count`.
faro::Dataset<LongPair> pairsOf(const faro::Context& ctx, long count, long keys, int partitions);
