#include "bindings.hpp"
#include "frame/logical/operations.hpp"

namespace faro::python {
namespace {

using namespace detail;

/// The method, with the user's line as its last argument.
template <class... Given>
auto fromCaller(auto method) {
  return [method](const DataFrame& self, Given... given) { return (self.*method)(given..., caller()); };
}

/// The right frame must be a `copy`, and the condition may refer to the columns of both by their ids.
DataFrame join(const DataFrame& left, const DataFrame& right, const Strings& names, std::optional<Expr> condition,
               const std::string& how) {
  return DataFrame(joinApart(left.frame(), right.frame(), stepCalled("join"),
                             {.names = names, .condition = std::move(condition)}, how));
}

DataFrame sortWithinPartitions(const DataFrame& frame, const Exprs& keys) {
  return DataFrame(sortRows(frame.frame(), stepCalled("sortWithinPartitions"), keys, {.isWithinPartitions = true}));
}

/// As `fillna`, for just these columns.
DataFrame fillSome(const DataFrame& frame, const Expr& value, const Strings& names) {
  const Step step = stepCalled("fillna");
  Frame some = frame.frame();
  some.ids = selectColumns(some, step, Columns(names)).ids;
  Frame all = fillNulls(some, step, value.term().value);
  const std::vector<ColumnId> filled = std::exchange(all.ids, frame.frame().ids);
  for (std::size_t i = 0; i < names.size(); ++i) all.ids[columnIndex(all.names, names[i])] = filled[i];
  all.noteCall(step, textOf(Columns(names)));
  return DataFrame(std::move(all));
}

}  // namespace

void bindFrameSteps(nb::class_<DataFrame>& frame) {
  using Text = const std::string&;
  frame.def("columns", &DataFrame::columns)
      .def("ids", [](const DataFrame& self) { return self.frame().ids; })
      .def("copy",
           [](const DataFrame& self, Text name) { return DataFrame(withNewIds(self.frame(), stepCalled(name))); })
      .def("select", [](const DataFrame& self, const Exprs& columns) { return self.select(columns, caller()); })
      .def("orderBy", [](const DataFrame& self, const Exprs& keys) { return self.orderBy(keys, caller()); })
      .def("agg", [](const DataFrame& self, const Exprs& keys,
                     const Exprs& results) { return self.groupBy(keys, caller()).agg(results, caller()); })
      .def("withColumn", fromCaller<Text, const Expr&>(&DataFrame::withColumn))
      .def("withColumnRenamed", fromCaller<Text, Text>(&DataFrame::withColumnRenamed))
      .def("drop", fromCaller<const Strings&>(&DataFrame::drop))
      .def("filter", fromCaller<const Expr&>(&DataFrame::filter))
      .def("dropna", fromCaller<const Strings&>(&DataFrame::dropna))
      .def("fillna", fillSome)
      .def("cache", fromCaller<>(&DataFrame::cache))
      .def("unpersist", &DataFrame::unpersist)
      .def("sample", fromCaller<double, std::uint64_t>(&DataFrame::sample))
      .def("describe", fromCaller<const Strings&>(&DataFrame::describe))
      .def("distinct", fromCaller<>(&DataFrame::distinct))
      .def("dropDuplicates", fromCaller<const Strings&>(&DataFrame::dropDuplicates))
      .def("join", join, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("sortWithinPartitions", sortWithinPartitions)
      .def("limit", fromCaller<std::int64_t>(&DataFrame::limit))
      .def("union", fromCaller<const DataFrame&>(&DataFrame::unionWith))
      .def("intersect", fromCaller<const DataFrame&>(&DataFrame::intersect))
      .def("subtract", fromCaller<const DataFrame&>(&DataFrame::subtract))
      .def("repartition", fromCaller<std::int64_t, const Exprs&>(&DataFrame::repartition))
      .def("repartitionByRange", fromCaller<std::int64_t, const Exprs&>(&DataFrame::repartitionByRange))
      .def("coalesce", fromCaller<std::int64_t>(&DataFrame::coalesce))
      .def("checkpoint", fromCaller<Text, Text>(&DataFrame::checkpoint));
}

}  // namespace faro::python
