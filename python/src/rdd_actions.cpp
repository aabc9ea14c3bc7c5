#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "options.hpp"
#include "rdd.hpp"

namespace faro::python {
namespace {

using namespace detail;

auto appendingTo(nb::list& list, const Rdd& rdd) {
  return [&](Batch batch) {
    rdd.withRecordType([&]<class T> {
      for (const T& record : batch.as<T>()) list.append(toPython(record));
    });
  };
}

nb::list take(const Rdd& rdd, const std::string& name, std::optional<std::uint64_t> most) {
  nb::list records;
  collectInto(
      rdd.node, stepCalled(name), most.value_or(kAllRecords), [](std::uint64_t /*count*/) {},
      appendingTo(records, rdd));
  return records;
}

nb::list collectLocal(const Rdd& rdd, const std::string& name) {
  const Step step = stepCalled(name);
  nb::list records;
  act(rdd.node, step, [&] { rdd.node->scanOwned(step, appendingTo(records, rdd)); });
  return records;
}

/// A list of the result, or an empty one.
nb::list reduce(const Rdd& rdd, const std::string& name, nb::handle function) {
  const Step step = stepCalled(name);
  using Total = std::optional<Object>;
  const auto add = [f = combining(function)](Total& total, std::span<Object> records) {
    for (const Object& record : records) total = total ? f(*total, record) : ownCopyOf(record);
  };
  const auto merge = [&](Total& total, Total& other) {
    if (other) add(total, {&*other, 1});
  };
  nb::list result;
  if (const Total total = summarized<Object>(rdd.objects(step), step, Total(), add, merge)) result.append(total->get());
  return result;
}

nb::object aggregate(const Rdd& rdd, nb::object zero, nb::handle add, nb::handle merge) {
  const Step step = stepCalled("aggregate");
  const auto addAll = [f = combining(add)](Object& total, std::span<Object> records) { combineAll(f, total, records); };
  const auto mergeInto = [f = combining(merge)](Object& total, const Object& other) { total = f(total, other); };
  return summarized<Object>(rdd.objects(step), step, Object(std::move(zero)), addAll, mergeInto).get();
}

nb::object select(const Rdd& rdd, const std::string& name, std::int64_t count, nb::handle key, bool largest) {
  const Step step = stepCalled(name);
  const auto keyOf = [f = key.is_none() ? std::nullopt : std::optional(Function(key))](const Object& record) {
    return Key(f ? (*f)(record) : record.get());
  };
  return listOf(selected<Object>(rdd.objects(step), step, count, keyOf, largest));
}

nb::object lookup(const Rdd& rdd, nb::object key) {
  const Step step = stepCalled("lookup");
  return listOf(lookedUp<Key, Object>(rdd.pairs(step), step, Key(std::move(key))));
}

NodePtr doublesOf(const Rdd& rdd, const Step& step) {
  return mapped<Object>(step, rdd.objects(step), [](const Object& record) {
    const double number = PyFloat_AsDouble(record.ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) throwPythonError();
    return number;
  });
}

nb::tuple stats(const Rdd& rdd, const std::string& name) {
  const Step step = stepCalled(name);
  const Stats all = statsOf(doublesOf(rdd, step), step);
  return nb::make_tuple(all.count, all.sum, all.mean, all.min, all.max, all.variance, all.stdev, all.sampleVariance,
                        all.sampleStdev);
}

nb::tuple evenHistogram(const Rdd& rdd, std::int64_t buckets) {
  const Step step = stepCalled("histogram");
  const Histogram histogram = histogramOf(doublesOf(rdd, step), step, buckets);
  return nb::make_tuple(histogram.edges, histogram.counts);
}

std::vector<std::int64_t> countsBetween(const Rdd& rdd, const std::vector<double>& edges) {
  const Step step = stepCalled("histogram");
  return bucketCounts(doublesOf(rdd, step), step, edges);
}

void saveAsTextFile(const Rdd& rdd, const std::string& folder, const nb::dict& given) {
  const Step step = stepCalled("saveAsTextFile");
  const NodePtr lines = mapped<Object>(
      step, rdd.objects(step), [](const Object& record) { return bytesIn(checked(PyObject_Str(record.ptr()))); });
  Dataset<std::string>(lines).saveAsTextFile(folder, optionsIn<TextSaveOptions>(given), step.site);
}

void checkpointRecords(Rdd& rdd, const std::string& name, const std::string& key) {
  rdd.node = rdd.withRecordType([&]<class T> { return Dataset<T>(rdd.node).checkpoint(name, key, caller()).node(); });
}

}  // namespace

void bindActions(nb::class_<Rdd>& rdd) {
  const nb::arg any;
  rdd.def("take", take, any, nb::arg().none())
      .def("collectLocal", collectLocal)
      .def("reduce", reduce)
      .def("aggregate", aggregate, nb::arg().none(), any, any)
      .def("select", select, any, any, nb::arg().none(), any)
      .def("lookup", lookup, nb::arg().none())
      .def("stats", stats)
      .def("evenHistogram", evenHistogram)
      .def("countsBetween", countsBetween)
      .def("saveAsTextFile", saveAsTextFile)
      .def("checkpoint", checkpointRecords)
      .def("count", [](const Rdd& self) { return countOf(self.node, stepCalled("count")); })
      .def("partitionSizes", [](const Rdd& self) { return partitionSizesOf(self.node, stepCalled("partitionSizes")); });
}

}  // namespace faro::python
