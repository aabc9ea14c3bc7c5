// Times queries. Each job is a file with a program, as frame_calls.hpp reads them. A CSV table is loaded into memory in
// the run that warms up, and any other is read in each. The clock covers keeping or writing the whole result.

#include <filesystem>
#include <fstream>

#include "frame_calls.hpp"
#include "timing.hpp"

namespace {

/// The number of rows, and then for each column its count of values and their sum. queries.py asks the same of the
/// peers.
Answer checksumsOf(const DataFrame& result) {
  std::vector<faro::Expr> sums = {faro::count()};
  for (const faro::Field& field : result.schema()) {
    faro::Expr number = faro::col(field.name);
    if (field.type == faro::Type::string) number = faro::length(number);
    if (field.type == faro::Type::date) number = faro::dayOfYear(number);
    sums.push_back(faro::count(number));
    sums.push_back(faro::sum(number.cast("double")));
  }
  Answer answer;
  const faro::Row row = result.agg(sums).collect().front();
  for (const faro::Value& value : row) answer.push_back(value.index() == 0 ? 0 : std::stod(faro::toString(value)));
  return answer;
}

}  // namespace

int main(int argc, char** argv) {
  std::map<Words, DataFrame> tables;
  std::map<std::string, Job> jobs;
  for (const std::string name : std::span(argv, argc)) {
    jobs[name] = [&tables, name](faro::Context& ctx, const std::string& folder) -> Fetch {
      const auto load = [&](const Words& call) {
        if (!tables.contains(call)) tables.emplace(call, ctx.readCsv(call[1], optionsIn(call)).cache());
        return tables.at(call);
      };
      std::string program;
      std::getline(std::ifstream(std::filesystem::path(folder) / name), program);
      const auto [frame, action] = interpret(ctx, program, load);
      if (saved(frame, action)) return ready();
      const DataFrame result = frame.cache();
      result.count();
      return [result] { return checksumsOf(result); };
    };
  }
  return timeJobs(argc, argv, jobs);
}
