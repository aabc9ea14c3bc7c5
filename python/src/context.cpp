#include "bindings.hpp"
#include "comm/leaving.hpp"
#include "options.hpp"
#include "rdd.hpp"

// Starting and ending a job, and the RDDs and values that come from memory.

namespace faro::python {
namespace {

using namespace detail;

/// If it starts MPI, that lasts until Python has ended, so a notebook can make one Context after another.
void startMpi() {
  static std::optional<MpiSession> session;
  if (session) return;
  int argc = 0;
  char** argv = nullptr;
  listenForWarning();
  session.emplace(argc, argv);
  Py_AtExit([] { session.reset(); });
}

/// Gives the job's failure, once all ranks have left. If they do not come, it ends the job.
nb::object leave(const Context& context, nb::handle failure, int status) {
  const std::optional<std::string> ours = failure.is_none() ? std::nullopt : std::optional(bytesIn(failure));
  const std::optional<std::string> first = leaveJob(context.runtime()->comm(), ours, status, true);
  return first ? strOf(*first) : nb::none();
}

std::string encodedRecord(nb::handle record) { return std::string(encoded(Object(nb::borrow(record))).view()); }

/// They are kept encoded, so that neither the program nor a step that changes its records can change them.
Rdd decodedRecords(const Step& step, const NodePtr& source) {
  return rddOf<std::string>(step, withContentsNoted(source),
                            [](const std::string& bytes) { return decoded<Object>(bytes).get(); });
}

Rdd parallelize(const Context& context, const nb::list& records, std::int64_t count) {
  const Step step = stepCalled("parallelize");
  const int partitions = checkedPartitionCount(count, step.name);
  const auto digest = [](nb::handle record) { return digestOf(record.ptr()); };
  return decodedRecords(step, parallelized(context.runtime(), step, records, partitions, digest, encodedRecord));
}

Rdd fromLocal(const Context& context, const nb::list& records) {
  const Step step = stepCalled("fromLocal");
  std::vector<std::string> own;
  for (const nb::handle record : records) own.push_back(encodedRecord(record));
  return decodedRecords(step, fromEachRank(context.runtime(), step, std::move(own)));
}

Rdd range(const Context& context, std::int64_t start, std::int64_t stride, std::int64_t count,
          std::int64_t partitions) {
  const Step step = stepCalled("range");
  const NodePtr indices = rangeOf(context.runtime(), step, 0, count, checkedPartitionCount(partitions, step.name));
  // Unsigned, since a product may overflow where the sum does not.
  const auto compute = [start, stride](const Task& task) {
    Emitter<Object> emit(task.comm(), task.out);
    task.read([&](Batch batch) {
      for (const std::uint64_t index : batch.as<std::int64_t>())
        emit(Object(checked(PyLong_FromLong(static_cast<std::int64_t>(start + (index * stride))))));
    });
    emit.flush();
  };
  return {pipelinedNode(step, indices, kRecordType<Object>, {.count = true, .spans = true}, compute,
                        fmt::format("from {} in steps of {}", start, stride))};
}

struct Adding {
  Object operator()(const Object& a, const Object& b) const { return checked(PyNumber_Add(a.ptr(), b.ptr())); }
};
using Total = Accumulator<Object, Adding>;

nb::dict metrics(const Context& context) {
  const Metrics totals = context.metrics(caller());
  nb::dict all;
  all["shuffles"] = totals.shuffles;
  all["bytesSent"] = totals.bytesSent;
  all["bytesSpilled"] = totals.bytesSpilled;
  all["peakMemory"] = totals.peakMemory;
  return all;
}

}  // namespace

void bindContext(nb::module_& module, nb::class_<Context>& context) {
#ifdef OPEN_MPI
  module.attr("usesOpenMpi") = true;
#else
  module.attr("usesOpenMpi") = false;
#endif
  module.def("mpiVersion", MpiSession::libraryVersion)
      .def("worldSize", MpiSession::size)
      .def("abort", MpiSession::abort)
      .def("parseSize", [](const std::string& text) { return parseSize("memory", text); });

  // A communicator comes and goes by its number in Fortran, which every MPI has.
  const auto start = [](Context* self, std::optional<MPI_Fint> comm, const nb::dict& given) {
    const auto config = optionsIn<Config>(given);
    startMpi();
    new (self) Context(comm ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD, config, caller());
  };
  context.def("__init__", start, nb::arg().none(), nb::arg())
      .def("leave", leave, nb::arg().none(), nb::arg())
      .def("rank", &Context::rank)
      .def("size", &Context::size)
      .def("comm", [](const Context& self) { return MPI_Comm_c2f(self.comm()); })
      .def("defaultParallelism", &Context::defaultParallelism)
      .def("keepsCheckpoints", [](const Context& self) { return self.runtime()->keepsCheckpoints(); })
      .def("inAction", [](const Context& self) { return self.runtime()->inAction(); })
      .def("agreeOn", [](const Context& self, const std::string& name,
                         const std::string& input) { self.runtime()->act(stepCalled(name), input, [] {}); })
      .def("metrics", metrics)
      .def("parallelize", parallelize)
      .def("fromLocal", fromLocal)
      .def("range", range)
      .def("fromRoot",
           [](const Context& self, nb::handle make) {
             return self.broadcast([f = Function(make)] { return Object(f()); }, caller()).get();
           })
      .def(
          "accumulator", [](const Context& self, nb::object zero) { return self.accumulator(Object(zero), Adding()); },
          nb::arg().none());

  nb::class_<Total>(module, "Total")
      .def("add", [](const Total& self, nb::object term) { self.add(std::move(term)); })
      .def("value", [](const Total& self) { return self.value(caller()).get(); });
}

}  // namespace faro::python
