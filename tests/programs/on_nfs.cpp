// Every kind of output, for ranks that share a folder through several NFS clients. test_nfs.py checks the files.

#include <unistd.h>

#include <csignal>
#include <faro/faro.hpp>
#include <map>

namespace {

using faro::Compression;
using faro::Context;

void expect(bool holds, const std::string& what) {
  if (!holds) throw faro::Error("wrong: " + what);
}

/// The rows (i, i / 4, "row i").
faro::DataFrame table(const Context& ctx, long rows, int partitions = 8) {
  return ctx.range(0, rows, partitions)
      .map([](long i) { return std::tuple(i, static_cast<double>(i) / 4, fmt::format("row {}", i)); })
      .toDataFrame({"id", "x", "s"});
}

void expectTable(const faro::DataFrame& read, long rows, const std::string& name) {
  expect(read.count() == rows && read.filter("x * 4 = id AND s = 'row ' || id").count() == rows, name);
}

/// Each file is read back at once, through the caches that writing it has left.
void writeSharedFiles(Context& ctx) {
  for (const long rows : {300, 70'001}) {
    for (const char* ending : {"csv", "csv.gz"}) {
      const std::string name = fmt::format("{}.{}", rows, ending);
      table(ctx, rows).writeCsv(name);
      expectTable(ctx.readCsv(name), rows, name);
    }
    const std::string file = fmt::format("{}.h5", rows);
    table(ctx, rows).select("id", "x").writeHdf5(file, "numbers");
    table(ctx, rows).writeHdf5(file, "plain");
    table(ctx, rows).writeHdf5(file, "packed", {.compression = Compression::gzip});
    ctx.range(0, rows, 8).saveAsHdf5(file, "range");
    for (const char* group : {"plain", "packed"}) expectTable(ctx.readHdf5Table(file, group), rows, file);
    expect(ctx.readHdf5<long>(file, "range").sum() == rows * (rows - 1) / 2, file);
    table(ctx, rows).writeNetcdf("grid.nc", "id", {.overwrite = true});
    expectTable(ctx.readNetcdf("grid.nc"), rows, "grid.nc");
  }
}

void overwriteAndReadAgain(Context& ctx) {
  for (const long rows : {40, 900, 41, 42, 7}) {
    const faro::DataFrame rowsAndKeys = table(ctx, rows, rows % 2 == 0 ? 8 : 4).withColumn("k", faro::expr("id % 3"));
    rowsAndKeys.writeCsv("parts", {.overwrite = true});
    rowsAndKeys.writeCsv("folders", {.overwrite = true, .partitionBy = "k"});
    rowsAndKeys.writeCsv("one.csv", {.overwrite = true});
    rowsAndKeys.writeHdf5("one.h5", "/", {.overwrite = true});
    rowsAndKeys.repartition(5, "id").saveTable("table", {.overwrite = true});
    expectTable(ctx.loadTable("table"), rows, "table");
    for (const char* name : {"parts", "folders", "one.csv"}) expectTable(ctx.readCsv(name), rows, name);
    expectTable(ctx.readHdf5Table("one.h5"), rows, "one.h5");
  }
}

void writeParquet(Context& ctx) {
  for (const long rows : {70'001, 300, 41}) {
    for (const std::string name : {"one.parquet", "parquet"}) {
      table(ctx, rows).writeParquet(name, {.overwrite = true});
      expectTable(ctx.readParquet(name), rows, name);
    }
  }
}

/// Each rank is a job of its own.
void runAsJobArray(Context& all) {
  const Context job(MPI_COMM_SELF, {.checkpointDir = "shared"});
  long made = 0;
  for (int round = 0; round < 5; ++round) {
    table(job, 100).writeHdf5("array.h5", fmt::format("{}/{}", all.rank(), round));
    MPI_Barrier(all.comm());
    try {
      table(job, 10).writeCsv(fmt::format("contested{}{}", round, round % 2 == 0 ? ".csv" : ""));
      ++made;
    } catch (const faro::Error&) {  // NOLINT(bugprone-empty-catch): another job was first
    }
  }
  expect(all.fromLocal(std::vector{made}).sum() == 5, "the number of jobs that made a contested output");
  auto numbers = job.range(0, 1000);
  int rounds = 0;
  job.iterate("loop", std::tie(numbers, rounds), [&](auto& /*state*/) {
    numbers = numbers.map([](long n) { return n + 1; }).checkpoint("inner");
    return ++rounds < 10;
  });
  expect(numbers.min() == 10, "a loop beside others");
}

void checkpointAndResume(Context& all) {
  for (const bool resumes : {false, true}) {
    const Context ctx(all.comm(), {.checkpointDir = "kept", .report = "report.json", .resume = resumes});
    const auto numbers = ctx.range(0, 50'000, 8).filter([resumes](long /*n*/) { return !resumes; });
    expect(numbers.checkpoint("numbers").count() == 50'000, "a restored checkpoint");
  }
}

void endBySignal(Context& ctx) {
  const auto interrupt = [](long i) {
    sleep(1);  // until every rank has its part open
    std::raise(SIGTERM);
    return i;
  };
  ctx.range(0, 4, 4).map(interrupt).saveAsTextFile("interrupted");
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Context&)> scenarios = {
      {"shared_files", writeSharedFiles}, {"overwrites", overwriteAndReadAgain}, {"parquet", writeParquet},
      {"job_array", runAsJobArray},       {"checkpoints", checkpointAndResume},  {"signal", endBySignal}};
  return faro::run(argc, argv, scenarios.at(argv[1]));
}
