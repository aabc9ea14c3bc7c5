#pragma once

#include <memory>
#include <string>

#include "faro/frame/csv_options.hpp"
#include "faro/io/hdf5_writer.hpp"
#include "frame/plan/plan.hpp"
#include "io/listing.hpp"

// Frames from and to files. All of these are collective.

namespace faro::detail {

PlanPtr csvPlan(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                const CsvOptions& options);
void writeCsv(const PlanPtr& plan, const Step& step, const std::string& path, const CsvSaveOptions& options);
/// To the root's standard output.
void printCsv(const PlanPtr& plan, const Step& step, const CsvSaveOptions& options);

PlanPtr hdf5TablePlan(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                      const std::string& table);
void writeHdf5Table(const PlanPtr& plan, const Step& step, const std::string& file, const std::string& group,
                    const Hdf5SaveOptions& options);

/// What a plan may take as its size: that of the files, unless they are compressed.
std::optional<std::uint64_t> sizeOfFiles(const std::vector<InputFile>& files);

}  // namespace faro::detail
