#include "checkpoint/keeper.hpp"

#include <algorithm>
#include <cstdio>

#include "faro/core/checksum.hpp"
#include "faro/core/printable.hpp"
#include "faro/exec/gather.hpp"
#include "faro/shuffle/shuffle.hpp"
#include "io/listing.hpp"

namespace faro::detail {
namespace {

bool isUnchanged(const Listing& listing) {
  try {
    return digestOf(listFiles(listing.paths)) == listing.digest;
  } catch (const Error&) {
    return false;
  }
}

/// An action.
bool follows(const NodePtr& node, const Step& step, const Placement& label) {
  if (node->partitions() != label.partitions()) return false;
  bool strays = false;
  act(node, step, [&] {
    std::array<std::uint32_t, kMostBatchRecords> homes;
    for (auto [partition, end] = node->owned(); partition < end; ++partition) {
      node->scan(partition, step, [&, here = static_cast<std::uint32_t>(partition)](Batch batch) {
        label.assign(batch.keys(), homes.data());
        strays =
            strays || std::cmp_not_equal(std::count(homes.begin(), homes.begin() + batch.count, here), batch.count);
      });
    }
    strays = node->runtime().comm().agree("a checkpoint's partitioner", strays ? 1 : 0) != 0;
  });
  return !strays;
}

}  // namespace

Keeper::Keeper(std::shared_ptr<Runtime> runtime, const Step& step, std::string name, const std::string& key,
               Lineage lineage)
    : runtime_(std::move(runtime)), step_(step), name_(std::move(name)) {
  const auto identify = [&] {
    CheckpointState& state = *runtime_->checkpointState();
    Fingerprint fingerprint = Fingerprint::ofThisProgram(runtime_->config().parallelism);
    fingerprint.key = checksum(key);
    fingerprint.lineage = lineage.followedBy({.steps = state.scope.digest + step.site.line});
    fingerprint.occurrence = state.scope.occurrences[hashOf(std::pair(name_, fingerprint))]++;
    explained_ = !state.namesSeen.insert(name_).second;
    series_.emplace(state.scope.folder, name_, fingerprint);
    return fingerprint;
  };
  runtime_->act(step_, fmt::format("the name {:?} and the key {:?}", name_, key),
                [&] { fingerprint_ = fromRoot<Fingerprint>(runtime_->comm(), identify); });
}

void Keeper::say(const std::string& text) const {
  if (series_) fmt::print(stderr, "faro: checkpoint {:?} {}\n", name_, printable(text));
}

void Keeper::reject(std::uint64_t round, const std::string& reason) {
  // If it has gone, another job has stored a later round meanwhile.
  if (!series_ || !std::filesystem::exists(series_->pathOf(round))) return;
  say("is computed again, because it " + reason);
  explained_ = true;
  series_->discard(round);
}

/// On the root.
std::optional<Keeper::Candidate> Keeper::nextCandidate(std::uint64_t below) {
  for (const std::uint64_t round : series_->rounds()) {
    if (round >= below) continue;
    try {
      Manifest manifest = readManifest(series_->pathOf(round));
      if (!equalKeys(manifest.fingerprint, fingerprint_)) throw Unusable{"belongs to other work"};
      if (const auto changed = std::ranges::find_if_not(manifest.intake.listings, isUnchanged);
          changed != manifest.intake.listings.end())
        throw Unusable{fmt::format("read {}, which has changed", changed->paths.front())};
      return Candidate{.round = round, .folder = series_->pathOf(round), .manifest = std::move(manifest)};
    } catch (const Unusable& unusable) {
      reject(round, unusable.reason);
    }
  }
  if (const std::optional<Fingerprint> other = explained_ ? std::nullopt : series_->nearestOther())
    say("is computed again, because " + fingerprint_.changeSince(*other));
  return std::nullopt;
}

std::optional<Keeper::Found> Keeper::find() {
  Comm& comm = runtime_->comm();
  std::optional<Found> found;
  const auto search = [&] {
    for (std::uint64_t below = ~std::uint64_t{0}; !found;) {
      auto candidate = fromRoot<std::optional<Candidate>>(comm, [&] { return nextCandidate(below); });
      if (!candidate) break;
      below = candidate->round;
      std::vector<StorePtr> stores;
      std::vector<std::string> complaints;
      try {
        for (const StoredDataset& dataset : candidate->manifest.datasets)
          stores.push_back(dataset.partitions.empty() ? nullptr
                                                      : readPartitions(*runtime_, candidate->folder, dataset));
      } catch (const Unusable& unusable) {
        complaints.push_back(unusable.reason);
      }
      complaints = gatherAll(comm, complaints);
      if (complaints.empty()) {
        found = {.round = below, .manifest = std::move(candidate->manifest), .stores = std::move(stores)};
      } else {
        reject(below, complaints.front());
      }
    }
    return StorePtr();
  };
  runtime_->act(step_, "the search",
                [&] { runtime_->runStage({.step = step_, .output = nullptr, .fills = false}, search); });
  if (found) say(found->round == 0 ? "is restored" : fmt::format("is restored after round {}", found->round));
  return found;
}

NodePtr Keeper::renewed(std::size_t index, std::uint64_t round, const Manifest& manifest, Recipe recipe,
                        StorePtr store) const {
  Fingerprint apartFromInputs = fingerprint_;
  apartFromInputs.lineage.inputs = 0;
  recipe.lineage =
      Lineage{.steps = hashOf(std::tuple(name_, apartFromInputs, round, index)), .inputs = fingerprint_.lineage.inputs}
          .followedBy(manifest.intake.lineage);
  return Node::holding(runtime_, std::move(recipe), std::move(store));
}

// The program's partitioner may depend on the number of ranks, and so differ from the one that placed the records.
NodePtr Keeper::withCustomLabel(const NodePtr& plain, const PlacementPtr& label) const {
  if (!follows(plain, step_, *label)) return partitionedBy(step_, plain, label);
  return Node::holding(runtime_,
                       {.step = step_,
                        .type = &plain->type(),
                        .partitions = plain->partitions(),
                        .label = label,
                        .lineage = lineageBefore(step_, {plain})},
                       plain->store());
}

void Keeper::restore(const Found& found, const std::vector<DatasetHandle>& handles) const {
  for (std::size_t index = 0; index < handles.size(); ++index) {
    const auto [node, type] = handles[index];
    const StoredDataset& dataset = found.manifest.datasets.at(index);
    const NodePtr before = std::exchange(*node, nullptr);
    if (dataset.partitions.empty()) continue;
    const auto count = static_cast<int>(dataset.partitions.size());
    *node =
        renewed(index, found.round, found.manifest,
                {.step = step_, .type = type->record, .partitions = count, .label = type->load(dataset.label, count)},
                found.stores[index]);
    if (dataset.label.kind == StoredLabel::Kind::custom && before && before->label() &&
        before->label()->describe() == "custom")
      *node = withCustomLabel(*node, before->label());
  }
}

void Keeper::save(std::uint64_t round, Manifest manifest, const std::vector<DatasetHandle>& handles) {
  Comm& comm = runtime_->comm();
  std::vector<NodePtr> nodes;
  manifest.fingerprint = fingerprint_;
  for (const auto [node, type] : handles) {
    nodes.push_back(*node);
    manifest.datasets.push_back({.label = *node ? type->save((*node)->label()) : StoredLabel(), .partitions = {}});
  }
  const auto write = [&] {
    const auto staged = fromRoot<std::string>(comm, [&] { return series_->stage().string(); });
    gatherEach(comm, writePartitions(*runtime_, staged, nodes), [&](const auto& theirs) {
      for (std::size_t index = 0; index < nodes.size(); ++index)
        std::ranges::copy(theirs[index], std::back_inserter(manifest.datasets[index].partitions));
    });
    if (series_) {
      writeManifest(staged, manifest);
      series_->commit(staged, round);
    }
    return StorePtr();
  };
  runtime_->act(step_, "the writing",
                [&] { runtime_->runStage({.step = step_, .output = nullptr, .fills = false}, write); });
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const NodePtr& node = nodes[index];
    if (!node) continue;
    *handles[index].node =
        renewed(index, round, manifest,
                {.step = step_, .type = &node->type(), .partitions = node->partitions(), .label = node->label()},
                node->store());
    (*handles[index].node)->shareStoreOf(*node);
  }
}

CheckpointState::Scope Keeper::scopeInside(std::uint64_t round) const {
  return {.folder = series_ ? series_->insideOf(round) : "", .digest = hashOf(std::tuple(name_, fingerprint_, round))};
}

}  // namespace faro::detail
