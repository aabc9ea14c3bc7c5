#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faro/exec/node.hpp"
#include "frame/expr/bind.hpp"
#include "frame/plan/packing.hpp"

namespace faro::detail {

/// Says that rows are placed by these columns, packed in this format.
struct KeyLabel {
  std::vector<std::size_t> columns;
  KeyFormat format;
  PlacementPtr placement;
};

/// A step of the engine whose records are Chunks.
struct Stream {
  NodePtr node;
  Slots slots;
  std::optional<KeyLabel> label{};
};

class Plan;
using PlanPtr = std::shared_ptr<Plan>;

/// A frame as the user described it. Its columns' names are known at once. It becomes steps of the engine only when
/// an action says which columns it needs, so the others are never parsed, typed or moved.
class Plan {
 public:
  /// Collective. Gives at least the columns that are needed.
  using Build = std::function<Stream(const Needs&)>;

  Plan(std::shared_ptr<Runtime> runtime, const Step& step, std::vector<std::string> names, Build build);
  /// A frame that is made from `input`, and is at most about as large. A step of its stream must have `arguments` too,
  /// whichever columns are needed, so that ranks and checkpoints compare them.
  static PlanPtr after(const PlanPtr& input, const Step& step, std::string_view arguments,
                       std::vector<std::string> names, Build build);
  /// A frame that is made from two, whose size is not known.
  static PlanPtr after(const PlanPtr& first, const PlanPtr& second, const Step& step, std::string_view arguments,
                       std::vector<std::string> names, Build build);

  const std::shared_ptr<Runtime>& runtime() const { return runtime_; }
  const std::vector<std::string>& names() const { return names_; }
  Needs none() const { return Needs(names_.size()); }
  Needs all() const { return Needs(names_.size(), true); }

  /// Collective. It builds anew only for columns that it has not built yet, so a shuffle's result is reused.
  Stream open(Needs needs);
  /// Collective. As `open`, but only so many rows at the start need be right.
  Stream openFirst(Needs needs, std::size_t rows);

  /// The size of the files behind it, if that bounds its own.
  std::optional<std::uint64_t> bytes;
  int depth = 0;
  /// For a plan that has a quicker way to its first rows. It gives at least so many of those, and then any others.
  std::function<Stream(const Needs&, std::size_t rows)> buildFirst;

 private:
  std::shared_ptr<Runtime> runtime_;
  std::vector<std::string> names_;
  Build build_;
  std::optional<Stream> built_;
  std::optional<Stream> builtFirst_;
  std::size_t firstRows_ = 0;
};

void checkSameWidth(const Plan& first, const Plan& second, const Step& step);
/// Throws if the expressions name what the plan does not have.
Needs needsOf(const Plan& plan, const Step& step, const std::vector<Expr>& expressions, Needs needs = {});
std::vector<Bound> bindAll(const Plan& plan, const Stream& stream, const Step& step,
                           const std::vector<Expr>& expressions);
std::vector<ColumnPtr> evaluateAll(const std::vector<Bound>& expressions, const Chunk& chunk);
/// The stream must have every column.
std::vector<Field> fieldsOf(const Plan& plan, const Stream& stream);
/// The needed columns, in order.
std::vector<std::size_t> indicesOf(const Needs& needs);

/// The label after a step whose column i is the input's `sources[i]`, if it still has all of the label's columns.
std::optional<KeyLabel> carried(std::optional<KeyLabel> label, const std::vector<std::optional<std::size_t>>& sources);
std::optional<KeyLabel> carried(const std::optional<KeyLabel>& label, const std::vector<Bound>& columns);

/// An action.
std::vector<Row> rowsOf(const PlanPtr& plan, const Step& step);

void passChunk(const Task& task, Chunk chunk);
void readChunks(const Task& task, FunctionRef<void(Chunk&)> visit);
/// A local step that gives a chunk for each chunk. Ranks compare `arguments`.
NodePtr mapChunks(const Step& step, const NodePtr& input, std::string arguments, std::function<Chunk(Chunk&)> map);
/// A local step whose chunks have a column for each expression.
NodePtr evaluated(const Step& step, const NodePtr& input, std::string arguments, std::vector<Bound> expressions);
std::string textOf(const std::vector<Expr>& expressions);

}  // namespace faro::detail
