#pragma once

#include <optional>
#include <type_traits>

#include "faro/dataset.hpp"
#include "key.hpp"

namespace faro::python {

using detail::NodePtr;
using Pair = std::pair<Key, Object>;
using KeyPartitioner = Partitioner<Key>;

inline nb::object toPython(const Object& record) { return record.get(); }
inline nb::object toPython(const Pair& record) {
  return checked(PyTuple_Pack(2, record.first.ptr(), record.second.ptr()));
}
/// Throws unless it has two items.
Pair pairIn(nb::handle record);

/// A dataset of Python objects. Steps by key give their records as Pairs, and only those can have a partitioner. A pair
/// becomes a tuple when Python needs it whole.
struct Rdd {
  /// Calls `visit.operator()<T>()` with the type of the records.
  template <class Visit>
  decltype(auto) withRecordType(const Visit& visit) const {
    return holdsPairs ? visit.template operator()<Pair>() : visit.template operator()<Object>();
  }
  /// Another step with the same type of records.
  Rdd then(NodePtr next) const { return {std::move(next), holdsPairs}; }

  NodePtr objects(const Step& step) const;
  NodePtr pairs(const Step& step) const;
  /// Each whole record as a Key.
  NodePtr keys(const Step& step) const;

  NodePtr node;
  bool holdsPairs = false;
};

/// From a step whose records are T.
template <class T, class Convert>
Rdd rddOf(const Step& step, const NodePtr& node, Convert convert) {
  return {detail::mapped<T>(step, node, [convert](T& record) { return Object(convert(record)); })};
}

/// From a step whose records are `pair<Key, V>`. It keeps the partitioner.
template <class V, class Convert>
Rdd pairsOf(const Step& step, const NodePtr& node, Convert convert) {
  return {detail::valuesMapped<Key, V>(step, node, [convert](V& value) { return Object(convert(value)); }), true};
}

nb::object listOf(const std::vector<Object>& objects);

/// A deep copy to start an accumulator with, since a function may change that in place, and records may share objects.
Object ownCopyOf(const Object& record);

/// A function of two objects, for the engine to combine records with.
inline auto combining(nb::handle function) {
  return [f = Function(function)](const Object& a, const Object& b) { return Object(f(a, b)); };
}

void bindLocalSteps(nb::class_<Rdd>& rdd);
void bindKeyedSteps(nb::class_<Rdd>& rdd);
void bindJoins(nb::class_<Rdd>& rdd);
void bindSorts(nb::module_& module, nb::class_<Rdd>& rdd);
void bindActions(nb::class_<Rdd>& rdd);

}  // namespace faro::python
