#pragma once

#include <string>
#include <vector>

#include "report/figures.hpp"

// The report's pictures, as SVG. Their colours come from the page's style sheet.

namespace faro::detail {

std::string timelineChart(const JobFigures& job);
std::string trafficChart(const JobFigures& job);
std::string memoryChart(const JobFigures& job);
std::string sizesChart(const StageFigures& stage);
/// Arrows between rows of the given height, from each of the stages to those that read it.
std::string edgesChart(const std::vector<const StageFigures*>& stages, int rowHeight);

}  // namespace faro::detail
