#include "support/harness.hpp"

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

std::string samples;

void limitFileSize(rlim_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_FSIZE, &limit);
}

/// Ranks other than the root speak only of failures.
class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "rank " << rank_ << ": " << result << '\n';
  }

 private:
  int rank_;
};

}  // namespace

FaroTest::FaroTest(const faro::Config& config) : ctx(MPI_COMM_WORLD, config) {
  folder_ = ctx.broadcast([] {
    std::string pattern = std::filesystem::temp_directory_path() / "faro-test-XXXXXX";
    return std::string(mkdtemp(pattern.data()));
  });
}

FaroTest::~FaroTest() {
  onRoot([&] { std::filesystem::remove_all(folder_); });
}

long FaroTest::mostOf(long value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

long FaroTest::sumOf(long value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

std::string FaroTest::errorOf(const std::function<void()>& action) {
  std::string message = "no error";
  try {
    action();
    ADD_FAILURE() << "expected a faro::Error";
  } catch (const faro::Error& error) {
    message = error.what();
  }
  const auto digest = static_cast<long>(std::hash<std::string>()(message));
  EXPECT_EQ(mostOf(digest), digest) << "the ranks' messages differ: " << message;
  return message;
}

long FaroTest::shufflesOf(const std::function<void()>& action) const {
  const long before = ctx.metrics().shuffles;
  action();
  return ctx.metrics().shuffles - before;
}

void FaroTest::onRoot(const std::function<void()>& work) const {
  MPI_Barrier(MPI_COMM_WORLD);
  if (ctx.isRoot()) work();
  MPI_Barrier(MPI_COMM_WORLD);
}

std::string FaroTest::write(const std::string& name, const std::string& contents) const {
  onRoot([&] {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << contents;
  });
  return path(name);
}

std::string FaroTest::read(const std::string& name) const {
  return ctx.broadcast(
      [&] { return (std::ostringstream() << std::ifstream(path(name), std::ios::binary).rdbuf()).str(); });
}

Strings FaroTest::filesIn(const std::string& name) const {
  return sorted(ctx.broadcast([&] {
    Strings names;
    for (const auto& entry : std::filesystem::directory_iterator(path(name))) names.push_back(entry.path().filename());
    return names;
  }));
}

void FaroTest::python(const std::string& script) const {
  onRoot([&] {
    setenv("FARO_TEST_FOLDER", folder_.c_str(), 1);
    // An empty environment keeps h5py from taking itself for one of the job's ranks.
    // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
    FILE* pipe = popen("cd \"$FARO_TEST_FOLDER\" && env -i OPENBLAS_NUM_THREADS=1 '" FARO_PYTHON "' -", "w");
    ASSERT_NE(pipe, nullptr);
    fputs(("import h5py, numpy as np\n" + script).c_str(), pipe);
    EXPECT_EQ(pclose(pipe), 0) << script;
  });
}

FullDisk::FullDisk(long bytes) {
  std::signal(SIGXFSZ, SIG_IGN);
  limitFileSize(bytes);
}

FullDisk::~FullDisk() { limitFileSize(RLIM_INFINITY); }

const std::string& samplesFolder() { return samples; }

faro::Dataset<LongPair> pairsOf(const faro::Context& ctx, long count, long keys, int partitions) {
  return ctx.range(0, count, partitions).map([keys](long i) { return LongPair(i % keys, i); });
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleMock(&argc, argv);
  for (const std::string_view argument : std::span(argv, argc)) {
    if (constexpr std::string_view kOption = "--samples="; argument.starts_with(kOption))
      samples = argument.substr(kOption.size());
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank > 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter(rank));
  }
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
