#pragma once

#include <fmt/ranges.h>

#include <cmath>
#include <faro/faro.hpp>
#include <functional>
#include <map>
#include <string>
#include <vector>

/// Runs Faro's spelling of a Spark expression on the case's arguments, and gives the result as JSON.
using Port = std::function<std::string(const std::vector<std::string>& arguments)>;
/// By the expression's text in the recorded results.
using Ports = std::map<std::string, Port>;

void addOperations(Ports& ports, const faro::Context& sc);
void addPartitioning(Ports& ports, const faro::Context& sc);

template <class T>
std::string json(const T& value) {
  std::vector<std::string> items;
  if constexpr (std::is_same_v<T, std::string>) {
    return fmt::format("{:?}", value);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (std::isinf(value)) return value > 0 ? R"("Infinity")" : R"("-Infinity")";
    return std::isnan(value) ? R"("NaN")" : fmt::format("{}", value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return fmt::format("{}", value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? json(*value) : "null";
  } else if constexpr (requires { value.collect(); }) {
    return json(value.collect());
  } else if constexpr (std::is_same_v<T, faro::Stats>) {
    return fmt::format(
        R"({{"count":{},"sum":{},"mean":{},"min":{},"max":{},"variance":{},"stdev":{},"sampleVariance":{},"sampleStdev":{}}})",
        value.count, json(value.sum), json(value.mean), json(value.min), json(value.max), json(value.variance),
        json(value.stdev), json(value.sampleVariance), json(value.sampleStdev));
  } else {
    if constexpr (std::ranges::range<T>) {
      for (const typename T::value_type& item : value) items.push_back(json(item));
    } else {
      faro::detail::forEachMember(value, [&](const auto& member) { items.push_back(json(member)); });
    }
    return fmt::format("[{}]", fmt::join(items, ","));
  }
}

/// Adds the port of an expression that takes no arguments.
#define PORT(text, ...) \
  ports[text] = [=, &sc](const std::vector<std::string>& /*arguments*/) { return std::ignore = sc, json(__VA_ARGS__); }
