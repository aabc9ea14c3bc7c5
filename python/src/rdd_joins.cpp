#include "rdd.hpp"

// The steps that match the keys of two RDDs.

namespace faro::python {
namespace {

using namespace detail;

nb::object orNone(const Object& side) { return side.get(); }
nb::object orNone(const std::optional<Object>& side) { return side ? side->get() : nb::none(); }

template <JoinKind Kind>
auto joining(const char* name) {
  return [name](const Rdd& left, const Rdd& right, const KeyPartitioner& partitioner) {
    const Step step = stepCalled(name);
    const NodePtr rows = joined<Kind, Key, Object, Object>(step, left.pairs(step), right.pairs(step), partitioner);
    if constexpr (Kind.matches) {
      using Sides = Joined<Kind, Key, Object, Object>::second_type;
      return pairsOf<Sides>(step, rows, [](Sides& sides) {
        return checked(PyTuple_Pack(2, orNone(sides.first).ptr(), orNone(sides.second).ptr()));
      });
    } else {
      return Rdd{rows, true};
    }
  };
}

Rdd cogroup(const Rdd& left, const Rdd& right, const KeyPartitioner& partitioner) {
  using Sides = Cogrouped<Key, Object, Object>::second_type;
  const Step step = stepCalled("cogroup");
  return pairsOf<Sides>(step, cogrouped<Key, Object, Object>(step, left.pairs(step), right.pairs(step), partitioner),
                        [](Sides& sides) { return nb::make_tuple(listOf(sides.first), listOf(sides.second)); });
}

/// For a step that compares whole records.
auto comparing(const char* name, decltype(&subtracted<Key>) compare) {
  return [=](const Rdd& left, const Rdd& right, const KeyPartitioner& partitioner) {
    const Step step = stepCalled(name);
    return rddOf<Key>(step, compare(step, left.keys(step), right.keys(step), partitioner),
                      [](Key& key) { return key.get(); });
  };
}

}  // namespace

void bindJoins(nb::class_<Rdd>& rdd) {
  rdd.def("join", joining<kInnerJoin>("join"))
      .def("leftOuterJoin", joining<kLeftJoin>("leftOuterJoin"))
      .def("rightOuterJoin", joining<kRightJoin>("rightOuterJoin"))
      .def("fullOuterJoin", joining<kFullJoin>("fullOuterJoin"))
      .def("subtractByKey", joining<kAntiJoin>("subtractByKey"))
      .def("cogroup", cogroup)
      .def("subtract", comparing("subtract", subtracted<Key>))
      .def("intersection", comparing("intersection", intersected<Key>));
}

}  // namespace faro::python
