#pragma once

#include <memory>
#include <string>

#include "faro/frame/csv_options.hpp"
#include "frame/plan/plan.hpp"

// Frames from and to CSV. All of these are collective.

namespace faro::detail {

PlanPtr csvPlan(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                const CsvOptions& options);
void writeCsv(const PlanPtr& plan, const Step& step, const std::string& path, const CsvSaveOptions& options);
/// To the root's standard output.
void printCsv(const PlanPtr& plan, const Step& step, const CsvSaveOptions& options);

}  // namespace faro::detail
