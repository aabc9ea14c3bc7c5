#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "faro/ops/layout.hpp"
#include "faro/ops/local.hpp"
#include "faro/partition/range_placement.hpp"
#include "faro/shuffle/sort.hpp"

namespace faro::detail {

/// Sorts each partition of a stored step.
template <class Row>
NodePtr sortedWithin(const Step& step, const NodePtr& input, bool ascending) {
  return localStep(step, input, kRecordType<Row>, {.label = true, .count = true}, [ascending](const Task& task) {
    BucketSorter<Row>(task, ascending).run(task.node.input().slice(task.partition));
  });
}

/// The input is stored, so that it is read once although its keys are sampled before they are sent.
template <class Row>
NodePtr sortedByKey(const Step& step, const NodePtr& input, bool ascending, int partitions) {
  using K = typename Row::first_type;
  const NodePtr spool = stored(step, input);
  if (const auto* range = dynamic_cast<const RangePlacement<K>*>(input->label().get());
      range != nullptr && range->ascending() == ascending && range->partitions() == partitions) {
    return sortedWithin<Row>(step, spool, ascending);
  }

  const int bits = bucketBitsFor(input->runtime(), partitions);
  const auto partitionBounds = std::make_shared<std::optional<Splitters<K>>>();
  const auto bucketBounds = std::make_shared<std::optional<Splitters<K>>>();
  // The label holds on to the sampling step, which gives no records and so keeps none alive.
  const NodePtr sampler =
      derive({.step = step, .type = &kRecordType<Row>, .inputs = {spool}, .fill = [=](Node& node) {
                std::vector<K> bounds = sampleBounds<K>(node.input(), node.step(), partitions, bits);
                std::vector<K> ends;
                for (std::size_t end = std::size_t{1} << bits; end <= bounds.size(); end += std::size_t{1} << bits)
                  ends.push_back(bounds[end - 1]);
                Splitters<K> fine(std::move(bounds));
                Splitters<K> coarse(std::move(ends));
                node.runtime().comm().agree("a sort's bounds");
                *bucketBounds = std::move(fine);
                *partitionBounds = std::move(coarse);
                return Store::filledBy(node.runtime().storage(), [](Store& /*store*/) {});
              }});
  const auto shuffle = [=](Node& node) {
    const RangePlacement<K> buckets(partitions << bits, bucketBounds, ascending);
    return dealToOwners(
        node, [&](Sink sink) { node.input().scanOwned(node.step(), sink); },
        [&](Batch batch, std::uint32_t* out) { buckets.assign(batch.keys(), out); });
  };
  const NodePtr shuffled =
      derive({.step = step,
              .type = &kRecordType<Row>,
              .inputs = {spool, sampler},
              .partitions = partitions,
              .label = std::make_shared<RangePlacement<K>>(partitions, partitionBounds, ascending, sampler),
              .arguments = "shuffle",
              .fill = shuffle,
              .bucketBits = bits});
  return sortedWithin<Row>(step, shuffled, ascending);
}

}  // namespace faro::detail
