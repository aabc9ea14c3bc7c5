#include "faro/exec/node.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "faro/core/error.hpp"
#include "faro/store/writers.hpp"

namespace faro::detail {
namespace {

/// A batch goes through a chain of steps by nested calls, so a longer chain than this is stored on the way.
constexpr int kMostDepth = 128;

/// Each step that `last` needs, after its own inputs.
std::vector<NodePtr> planOf(const NodePtr& last) {
  std::vector<NodePtr> plan;
  std::unordered_set<const Node*> seen;
  std::vector<std::pair<NodePtr, std::size_t>> path = {{last, 0}};
  while (!path.empty()) {
    auto& [node, next] = path.back();
    if (next == node->inputs().size()) {
      plan.push_back(std::move(node));
      path.pop_back();
    } else if (const NodePtr& input = node->inputs()[next++]; seen.insert(input.get()).second) {
      path.emplace_back(input, 0);
    }
  }
  return plan;
}

}  // namespace

Comm& Task::comm() const { return node.runtime().comm(); }

void Task::read(Sink sink) const { node.input().scan(partition, node.step(), sink); }

Node::Node(std::shared_ptr<Runtime> runtime, Recipe recipe) : runtime_(std::move(runtime)), recipe_(std::move(recipe)) {
  for (const NodePtr& input : recipe_.inputs) {
    if (input->runtime_ != runtime_) fail("{}: the datasets belong to different Contexts", step().text());
    if (!recipe_.fill) depth_ = std::max(depth_, input->depth_ + 1);
  }
  if (depth_ >= kMostDepth) {
    recipe_.fill = [](Node& node) { return storeOf(node, node.step()); };
    depth_ = 0;
  }
}

// Frees a long plan in a loop, where recursion would overflow the stack.
Node::~Node() {
  thread_local std::vector<NodePtr>* outermost = nullptr;
  if (outermost != nullptr) {
    for (NodePtr& input : recipe_.inputs) outermost->push_back(std::move(input));
    return;
  }
  std::vector<NodePtr> doomed = std::move(recipe_.inputs);
  outermost = &doomed;
  while (!doomed.empty()) {
    const NodePtr node = std::move(doomed.back());
    doomed.pop_back();
  }
  outermost = nullptr;
}

void Node::scan(int partition, const Step& reader, Sink sink) {
  const auto guarded = [&](Batch batch) { runtime_->guard(reader, partition, [&] { sink(batch); }); };
  runtime_->guard(step(), partition, [&] {
    if (store_) {
      type().replay(runtime_->comm(), slice(partition), guarded);
    } else {
      recipe_.compute({.node = *this, .partition = partition, .out = guarded});
    }
  });
}

void Node::scanOwned(const Step& reader, Sink sink) {
  for (auto [partition, end] = owned(); partition < end; ++partition) {
    scan(partition, reader, sink);
    runtime_->comm().poll(Clock::now());
  }
}

Slice Node::slice(int partition) const {
  const auto index = static_cast<std::uint64_t>(partition);
  return {.store = store_.get(), .first = index << bucketBits(), .end = (index + 1) << bucketBits()};
}

std::uint64_t Node::size(int partition) {
  return store_ ? slice(partition).extent().rows : recipe_.size(*this, partition);
}

void Node::cache() { cached_ = true; }

void Node::unpersist() {
  cached_ = false;
  if (store_) store_->demote();
  bucketedByKey_.reset();
}

std::string Node::describe() const {
  std::string text = fmt::format("{} ({} partitions", step().text(), partitions());
  if (label()) text += ", " + label()->describe();
  if (!recipe_.arguments.empty()) text += ", " + recipe_.arguments;
  if (store_) return text + fmt::format(", stored at step {})", storedAtVote_);
  return text + (cached_ ? ", cached)" : ")");
}

// Nothing is kept unless every rank succeeded, so after a failure all ranks do the same work again.
void Node::getReady() {
  Comm& comm = runtime_->comm();
  if (recipe_.prepare) {
    runtime_->guard(step(), kNoPartition, [&] { recipe_.prepare(*this); });
    comm.agree("the end of a preparation");
    recipe_.prepare = nullptr;
  }
  if (store_ || !(recipe_.fill || cached_)) return;
  StorePtr store;
  runtime_->guard(step(), kNoPartition, [&] { store = recipe_.fill ? recipe_.fill(*this) : storeOf(*this, step()); });
  comm.agree("the end of a stage");
  store_ = std::move(store);
  storedAtVote_ = comm.votes();
  depth_ = 0;
  recipe_.compute = nullptr;
  recipe_.fill = nullptr;
  recipe_.size = nullptr;
  recipe_.inputs.clear();
}

NodePtr derive(Recipe recipe) {
  const Node& first = *recipe.inputs.front();
  if (recipe.partitions == 0) recipe.partitions = first.partitions();
  return std::make_shared<Node>(first.sharedRuntime(), std::move(recipe));
}

void act(const NodePtr& node, const Step& step, FunctionRef<void()> body, std::string_view arguments) {
  std::vector<NodePtr> plan = planOf(node);
  std::string description(arguments);
  for (const NodePtr& planned : plan) description += "\n" + planned->describe();
  node->runtime().act(step, description, [&] {
    for (NodePtr& planned : plan) std::exchange(planned, nullptr)->getReady();
    body();
  });
}

std::string describePlan(const NodePtr& node) {
  std::string text;
  std::string last;
  for (const NodePtr& planned : planOf(node)) {
    // One call may make several steps that look alike.
    if (const std::string line = planned->describe(); std::exchange(last, line) != line) text += line + "\n";
  }
  return text;
}

void writeRuns(Node& source, const Step& writer, const RunSink& sink) {
  RunWriter runs(source.runtime().pool(), sink);
  RowBuffer buffer;
  for (auto [partition, end] = source.owned(); partition < end; ++partition) {
    if (source.store()) {
      RunReader reader(source.slice(partition));
      while (const std::optional<Run> run = reader.next()) runs.add(partition, *run);
    } else {
      source.scan(partition, writer, [&](Batch batch) { runs.add(partition, source.type().encode(batch, buffer)); });
    }
    source.runtime().comm().poll(Clock::now());
  }
  runs.flush();
}

StorePtr storeOf(Node& source, const Step& writer) {
  if (source.store()) return source.store();
  return Store::filledBy(source.runtime().storage(), [&](Store& store) { writeRuns(source, writer, store.sink()); });
}

}  // namespace faro::detail
