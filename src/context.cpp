#include "faro/context.hpp"

#include <exception>
#include <optional>

#include "comm/leaving.hpp"
#include "core/file.hpp"
#include "report/watch.hpp"

namespace faro {

Context::Context(MPI_Comm comm, const Config& config, Site site)
    : runtime_(std::make_shared<detail::Runtime>(comm, config, site)), exceptionsAtStart_(std::uncaught_exceptions()) {
  if (runtime_->keepsCheckpoints()) detail::listenForWarning();
  try {
    detail::watch(*runtime_, site);
  } catch (const Error&) {
    runtime_->comm().leave();
    throw;
  }
}

Context::~Context() {
  std::optional<std::string> failure;
  if (std::uncaught_exceptions() > exceptionsAtStart_)
    failure = fmt::format("an exception ended the Context on rank {}", rank());
  detail::leaveJob(runtime_->comm(), failure);
}

void Context::printLine(fmt::string_view format, fmt::format_args args) const {
  if (isRoot() || runtime_->inAction()) detail::writeToStandardOutput(fmt::vformat(format, args) + "\n");
}

int Context::countFor(PartitionCount partitions, const char* method) const {
  return detail::checkedPartitionCount(partitions.value_or(defaultParallelism()), method);
}

Dataset<std::int64_t> Context::range(std::int64_t begin, std::int64_t end, PartitionCount partitions, Site site) const {
  return Dataset<std::int64_t>(detail::rangeOf(runtime_, {"range", site}, begin, end, countFor(partitions, "range")));
}

Dataset<std::string> Context::textFile(const Paths& paths, const TextOptions& options, Site site) const {
  return Dataset<std::string>(detail::readText(runtime_, {"textFile", site}, paths, options));
}

Dataset<std::pair<std::string, std::string>> Context::wholeTextFiles(const Paths& paths, PartitionCount partitions,
                                                                     Site site) const {
  const int count = partitions ? countFor(partitions, "wholeTextFiles") : 0;
  return Dataset<std::pair<std::string, std::string>>(
      detail::readWholeFiles(runtime_, {"wholeTextFiles", site}, paths, count));
}

Dataset<std::string> Context::binaryRecords(const Paths& paths, std::int64_t recordBytes, const BinaryOptions& options,
                                            Site site) const {
  return Dataset<std::string>(detail::readBinary(runtime_, {"binaryRecords", site}, paths, recordBytes, options,
                                                 detail::kRecordType<std::string>, detail::cutIntoStrings));
}

int detail::runJob(int argc, char** argv, detail::FunctionRef<int(Context&)> job, const Config& config, Site site) {
  detail::listenForWarning();
  const detail::MpiSession session(argc, argv);
  std::optional<Context> context;
  std::optional<std::string> failure;
  int status = 0;
  try {
    status = job(context.emplace(MPI_COMM_WORLD, config, site));
  } catch (const Stopped& stop) {
    if (detail::MpiSession::rank() == 0) detail::printMessage("", stop.what());
    status = kRequeueStatus;
  } catch (const Error& error) {
    failure = error.what();
  } catch (...) {
    failure = fmt::format("{} (on rank {})", detail::currentExceptionText(), detail::MpiSession::rank());
  }
  if (context) failure = detail::leaveJob(context->runtime()->comm(), failure, status);
  if (failure && detail::MpiSession::rank() == 0) detail::printMessage("error: ", *failure);
  return failure ? 1 : status;
}

}  // namespace faro
