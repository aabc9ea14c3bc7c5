#include "bindings.hpp"
#include "rdd.hpp"

NB_MODULE(_core, module) {  // NOLINT(readability-identifier-naming)
  using namespace faro;
  using namespace faro::python;
  // A plan holds the user's functions and so their globals, which may hold the plan. Such a cycle lasts to the end.
  nb::set_leak_warnings(false);
  module.attr("version") = FARO_VERSION;
  bindErrors(module);
  bindCalls(module);
  bindExpressions(module);

  nb::class_<Rdd> rdd(module, "Rdd");
  bindLocalSteps(rdd);
  bindKeyedSteps(rdd);
  bindJoins(rdd);
  bindSorts(module, rdd);
  bindActions(rdd);

  nb::class_<DataFrame> frame(module, "Frame");
  bindFrameSteps(frame);
  bindFrameActions(frame);
  bindRows(module, frame);

  nb::class_<Context> context(module, "Context");
  bindContext(module, context);
  bindReaders(context);
  bindArrow(module, context, frame);
}
