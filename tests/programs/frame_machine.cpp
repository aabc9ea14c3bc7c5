// Runs programs of DataFrame calls, which frames.py writes, and prints each one's result as a line of JSON.
// A program is a line of calls on a stack of frames. RS separates its calls, and US a call's words.

#include <fmt/ranges.h>

#include <fstream>
#include <sstream>

#include "spark/ports.hpp"

namespace {

using faro::DataFrame;
using Words = std::vector<std::string>;

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

/// Each is SQL, perhaps after flags for its order and a colon.
std::vector<faro::Expr> formulas(const Words& words, std::size_t first, std::size_t end = std::string::npos) {
  std::vector<faro::Expr> parsed;
  for (; first < std::min(end, words.size()); ++first) {
    const std::size_t colon = words[first].starts_with(':') ? words[first].find(':', 1) + 1 : 0;
    faro::Expr& formula = parsed.emplace_back(faro::expr(words[first].substr(colon)));
    for (const char flag : words[first].substr(0, colon)) {
      if (flag != ':')
        formula = flag == 'd' ? formula.desc() : (flag == 'f' ? formula.nullsFirst() : formula.nullsLast());
    }
  }
  return parsed;
}

faro::CsvOptions optionsIn(const Words& words) {
  faro::CsvOptions options;
  for (std::size_t i = 2; i + 1 < words.size(); i += 2) {
    const auto& [name, value] = std::tie(words[i], words[i + 1]);
    if (name == "sep") options.delimiter = value[0];
    if (name == "header") options.header = value == "True";
    if (name == "inferSchema") options.inferSchema = value == "True";
    if (name == "nullValue") options.nullValues = value;
    if (name == "blockSize") options.blockSize = std::stol(value);
    for (const std::string& column : name == "schema" ? split(value, ',') : Words()) {
      const Words parts = split(column.substr(column.find_first_not_of(' ')), ' ');
      options.types[parts[0]] = faro::typeNamed(parts[1]);
    }
  }
  return options;
}

std::string tableOf(const DataFrame& frame) {
  std::vector<std::pair<std::string, std::string>> schema;
  for (const faro::Field& field : frame.schema()) schema.emplace_back(field.name, faro::nameOf(field.type));
  Words rows;
  for (const faro::Row& row : frame.collect()) {
    Words cells;
    for (const faro::Value& value : row) {
      const auto print = [&]<class T>(const T& held) {
        if constexpr (std::is_arithmetic_v<T>) return json(held);
        return value.index() == 0 ? "null" : json(faro::toString(value));
      };
      cells.push_back(std::visit(print, value));
    }
    rows.push_back(fmt::format("[{}]", fmt::join(cells, ",")));
  }
  return fmt::format(R"({{"schema": {}, "rows": [{}]}})", json(schema), fmt::join(rows, ","));
}

std::optional<DataFrame> ofTwo(const DataFrame& a, const DataFrame& b, const Words& w) {
  if (w[0] == "join") return a.join(b, Words(w.begin() + 2, w.end()), w[1]);
  if (w[0] == "joinOn") return a.join(b, faro::expr(w[2]), w[1]);
  if (w[0] == "crossJoin") return a.crossJoin(b);
  if (w[0] == "union") return a.unionWith(b);
  if (w[0] == "intersect") return a.intersect(b);
  return w[0] == "subtract" ? std::optional(a.subtract(b)) : std::nullopt;
}

std::optional<DataFrame> ofOne(const DataFrame& x, const Words& w) {
  if (w[0] == "filter") return x.filter(w[1]);
  if (w[0] == "select") return x.select(formulas(w, 1));
  if (w[0] == "agg") return x.groupBy(formulas(w, 2, 2 + std::stoi(w[1]))).agg(formulas(w, 2 + std::stoi(w[1])));
  if (w[0] == "distinct") return x.distinct();
  if (w[0] == "orderBy") return x.orderBy(formulas(w, 1));
  if (w[0] == "limit") return x.limit(std::stol(w[1]));
  if (w[0] == "repartition") return x.repartition(std::stol(w[1]), formulas(w, 2));
  if (w[0] == "repartitionByRange") return x.repartitionByRange(std::stol(w[1]), formulas(w, 2));
  if (w[0] == "coalesce") return x.coalesce(std::stol(w[1]));
  if (w[0] == "cache") return x.cache();
  if (w[0] == "dropna") return x.dropna();
  return w[0] == "fillna" ? std::optional(x.fillna(faro::expr(w[1]))) : std::nullopt;
}

std::string resultOf(const DataFrame& x, const Words& w) {
  if (w[0] == "count") return json(x.count());
  if (w[0] == "sizes") return json(x.partitionSizes());
  if (w[0] == "ids") return json(x.rdd<long>("id").glom());
  if (w[0] == "show") return json(x.showString(std::stol(w[1]), std::stoi(w[2])));
  if (w[0] == "printSchema") return json(x.schemaString());
  if (w[0] == "collect") return tableOf(x);
  x.writeCsv(w.at(1), {.partitionBy = Words(w.begin() + 2, w.end())});
  return "null";
}

std::string runProgram(faro::Context& ctx, const std::string& program) {
  std::vector<DataFrame> stack;
  for (const std::string& call : split(program, '\x1e')) {
    const Words w = split(call, '\x1f');
    if (w[0] == "csv") {
      stack.push_back(ctx.readCsv(w[1], optionsIn(w)));
    } else if (w[0] == "range") {
      stack.push_back(ctx.range(std::stol(w[1]), std::stol(w[2]), std::stol(w[3])).toDataFrame("id"));
    } else if (const auto one = ofOne(stack.back(), w)) {
      stack.back() = *one;
    } else if (const auto two = stack.size() > 1 ? ofTwo(stack.end()[-2], stack.back(), w) : std::nullopt) {
      stack.pop_back();
      stack.back() = *two;
    } else {
      return resultOf(stack.back(), w);
    }
  }
  throw std::logic_error("a program must end in an action");
}

}  // namespace

int main(int argc, char** argv) {
  return faro::run(argc, argv, [&](faro::Context& ctx) {
    std::ifstream programs(argv[1]);
    for (std::string program; std::getline(programs, program);) {
      try {
        ctx.println("{}", runProgram(ctx, program));
      } catch (const faro::Error& error) {
        ctx.println(R"({{"raises": {}}})", json(std::string(error.what())));
      }
    }
  });
}
