#pragma once

#include <faro/faro.hpp>
#include <optional>
#include <string>
#include <vector>

/// What the command line says.
struct Settings {
  std::string command;
  std::string input;
  std::string right;
  std::string query;
  std::string queryFile;
  std::string output;
  std::string select;
  std::string where;
  std::string by;
  std::string range;
  std::string aggregates = "count";
  std::string on;
  std::string how = "inner";
  std::string folders;
  std::string dimensions;
  std::optional<long> count;
  std::optional<faro::TableFormat> format;
  std::optional<faro::Compression> compression;
  int truncate = 20;
  bool overwrite = false;
  bool forSpreadsheet = false;
  bool explain = false;
  faro::CsvOptions csv;
  faro::Hdf5TableOptions hdf5;
  faro::NetcdfOptions netcdf;
  faro::Config config;

  /// Set in place of the rest when the command line asks for help, or is wrong.
  std::string help;
  std::string error;
};

Settings parseArguments(int argc, char** argv);

/// Cuts at the commas that are outside brackets and quotes.
std::vector<std::string> splitList(const std::string& list);
