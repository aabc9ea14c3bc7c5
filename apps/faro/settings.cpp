#include "settings.hpp"

#include <CLI/CLI.hpp>
#include <array>

namespace {

void addReadingOptions(CLI::App& app, Settings& settings) {
  faro::CsvOptions& csv = settings.csv;
  const std::string group = "Reading CSV (what is left out is found from the files)";
  const auto option = [&](const char* name, const char* value, const char* help,
                          std::function<void(const std::string&)> set) {
    return app.add_option_function<std::string>(name, set, help)->type_name(value)->group(group);
  };
  option("--delimiter", "CHAR", "What separates the cells; 'tab' for a tab", [&](const std::string& text) {
    if (text.size() != 1 && text != "tab" && text != "\\t")
      throw CLI::ValidationError("--delimiter must be one character, or 'tab'");
    csv.delimiter = text.size() == 1 ? text[0] : '\t';
  });
  static const std::map<std::string, faro::Quote> quotes = {
      {"doubled", faro::Quote::doubled}, {"backslash", faro::Quote::backslash}, {"none", faro::Quote::none}};
  option("--quote", "KIND", "How a quote inside quotes is written, or none if quotes are plain text",
         [&](const std::string& kind) { csv.quote = quotes.at(kind); })
      ->check(CLI::IsMember(quotes));
  app.add_flag_function(
         "--comments,!--no-comments", [&](std::int64_t vote) { csv.comments = vote > 0; },
         "Whether lines that start with # are comments")
      ->group(group);
  app.add_flag_function(
         "--header,!--no-header", [&](std::int64_t vote) { csv.header = vote > 0; },
         "Whether the first row names the columns")
      ->group(group);
  app.add_option("--skip-rows", csv.skipRows, "The lines above the header")->group(group);
  app.add_option("--skip-after-header", csv.skipAfterHeader, "The rows between the header and the data")->group(group);
  app.add_option("--skip-footer", csv.skipFooter, "The lines to leave out at the end, such as totals")->group(group);
  option("--types", "NAME:TYPE,...", "As in id:string or price:decimal(9,2)", [&](const std::string& list) {
    for (const std::string& item : splitList(list))
      csv.types[item.substr(0, item.rfind(':'))] = faro::typeNamed(item.substr(item.rfind(':') + 1));
  });
  app.add_flag("!--no-infer-schema", csv.inferSchema, "Read every column as text")->group(group);
  option("--null-values", "TEXT,...", "Cells that mean null in any column",
         [&](const std::string& list) { csv.nullValues = splitList(list); });
  option("--decimal", "CHAR", "The decimal mark", [&](const std::string& mark) {
    csv.decimal = mark[0];
  })->check(CLI::IsMember({".", ","}));
  option("--date-order", "ORDER", "For dates such as 01/02/2024", [&](const std::string& order) {
    csv.dateOrder = order == "day-first" ? faro::DateOrder::dayFirst : faro::DateOrder::monthFirst;
  })->check(CLI::IsMember({"day-first", "month-first"}));
  app.add_option("--encoding", csv.encoding, "If it is not UTF-8, as in windows-1252")->type_name("NAME")->group(group);
}

template <class Choice>
CLI::Option* addChoice(CLI::App& app, const char* name, const char* help, std::optional<Choice>& setting,
                       const std::map<std::string, Choice>& choices) {
  const auto set = [&setting, choices](const std::string& word) { setting = choices.at(word); };
  return app.add_option_function<std::string>(name, set, help)->check(CLI::IsMember(choices))->type_name("KIND");
}

void addSharedOptions(CLI::App& app, Settings& settings) {
  const auto addSize = [&](const char* name, const char* help, auto& size) {
    app.add_option_function<std::string>(
           name, [&size, name](const std::string& text) { size = faro::detail::parseSize(name, text); }, help)
        ->type_name("SIZE");
  };
  app.add_option("--select", settings.select, "The result's columns, or SQL formulas, to keep")->type_name("COLUMNS");
  app.add_option("--where", settings.where, "An SQL condition on the input's rows, or on a join's")
      ->type_name("CONDITION");
  addSize("--block-size", "One partition for each block of this size, as in 64M", settings.csv.blockSize);
  addSize("--memory", "Each rank's budget, as in 512M", settings.config.memory);
  app.add_option("--report", settings.config.report, "Write a report on the job, as FILE.html or FILE.json")
      ->type_name("FILE");
  app.add_flag("--explain", settings.explain, "Print the plan, and do not run it");
  if (app.get_name() != "show" && app.get_name() != "inspect") {
    app.add_option(
           "-o,--output", settings.output,
           "FILE.csv or .tsv (and .gz or .zst), FILE.parquet, FILE.nc, FILE.h5[:/group], or else a folder of parts")
        ->type_name("OUT");
    app.add_flag("--overwrite", settings.overwrite, "Replace an existing output");
    using enum faro::Compression;
    addChoice(app, "--format", "Of a folder: csv (the default), parquet, or a table that keeps its partitioning",
              settings.format,
              {{"csv", faro::TableFormat::csv},
               {"parquet", faro::TableFormat::parquet},
               {"table", faro::TableFormat::table}});
    CLI::Option* compression =
        addChoice(app, "--compression", "Inside Parquet (snappy by default), netCDF or HDF5, or on a folder's parts",
                  settings.compression, {{"none", none}, {"gzip", gzip}, {"zstd", zstd}, {"snappy", snappy}});
    app.add_flag_callback(
           "--compress", [&] { settings.compression = gzip; }, "The same as --compression gzip")
        ->excludes(compression);
    app.add_flag("--for-spreadsheet", settings.forSpreadsheet,
                 "Put an apostrophe before text that a spreadsheet would run");
    app.add_option("--folders", settings.folders, "Write a folder COLUMN=VALUE for each value of these")
        ->type_name("COLUMNS");
    app.add_option("--dims", settings.dimensions, "The dimensions of the grid in FILE.nc")->type_name("COLUMNS");
  }
  if (app.get_name() == "wordcount") return;
  app.add_flag("--skip-missing", settings.hdf5.skipMissing, "Leave out the HDF5 files that lack the table");
  app.add_flag("--raw-times", settings.netcdf.rawTimes, "Leave netCDF's times as the numbers that are stored");
  addReadingOptions(app, settings);
}

void addCommands(CLI::App& app, Settings& s) {
  std::string examples =
      "IN is a file, a folder, a 'glob*.csv', FILE.nc or FILE.h5:/path. Without -o, results go to standard output as "
      "CSV.\n\nExamples:";
  const auto command = [&](const char* name, const char* help, const std::string& example) -> CLI::App& {
    CLI::App& added =
        *app.add_subcommand(name, help)->callback([&s, name] { s.command = name; })->footer("Example:\n  " + example);
    if (std::string_view(name) != "sql") {
      added
          .add_option(std::string_view(name) == "join" ? "LEFT" : "IN", s.input,
                      "A file, a folder, a 'glob*.csv', FILE.h5:/path, or - for standard input")
          ->required();
    }
    examples += "\n  " + example;
    return added;
  };
  CLI::App& sql = command("sql", "Run a query, in which a table is a path in quotes",
                          "faro sql \"SELECT city, median(age) FROM 'people.csv' GROUP BY city\"");
  CLI::Option* const query = sql.add_option("QUERY", s.query, "The query's text");
  sql.add_option("-f,--file", s.queryFile, "A file that holds the query")->type_name("FILE")->excludes(query);

  CLI::App& show =
      command("show", "Print the first rows as a table", "faro show people.csv --where 'age > 30' --select name,age");
  show.add_option("-n,--rows", s.count, "How many (20)");
  show.add_option("--truncate", s.truncate, "The most characters in a cell (20), or 0 for all");
  command("inspect", "List an HDF5 file's contents, or a table's schema, rows and partition sizes",
          "faro inspect run.h5:/particles");
  command("convert", "Copy a table, perhaps into another format", "faro convert people.csv -o people.h5");
  CLI::App& groupby = command("groupby", "Aggregate the rows of each group",
                              "faro groupby people.csv --by city --agg count,mean:age,max:income");
  groupby.add_option("--by", s.by, "The keys; with none, the whole table is one group")->type_name("COLUMNS");
  groupby
      .add_option(
          "--agg", s.aggregates,
          "count, or FUNCTION:COLUMN with count, count_distinct, sum, mean, min, max, median, variance or stddev")
      ->type_name("LIST");
  CLI::App& join = command("join", "Match the rows of two tables",
                           "faro join regions.csv countries.csv --on iso_country=code --how left");
  join.add_option("RIGHT", s.right, "The other table")->required();
  join.add_option("--on", s.on, "NAME if both have it, or else LEFT=RIGHT")->type_name("KEYS")->required();
  join.add_option("--how", s.how, "inner (the default), left, right, full, semi or anti");
  command("sort", "Order the rows", "mpirun -n 8 faro sort people.csv --by age:desc,name -o sorted.csv")
      .add_option("--by", s.by, "Each may end in :asc or :desc")
      ->type_name("COLUMNS")
      ->required();
  CLI::App& partition =
      command("partition", "Cut a table into parts", "faro partition people.csv -n 8 --by city -o parts");
  partition.add_option("-n,--partitions", s.count, "How many (64)");
  CLI::Option* by = partition.add_option("--by", s.by, "Keep equal values together")->type_name("COLUMNS");
  partition.add_option("--range", s.range, "Give each part a range of values")->type_name("COLUMNS")->excludes(by);
  command("wordcount", "Count the words of text files, most frequent first", "faro wordcount book.txt -n 10")
      .add_option("-n,--rows", s.count, "Only this many");
  for (CLI::App* added : app.get_subcommands({})) addSharedOptions(*added, s);
  app.footer(examples + "\n\nfaro COMMAND --help lists a command's options.");
}

}  // namespace

std::vector<std::string> splitList(const std::string& list) {
  std::vector<std::string> items(list.empty() ? 0 : 1);
  int depth = 0;
  char quote = 0;
  // An apostrophe inside a name, as in "owner's", does not open a quote.
  const auto opensText = [&](std::size_t at) {
    return list[at] == '\'' && list.find('\'', at + 1) != std::string::npos &&
           (at == 0 || std::isalnum(static_cast<unsigned char>(list[at - 1])) == 0);
  };
  for (std::size_t at = 0; at < list.size(); ++at) {
    const char byte = list[at];
    if (byte == quote) {
      quote = 0;
    } else if (quote == 0 && (byte == '`' || opensText(at))) {
      quote = byte;
    } else if (quote == 0) {
      depth += static_cast<int>(byte == '(') - static_cast<int>(byte == ')');
    }
    if (byte == ',' && depth <= 0 && quote == 0) {
      items.emplace_back();
    } else {
      items.back() += byte;
    }
  }
  for (std::string& item : items) CLI::detail::trim(item);
  return items;
}

Settings parseArguments(int argc, char** argv) {
  Settings settings;
  CLI::App app("Queries and converts CSV, Parquet, netCDF and HDF5 files, alone or under mpirun or srun.", "faro");
  app.require_subcommand(0, 1)->set_version_flag("--version", "faro " FARO_VERSION);
  addCommands(app, settings);
  try {
    app.parse(argc, argv);
    if (settings.command.empty()) settings.error = "give a command; faro --help lists them";
    if (settings.command == "sql" && settings.query.empty() && settings.queryFile.empty())
      settings.error = "give a QUERY, or --file and a file that holds one";
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    settings.help = text.str();
  } catch (const CLI::Error& error) {
    settings.error = std::string(error.what()) + "; see faro --help";
  } catch (const faro::Error& error) {
    settings.error = error.what();
  }
  return settings;
}
