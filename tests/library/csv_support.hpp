#pragma once

#include "support/harness.hpp"

class Csv : public FaroTest {
 protected:
  faro::DataFrame csv(const std::string& text, const faro::CsvOptions& options = {}) const {
    return ctx.readCsv(write("in.csv", text), options);
  }

  /// As in "a:long b:string | 1 x | 2 NULL".
  static std::string summary(const faro::DataFrame& frame) {
    std::string text;
    for (const faro::Field& field : frame.schema()) text += field.name + ":" + faro::nameOf(field.type) + " ";
    for (const faro::Row& row : frame.collect()) {
      text += "|";
      for (const faro::Value& value : row) text += " " + faro::toString(value);
      text += " ";
    }
    return text.substr(0, text.size() - 1);
  }
  std::string summary(const std::string& text, const faro::CsvOptions& options = {}) const {
    return summary(csv(text, options));
  }
  std::string refusal(const std::string& text, const faro::CsvOptions& options = {}) const {
    return errorOf([&] { summary(text, options); });
  }
};
