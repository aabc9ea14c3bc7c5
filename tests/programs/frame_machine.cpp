// Runs programs of DataFrame calls, which frames.py writes, and prints each one's result as a line of JSON.

#include <fmt/ranges.h>

#include <fstream>

#include "bench/frame_calls.hpp"
#include "spark/ports.hpp"

namespace {

std::string listOf(const std::vector<faro::Value>& values) {
  Words cells;
  for (const faro::Value& value : values) {
    const auto print = [&]<class T>(const T& held) {
      if constexpr (std::is_arithmetic_v<T>) return json(held);
      if constexpr (std::is_same_v<T, faro::List>) return listOf(held.items);
      return value.index() == 0 ? "null" : json(faro::toString(value));
    };
    cells.push_back(std::visit(print, value));
  }
  return fmt::format("[{}]", fmt::join(cells, ","));
}

std::string tableOf(const DataFrame& frame) {
  std::vector<std::pair<std::string, std::string>> schema;
  for (const faro::Field& field : frame.schema()) schema.emplace_back(field.name, faro::nameOf(field.type));
  Words rows;
  for (const faro::Row& row : frame.collect()) rows.push_back(listOf(row));
  return fmt::format(R"({{"schema": {}, "rows": [{}]}})", json(schema), fmt::join(rows, ","));
}

std::string resultOf(const Program& program) {
  const auto& [x, w] = program;
  if (w[0] == "count") return json(x.count());
  if (w[0] == "sizes") return json(x.partitionSizes());
  if (w[0] == "ids") return json(x.rdd<long>("id").glom());
  if (w[0] == "show") return json(x.showString(std::stol(w[1]), std::stoi(w[2])));
  if (w[0] == "printSchema") return json(x.schemaString());
  if (w[0] == "collect") return tableOf(x);
  x.writeCsv(w.at(1), {.partitionBy = Words(w.begin() + 2, w.end())});
  return "null";
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    const auto read = [&](const Words& w) { return ctx.readCsv(w[1], optionsIn(w)); };
    std::ifstream programs(argv[1]);
    for (std::string program; std::getline(programs, program);) {
      try {
        ctx.println("{}", resultOf(interpret(ctx, program, read)));
      } catch (const faro::Error& error) {
        ctx.println(R"({{"raises": {}}})", json(std::string(error.what())));
      }
    }
  });
}
