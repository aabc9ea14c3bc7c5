// Reads cases from a file, one on each line with tabs between the expression and its arguments, and prints
// each one's result as a line of JSON. test_spark.py compares those with what Spark gave.

#include <fstream>
#include <sstream>

#include "spark/ports.hpp"

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    Ports ports;
    addOperations(ports, ctx);
    addPartitioning(ports, ctx);
    std::ifstream cases(argv[1]);
    for (std::string line; std::getline(cases, line);) {
      std::istringstream fields(line);
      std::string expression;
      std::getline(fields, expression, '\t');
      std::vector<std::string> arguments;
      for (std::string field; std::getline(fields, field, '\t');) arguments.push_back(field);
      try {
        ctx.println("{}", ports.contains(expression) ? ports[expression](arguments) : R"({"unported": true})");
      } catch (const faro::Error& error) {
        ctx.println(R"({{"raises": {}}})", json(std::string(error.what())));
      }
    }
  });
}
