// Faro beside what the machine itself allows: plain loops over the same bytes, and ideal schedules.

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <thread>

#include "timing.hpp"

namespace {

namespace fs = std::filesystem;

constexpr long kBlock = 128 << 10;

/// Aligned, since some processors copy far more slowly otherwise.
struct alignas(4096) Block : std::array<char, kBlock> {};

long totalOf(faro::Context& ctx, long mine) { return ctx.fromLocal(std::vector{mine}).sum(); }

/// Passes this rank's share of a file to `use`, a block at a time.
template <class Use>
void readShare(faro::Context& ctx, const std::string& path, Use use) {
  const int file = open(path.c_str(), O_RDONLY);
  const auto size = static_cast<long>(fs::file_size(path));
  static Block block;
  for (long at = size * ctx.rank() / ctx.size(), end = size * (ctx.rank() + 1) / ctx.size(); at < end; at += kBlock) {
    const long got = pread(file, block.data(), std::min(kBlock, end - at), at);
    if (got < 0) throw faro::Error("cannot read " + path);
    use(std::string_view(block.data(), got));
  }
  close(file);
}

Fetch readAndCopy(faro::Context& ctx, const std::string& path) {
  static Block copy;
  long bytes = 0;
  readShare(ctx, path, [&](std::string_view block) {
    std::memcpy(copy.data(), block.data(), block.size());
    asm volatile("" : : "r"(copy.data()) : "memory");  // the copy must happen, though nothing reads it
    bytes += std::ssize(block);
  });
  return ready(totalOf(ctx, bytes));
}

Fetch readAndCopyLines(faro::Context& ctx, const std::string& data) {
  std::string line;
  long lines = 0;
  readShare(ctx, data + "/words.txt", [&](std::string_view block) {
    for (std::size_t end = 0; (end = block.find('\n')) != std::string_view::npos; block.remove_prefix(end + 1), ++lines)
      line = block.substr(0, end);
  });
  return ready(totalOf(ctx, lines));
}

/// Removes the output once the clock has stopped.
Fetch writtenTo(faro::Context& ctx, const std::string& path) {
  const std::shared_ptr<void> remover(nullptr, [path, root = ctx.isRoot()](void*) {
    if (root) fs::remove_all(path);
  });
  return [remover] { return Answer(); };
}

Fetch writePlain(faro::Context& ctx, const std::string& data, const std::string& like) {
  const std::string path = data + "/output";
  const auto share = static_cast<long>(fs::file_size(like)) / ctx.size();
  const std::string block(8 * kBlock, 'x');
  const int file = open(path.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  for (long at = 0; at < share; at += std::ssize(block)) {
    if (pwrite(file, block.data(), block.size(), (share * ctx.rank()) + at) < 0)
      throw faro::Error("cannot write " + path);
  }
  fsync(file);
  close(file);
  MPI_Barrier(ctx.comm());
  return writtenTo(ctx, path);
}

auto many(faro::Context& ctx, const std::string& data) {
  return ctx.readHdf5<long, long>(data + "/many.h5", {"key", "value"});
}

Fetch thousandRounds(faro::Context& ctx, const std::string& /*data*/) {
  const auto links = ctx.range(0, 1000).map([](long i) { return std::pair(i % 100, i / 10); }).partitionBy(2);
  auto totals = ctx.range(0, 100).keyBy(std::identity());
  for (int round = 0; round < 1000; ++round) {
    totals = links.join(totals).values().mapValues([](long total) { return total % 7; }).reduceByKey(std::plus{});
    totals.count();
  }
  return ready(totals.values().sum());
}

/// The costs fall from 100 ms to 1 ms, so that fixed shares would be far from even. The answer is the ideal time.
Fetch sweep(faro::Context& ctx, const std::string& /*data*/) {
  const auto spin = [](long i) {
    const std::chrono::duration<double> cost(0.1 * std::pow(0.01, static_cast<double>(i) / 99));
    for (const auto start = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() - start < cost;) {
    }
    return cost.count();
  };
  return ready(ctx.range(0, 100).mapBalanced(spin).sum() / ctx.size());
}

}  // namespace

int main(int argc, char** argv) {
  using faro::Context;
  using Data = const std::string&;
  return timeJobs(
      argc, argv,
      {{"plain_read_hdf5", [](Context& ctx, Data data) { return readAndCopy(ctx, data + "/many.h5"); }},
       {"plain_read_text", [](Context& ctx, Data data) { return readAndCopy(ctx, data + "/words.txt"); }},
       {"plain_read_lines", readAndCopyLines},
       {"plain_write_hdf5", [](Context& ctx, Data data) { return writePlain(ctx, data, data + "/many.h5"); }},
       {"plain_write_text", [](Context& ctx, Data data) { return writePlain(ctx, data, data + "/words.txt"); }},
       {"read_hdf5", [](Context& ctx, Data data) { return ready(many(ctx, data).count()); }},
       {"read_text", [](Context& ctx, Data data) { return ready(ctx.textFile(data + "/words.txt").count()); }},
       {"read_gzip",
        [](Context& ctx, Data data) { return ready(ctx.readHdf5<long>(data + "/packed.h5", "value").sum()); }},
       {"write_hdf5",
        [](Context& ctx, Data data) {
          many(ctx, data).saveAsHdf5(data + "/output", {"key", "value"});
          return writtenTo(ctx, data + "/output");
        }},
       {"write_text",
        [](Context& ctx, Data data) {
          ctx.textFile(data + "/words.txt").saveAsTextFile(data + "/output");
          return writtenTo(ctx, data + "/output");
        }},
       {"write_gzip",
        [](Context& ctx, Data data) {
          ctx.readHdf5<long>(data + "/many.h5", "value")
              .saveAsHdf5(data + "/output", "value", {.compression = faro::Compression::gzip});
          return writtenTo(ctx, data + "/output");
        }},
       {"thousand_rounds", thousandRounds},
       {"sweep", sweep}});
}
