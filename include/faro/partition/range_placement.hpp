#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "faro/core/error.hpp"
#include "faro/partition/splitters.hpp"

namespace faro::detail {

/// A sort's bounds are not known until it has sampled its input, so they are shared and filled in later.
template <class K>
using SharedSplitters = std::shared_ptr<std::optional<Splitters<K>>>;

template <class K>
class RangePlacement final : public Placement {
 public:
  RangePlacement(int partitions, SharedSplitters<K> splitters, bool ascending, std::shared_ptr<Node> sampler = nullptr)
      : Placement(partitions), splitters_(std::move(splitters)), ascending_(ascending), sampler_(std::move(sampler)) {}

  bool ascending() const { return ascending_; }

  const Splitters<K>& splitters() const {
    const std::optional<Splitters<K>>& splitters = *splitters_;
    if (!splitters) fail("a sort's partitioner has no bounds until an action has run the sort");
    return *splitters;
  }

  void assign(const Keys& keys, std::uint32_t* out) const override {
    splitters().assign(keys, out);
    if (ascending_) return;
    const std::uint32_t last = partitions() - 1;
    for (std::uint32_t& partition : std::span(out, keys.count)) partition = last - partition;
  }

  bool equals(const Placement& other) const override {
    const auto* range = dynamic_cast<const RangePlacement*>(&other);
    return range != nullptr && ascending_ == range->ascending_ && *splitters_ && *range->splitters_ &&
           compareKeys(splitters().bounds(), range->splitters().bounds()) == 0;
  }

  std::string kind() const override { return "range"; }
  std::string describe() const override {
    const std::string order = ascending_ ? kind() : kind() + ", descending";
    return sampler_ ? order : fmt::format("{} with bounds {:x}", order, hashOf(splitters().bounds()));
  }

  std::shared_ptr<Node> prerequisite() const override { return sampler_; }

 private:
  SharedSplitters<K> splitters_;
  bool ascending_;
  std::shared_ptr<Node> sampler_;
};

}  // namespace faro::detail
