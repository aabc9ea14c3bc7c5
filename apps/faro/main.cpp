// The faro command: DataFrames for those who would rather not write C++.

#include <fmt/ranges.h>

#include <filesystem>
#include <numeric>
#include <regex>

#include "settings.hpp"

namespace {

using faro::DataFrame;
using faro::Expr;

/// FILE.h5, and what follows its colon.
struct Hdf5Address {
  std::string file;
  std::optional<std::string> object;
};

std::optional<Hdf5Address> hdf5AddressOf(const std::string& text) {
  static const std::regex pattern(R"(\.(h5|hdf5?|he5|nc4?|mat)(:|$))", std::regex::icase);
  std::smatch match;
  if (!std::regex_search(text, match, pattern)) return std::nullopt;
  const std::string object = match.suffix();
  return Hdf5Address{.file = text.substr(0, match.position(2)),
                     .object = object.empty() ? std::nullopt : std::optional(object)};
}

DataFrame read(faro::Context& ctx, const Settings& settings, const std::string& input) {
  const std::optional<Hdf5Address> address = hdf5AddressOf(input);
  if (address && settings.command != "join" && (!settings.csv.types.empty() || !settings.csv.nullValues.empty())) {
    throw faro::Error("--types and --null-values are for CSV; for HDF5, use CAST or CASE in --select");
  }
  return address ? ctx.readHdf5Table(address->file, address->object.value_or("/")) : ctx.readCsv(input, settings.csv);
}

bool usesColumns(const Expr& formula) {
  return formula.term().kind == Expr::Kind::column || std::ranges::any_of(formula.term().arguments, usesColumns);
}

/// A column's name, whatever is in it, or else SQL.
Expr columnOrFormula(const DataFrame& frame, const std::string& item) {
  try {
    frame.select(item);
  } catch (const faro::Error&) {
    try {
      // A bare constant, such as 2025, is meant as a name.
      if (const Expr formula = faro::expr(item);
          formula.term().kind != Expr::Kind::constant || !formula.term().alias.empty())
        return formula;
    } catch (const faro::Error&) {
      if (item.find_first_of("()<>=*+") != std::string::npos) throw;  // else it is more likely a misspelt name
    }
  }
  return faro::col(item);
}

std::vector<Expr> columnsIn(const DataFrame& frame, const std::string& list) {
  static const std::regex direction(":(asc|desc)$", std::regex::icase);
  std::vector<Expr> columns;
  for (const std::string& item : splitList(list)) {
    std::smatch match;
    const bool directed = std::regex_search(item, match, direction);
    const Expr column = columnOrFormula(frame, directed ? match.prefix() : item);
    columns.push_back(directed && match.length(1) == 4 ? column.desc() : column);
  }
  return columns;
}

std::vector<Expr> aggregatesIn(const DataFrame& frame, const std::string& list) {
  static const std::map<std::string, Expr (*)(const faro::ColumnExpr&)> functions = {
      {"count", faro::count},
      {"count_distinct", faro::countDistinct},
      {"countDistinct", faro::countDistinct},
      {"sum", faro::sum},
      {"mean", faro::mean},
      {"avg", faro::mean},
      {"min", faro::min},
      {"max", faro::max},
      {"variance", faro::variance},
      {"stddev", faro::stddev}};
  std::vector<Expr> aggregates;
  for (const std::string& item : splitList(list)) {
    const std::string function = item.substr(0, item.find(':'));
    if (function.find('(') != std::string::npos) {
      aggregates.push_back(faro::expr(item));
    } else if (item == "count") {
      aggregates.push_back(faro::count());
    } else if (functions.contains(function) && function != item) {
      aggregates.push_back(functions.at(function)(columnOrFormula(frame, item.substr(function.size() + 1))));
    } else {
      throw faro::Error(
          fmt::format("--agg takes count, or FUNCTION:COLUMN with count, count_distinct, sum, mean, min, max, variance "
                      "or stddev; not {:?}",
                      item));
    }
  }
  return aggregates;
}

DataFrame joined(const DataFrame& left, const DataFrame& right, const Settings& settings) {
  const std::vector<std::string> keys = splitList(settings.on);
  if (settings.on.find('=') == std::string::npos) return left.join(right, keys, settings.how);
  std::vector<Expr> equalities;
  equalities.reserve(keys.size());
  for (const std::string& key : keys)
    equalities.push_back(columnOrFormula(left, key.substr(0, key.find('='))) ==
                         columnOrFormula(right, key.substr(key.find('=') + 1)));
  return left.join(right, Expr::call("and", equalities), settings.how);
}

DataFrame wordCounts(faro::Context& ctx, const Settings& settings) {
  return ctx.textFile(settings.input, {.blockSize = settings.csv.blockSize})
      .flatMap<std::pair<std::string, long>>([](const std::string& line, auto& emit) {
        for (const std::string_view word : faro::words(line)) emit(word, 1);
      })
      .reduceByKey(std::plus{})
      .toDataFrame({"word", "count"})
      .orderBy({faro::desc("count"), "word"});
}

DataFrame resultOf(faro::Context& ctx, const Settings& settings) {
  const std::string& command = settings.command;
  DataFrame frame = command == "wordcount" ? wordCounts(ctx, settings) : read(ctx, settings, settings.input);
  if (command == "join") frame = joined(frame, read(ctx, settings, settings.right), settings);
  if (!settings.where.empty()) {
    frame = frame.filter(faro::expr(settings.where));
    if (!usesColumns(faro::expr(settings.where)))
      throw faro::Error("--where uses no column; a name such as `2024` goes in backticks");
  }
  const std::vector<Expr> keys = columnsIn(frame, settings.by + settings.range);
  if (command == "groupby") frame = frame.groupBy(keys).agg(aggregatesIn(frame, settings.aggregates));
  // In order, so that the output does not depend on the number of ranks.
  if (command == "groupby" && !keys.empty())
    frame = frame.orderBy(std::vector(frame.columns().begin(), frame.columns().begin() + std::ssize(keys)));
  if (command == "sort") frame = frame.orderBy(keys);
  if (command == "partition")
    frame = settings.range.empty() ? frame.repartition(*settings.count, keys)
                                   : frame.repartitionByRange(*settings.count, keys);
  if (command == "wordcount" && settings.count) frame = frame.limit(*settings.count);
  return settings.select.empty() ? frame : frame.select(columnsIn(frame, settings.select));
}

void listContents(faro::Context& ctx, const std::string& paths) {
  for (const faro::Hdf5File& file : ctx.hdf5Info(paths)) {
    ctx.println("{}", faro::printable(file.path));
    for (const auto& [name, object] : file.objects) {
      const std::string shape = object.shape.empty() ? "scalar" : fmt::format("{}", fmt::join(object.shape, " x "));
      ctx.println("  {}  {}", faro::printable(name),
                  object.isDataset ? faro::printable(object.type) + "  " + shape : "group");
      for (const auto& [key, attribute] : object.attributes) {
        std::visit(
            [&, &key = key](const auto& values) {
              ctx.println("    @{} = {:.200}", faro::printable(key),
                          faro::printable(fmt::format("{}", fmt::join(values, ", "))));
            },
            attribute.values());
      }
    }
  }
}

void write(const DataFrame& frame, const Settings& settings) {
  const faro::Compression compression = settings.compress ? faro::Compression::gzip : faro::Compression::none;
  const std::optional<Hdf5Address> address = hdf5AddressOf(settings.output);
  if ((settings.output.empty() || address) && !settings.folders.empty())
    throw faro::Error("--folders needs -o with a folder");
  if (settings.output.empty() || settings.output == "-") {
    frame.printCsv();
  } else if (address) {
    frame.writeHdf5(address->file, address->object.value_or("/"),
                    {.overwrite = settings.overwrite, .compression = compression});
  } else {
    static const std::regex foreign(R"(\.(parquet|json|jsonl|xlsx?|arrow|feather|orc|avro|txt|zip|bz2|xz|gz|zst)$)",
                                    std::regex::icase);
    static const std::regex compressed(R"(\.[ct]sv\.(gz|zst)$)", std::regex::icase);
    if (std::regex_search(settings.output, foreign) && !std::regex_search(settings.output, compressed))
      throw faro::Error("the output must be a .csv, .tsv or .h5 file, or a folder: not " + settings.output);
    frame.writeCsv(
        settings.output,
        {.overwrite = settings.overwrite, .partitionBy = splitList(settings.folders), .compression = compression});
  }
}

void runCommand(faro::Context& ctx, const Settings& settings) {
  if (const auto address = hdf5AddressOf(settings.input);
      settings.command == "inspect" && address && !address->object) {
    listContents(ctx, address->file);
    return;
  }
  const DataFrame frame = resultOf(ctx, settings);
  if (settings.explain) {
    ctx.println("{}", std::regex_replace(frame.explain(), std::regex(R"( at \S*main\.cpp:\d+|\n$)"), ""));
  } else if (settings.command == "show") {
    frame.show(settings.count.value_or(20), settings.truncate);
  } else if (settings.command == "inspect") {
    const std::string schema = frame.schemaString();
    const std::vector<std::int64_t> sizes = frame.partitionSizes();
    ctx.println("{}rows: {}\npartitions: {}\npartition sizes: {}", schema, std::reduce(sizes.begin(), sizes.end()),
                sizes.size(), fmt::join(sizes, " "));
  } else {
    write(frame, settings);
  }
}

/// The library's messages name lines of C++ and fields of options, where this command's users have flags.
std::string forTheCommandLine(std::string message) {
  constexpr std::size_t kMostBytes = 4000;
  message = std::regex_replace(message.substr(0, kMostBytes),
                               std::regex(R"( \(in \w+ at \S*main\.cpp:\d+[^)]*\)$|\w+ at \S*main\.cpp:\d+: )"), "");
  const std::regex option(R"(\{\.(\w+)( = true)?\})");
  for (std::smatch match; std::regex_search(message, match, option);) {
    std::string flag = std::regex_replace("--" + match.str(1), std::regex("[A-Z]"), "-$&");
    for (char& letter : flag) letter = static_cast<char>(std::tolower(letter));
    message.replace(match.position(), match.length(), flag == "--header" ? "--header or --no-header" : flag);
  }
  return faro::printable(message);
}

}  // namespace

int main(int argc, char** argv) {
  const Settings settings = parseArguments(argc, argv);
  const auto job = [&](faro::Context& ctx) {
    if (!settings.error.empty()) throw faro::Error(settings.error);
    try {
      settings.help.empty() ? runCommand(ctx, settings)
                            : ctx.println("{}", settings.help.substr(0, settings.help.size() - 1));
    } catch (const faro::Error& error) {
      throw faro::Error(forTheCommandLine(error.what()));
    }
  };
  return faro::run(argc, argv, job, settings.config);
}
