#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "faro/core/error.hpp"
#include "faro/exec/record_type.hpp"
#include "faro/exec/runtime.hpp"
#include "faro/partition/placement.hpp"

namespace faro::detail {

class FileSource;
class Node;
using NodePtr = std::shared_ptr<Node>;
using StorePtr = std::shared_ptr<Store>;

/// The making of one partition.
struct Task {
  Node& node;
  int partition;
  Sink out;

  Comm& comm() const;
  /// Reads the same partition of the first input.
  void read(Sink sink) const;
};

/// How a step of a plan gets its records: by `compute`, or else by `fill`.
struct Recipe {
  Step step;
  const RecordType* type;
  std::vector<NodePtr> inputs{};
  int partitions = 0;
  PlacementPtr label{};
  /// Arguments that must be the same on every rank.
  std::string arguments{};
  /// Local. Makes one partition, each time that it is read.
  std::function<void(const Task&)> compute{};
  /// Collective. Runs once, before the first `compute`.
  std::function<void(Node&)> prepare{};
  /// Collective. Runs once, and stores this rank's partitions with 2^bucketBits buckets for each.
  std::function<StorePtr(Node&)> fill{};
  int bucketBits = 0;
  /// A partition's number of records, for steps that know it without running.
  std::function<std::uint64_t(Node&, int partition)> size{};
  /// For a step that reads files.
  std::shared_ptr<FileSource> files{};
};

/// A step of a plan. Once its records are stored, it lets go of the steps before it.
class Node {
 public:
  Node(std::shared_ptr<Runtime> runtime, Recipe recipe);
  Node(const Node&) = delete;
  ~Node();

  Runtime& runtime() const { return *runtime_; }
  const std::shared_ptr<Runtime>& sharedRuntime() const { return runtime_; }
  const Step& step() const { return recipe_.step; }
  const RecordType& type() const { return *recipe_.type; }
  int partitions() const { return recipe_.partitions; }
  PartitionRange owned() const { return runtime_->owned(partitions()); }
  const PlacementPtr& label() const { return recipe_.label; }
  const std::vector<NodePtr>& inputs() const { return recipe_.inputs; }
  Node& input(std::size_t index = 0) const { return *recipe_.inputs[index]; }
  int bucketBits() const { return recipe_.bucketBits; }
  const std::shared_ptr<FileSource>& files() const { return recipe_.files; }

  /// Passes a partition's records to `sink`, whose failures are blamed on `reader`.
  void scan(int partition, const Step& reader, Sink sink);
  /// Scans each of this rank's partitions in turn.
  void scanOwned(const Step& reader, Sink sink);

  /// Null until the records are stored.
  const StorePtr& store() const { return store_; }
  Slice slice(int partition) const;
  /// Whether `size` will work once the plan is ready.
  bool knowsSizes() const { return store_ || recipe_.fill || recipe_.size; }
  std::uint64_t size(int partition);
  /// The stored records again, in buckets by key. The first keyed step to need them leaves them here.
  StorePtr& bucketedByKey() { return bucketedByKey_; }

  void cache();
  void unpersist();

  /// One line, which ranks compare.
  std::string describe() const;
  /// Collective. Prepares or fills this step if that is still to do. Its inputs must be ready.
  void getReady();

 private:
  std::shared_ptr<Runtime> runtime_;
  Recipe recipe_;
  StorePtr store_;
  StorePtr bucketedByKey_;
  std::uint64_t storedAtVote_ = 0;
  int depth_ = 0;
  bool cached_ = false;
};

/// A step that has inputs. Unless the recipe gives a count, it has as many partitions as the first.
NodePtr derive(Recipe recipe);

/// Collective. Gets a plan ready, and then runs `body` as an action.
void act(const NodePtr& node, const Step& step, FunctionRef<void()> body, std::string_view arguments = {});

/// A line for each step that `node` needs, in the order in which they run.
std::string describePlan(const NodePtr& node);

/// Encodes this rank's partitions of `source`, each into the bucket of its own number.
void writeRuns(Node& source, const Step& writer, const RunSink& sink);
/// Stores this rank's partitions of `source`.
StorePtr storeOf(Node& source, const Step& writer);

}  // namespace faro::detail
