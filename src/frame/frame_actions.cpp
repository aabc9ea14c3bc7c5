#include <algorithm>
#include <numeric>

#include "faro/frame/data_frame.hpp"
#include "faro/report/describe.hpp"
#include "frame/csv/csv.hpp"
#include "frame/hdf5_table.hpp"
#include "frame/plan/steps.hpp"

namespace faro {
namespace {

using namespace detail;

std::vector<std::int64_t> sizesOf(const PlanPtr& plan, const Step& step) {
  return collected<std::int64_t>(
      localStep(step, plan->open(plan->none()).node, kRecordType<std::int64_t>, {},
                [](const Task& task) {
                  std::int64_t rows = 0;
                  readChunks(task, [&](const Chunk& chunk) { rows += static_cast<std::int64_t>(chunk.rows); });
                  task.out(Batch::of(std::span(&rows, 1)));
                }),
      step);
}

}  // namespace

std::vector<Field> DataFrame::schema(Site /*site*/) const { return fieldsOf(*plan(), plan()->open(plan()->all())); }

std::int64_t DataFrame::count(Site site) const {
  const std::vector<std::int64_t> sizes = sizesOf(plan(), {"count", site});
  return std::reduce(sizes.begin(), sizes.end());
}

std::vector<Row> DataFrame::collect(Site site) const { return rowsOf(plan(), {"collect", site}); }

int DataFrame::getNumPartitions(Site /*site*/) const { return plan()->open(plan()->none()).node->partitions(); }

std::vector<std::int64_t> DataFrame::partitionSizes(Site site) const {
  return sizesOf(plan(), {"partitionSizes", site});
}

std::string DataFrame::explain(Site /*site*/) const { return explainPlan(plan()->open(plan()->all()).node); }

std::string DataFrame::describePartitions(Site site) const {
  return describeSizes(*plan()->runtime(), sizesOf(plan(), {"describePartitions", site}));
}

void DataFrame::writeCsv(const std::string& path, const CsvSaveOptions& options, Site site) const {
  detail::writeCsv(plan(), {"writeCsv", site}, path, options);
}

void DataFrame::printCsv(const CsvSaveOptions& options, Site site) const {
  detail::printCsv(plan(), {"printCsv", site}, options);
}

void DataFrame::writeHdf5(const std::string& file, const std::string& group, const Hdf5SaveOptions& options,
                          Site site) const {
  writeHdf5Table(plan(), {"writeHdf5", site}, file, group.empty() ? "/" : group, options);
}

}  // namespace faro
