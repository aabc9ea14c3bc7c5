#include "faro/core/config.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/environment.hpp"
#include "core/memory_limit.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kSmallestBudget = 16 * kKiB;
constexpr double kLargestBudget = 0x1p60;

std::optional<bool> environmentFlag(const char* name) {
  const std::string text = environment(name);
  if (!text.empty() && text != "0" && text != "1") fail("{} is {:?}, and must be 0 or 1", name, text);
  return text.empty() ? std::nullopt : std::optional(text == "1");
}

int parseParallelism(const std::string& text) {
  const std::uint64_t count = parseNumber(text).value_or(0);
  if (count == 0 || count > std::numeric_limits<int>::max()) {
    fail("FARO_PARALLELISM is {:?}, which is not a positive whole number", text);
  }
  return static_cast<int>(count);
}

}  // namespace

std::size_t parseSize(const char* what, const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit;
  for (const char letter : std::string_view(end)) {
    if (letter != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  double scale = unit.empty() || unit == "B" ? 1 : 0;
  double power = 1;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    power *= kKiB;
    if (unit == prefix || unit == prefix + "B" || unit == prefix + "IB") scale = power;
  }
  const double bytes = number * scale;
  if (error != std::errc() || std::isnan(bytes) || bytes < 1 || bytes > kLargestBudget) {
    fail("{} is {:?}, which is not a size such as 512M or 4G", what, text);
  }
  return static_cast<std::size_t>(bytes);
}

Config resolveConfig(Config config, int ranksOnNode) {
  if (config.memory == 0) {
    const std::string text = environment("FARO_MEMORY");
    config.memory = text.empty() ? defaultMemoryBudget(ranksOnNode) : parseSize("FARO_MEMORY", text);
  }
  if (config.memory < kSmallestBudget) {
    fail("a memory budget of {} bytes is below the minimum of 16K; give FARO_MEMORY a unit, as in 512M", config.memory);
  }
  if (config.scratch.empty()) config.scratch = environment("FARO_SCRATCH");
  if (config.checkpointDir.empty()) config.checkpointDir = environment("FARO_CHECKPOINT_DIR");
  if (config.report.empty()) config.report = environment("FARO_REPORT");
  if (config.route.empty()) config.route = environment("FARO_ROUTE");
  if (!config.progress) config.progress = environmentFlag("FARO_PROGRESS").value_or(true);
  if (!config.resume) config.resume = environmentFlag("FARO_RESUME");
  if (config.parallelism < 0) fail("Config::parallelism is {}, and cannot be negative", config.parallelism);
  if (const std::string text = environment("FARO_PARALLELISM"); config.parallelism == 0 && !text.empty()) {
    config.parallelism = parseParallelism(text);
  }
  return config;
}

}  // namespace faro::detail
