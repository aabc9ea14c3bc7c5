#pragma once

#include <faro/faro.hpp>
#include <functional>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

// Turns text into DataFrame calls, so that scripts can make up queries. A program is a line of calls on a stack of
// frames. RS separates its calls, and US a call's words.

using faro::DataFrame;
using Words = std::vector<std::string>;

inline Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

/// Each is SQL, perhaps after flags for its order and a colon.
inline std::vector<faro::Expr> formulas(const Words& words, std::size_t first, std::size_t end = std::string::npos) {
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

inline faro::CsvOptions optionsIn(const Words& words) {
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

inline std::optional<DataFrame> ofTwo(const DataFrame& a, const DataFrame& b, const Words& w) {
  if (w[0] == "join") return a.join(b, Words(w.begin() + 2, w.end()), w[1]);
  if (w[0] == "joinOn") return a.join(b, faro::expr(w[2]), w[1]);
  if (w[0] == "crossJoin") return a.crossJoin(b);
  if (w[0] == "union") return a.unionWith(b);
  if (w[0] == "intersect") return a.intersect(b);
  return w[0] == "subtract" ? std::optional(a.subtract(b)) : std::nullopt;
}

inline std::optional<DataFrame> ofOne(const DataFrame& x, const Words& w) {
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
  if (w[0] == "describe") return x.describe();
  if (w[0] == "dropna") return x.dropna();
  return w[0] == "fillna" ? std::optional(x.fillna(faro::expr(w[1]))) : std::nullopt;
}

/// Runs an action that writes Parquet or a saved table. False if it is another.
inline bool saved(const DataFrame& x, const Words& w) {
  using enum faro::Compression;
  static const std::map<std::string, faro::Compression> codecs = {
      {"none", none}, {"snappy", snappy}, {"gzip", gzip}, {"zstd", zstd}};
  if (w[0] == "writeParquet") x.writeParquet(w[1], {.overwrite = true, .compression = codecs.at(w[2])});
  if (w[0] == "saveTable") x.saveTable(w[1], {.overwrite = true});
  if (w[0] == "writeFolders") x.writeParquet(w[1], {.overwrite = true, .partitionBy = w[2]});
  return w[0] == "writeParquet" || w[0] == "writeFolders" || w[0] == "saveTable";
}

/// A frame, and the words of the action that is to run on it.
struct Program {
  DataFrame frame;
  Words action;
};

/// `read` gives the frame for a call "csv". A call "sql" has a query, and then a name for each frame on the stack.
inline Program interpret(faro::Context& ctx, const std::string& text,
                         const std::function<DataFrame(const Words&)>& read) {
  std::vector<DataFrame> stack;
  for (const std::string& call : split(text, '\x1e')) {
    const Words w = split(call, '\x1f');
    if (w[0] == "csv") {
      stack.push_back(read(w));
    } else if (w[0] == "read") {
      stack.push_back(ctx.read(w[1]));
    } else if (w[0] == "sql") {
      faro::NamedFrames tables;
      for (std::size_t i = 2; i < w.size(); ++i) tables[w[i]] = stack.at(i - 2);
      stack = {ctx.sql(w[1], tables)};
    } else if (w[0] == "range") {
      stack.push_back(ctx.range(std::stol(w[1]), std::stol(w[2]), std::stol(w[3])).toDataFrame("id"));
    } else if (const auto one = ofOne(stack.back(), w)) {
      stack.back() = *one;
    } else if (const auto two = stack.size() > 1 ? ofTwo(stack.end()[-2], stack.back(), w) : std::nullopt) {
      stack.pop_back();
      stack.back() = *two;
    } else {
      return {.frame = stack.back(), .action = w};
    }
  }
  throw std::logic_error("a program must end in an action");
}
