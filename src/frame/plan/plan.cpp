#include "frame/plan/plan.hpp"

#include <algorithm>
#include <set>

#include "faro/ops/collect.hpp"

namespace faro::detail {
namespace {

/// It also adds the columns that are built to `needs`, so that building anew loses none.
bool lacksAny(const std::optional<Stream>& built, Needs& needs) {
  bool lacks = !built;
  for (std::size_t i = 0; built && i < needs.size(); ++i) {
    lacks |= needs[i] && !built->slots[i];
    needs[i] = needs[i] || built->slots[i];
  }
  return lacks;
}

}  // namespace

Plan::Plan(std::shared_ptr<Runtime> runtime, const Step& step, std::vector<std::string> names, Build build)
    : runtime_(std::move(runtime)), names_(std::move(names)), build_(std::move(build)) {
  for (std::set<std::string_view> seen; const std::string& name : names_) {
    if (!seen.insert(name).second) fail("{}: two columns would be called {:?}; give one an alias", step.text(), name);
  }
}

PlanPtr Plan::after(const PlanPtr& input, const Step& step, std::string_view arguments, std::vector<std::string> names,
                    Build build) {
  constexpr int kMostDepth = 2000;
  if (input->depth >= kMostDepth)
    fail("{}: a frame's plan cannot be more than {} steps long; select can add many columns in one", step.text(),
         kMostDepth);
  input->runtime_->intake().noteCall(step, arguments);
  auto plan = std::make_shared<Plan>(input->runtime_, step, std::move(names), std::move(build));
  plan->bytes = input->bytes;
  plan->depth = input->depth + 1;
  return plan;
}

PlanPtr Plan::after(const PlanPtr& first, const PlanPtr& second, const Step& step, std::string_view arguments,
                    std::vector<std::string> names, Build build) {
  const PlanPtr plan =
      after(first->depth > second->depth ? first : second, step, arguments, std::move(names), std::move(build));
  plan->bytes.reset();
  return plan;
}

Stream Plan::open(Needs needs) {
  if (lacksAny(built_, needs)) built_ = build_(needs);
  return *built_;
}

Stream Plan::openFirst(Needs needs, std::size_t rows) {
  if (!buildFirst || built_) return open(needs);
  if (lacksAny(builtFirst_, needs) || rows > firstRows_) {
    builtFirst_ = buildFirst(needs, rows);
    firstRows_ = rows;
  }
  return *builtFirst_;
}

void checkSameWidth(const Plan& first, const Plan& second, const Step& step) {
  if (first.names().size() != second.names().size())
    fail("{}: the frames have {} and {} columns", step.text(), first.names().size(), second.names().size());
}

Needs needsOf(const Plan& plan, const Step& step, const std::vector<Expr>& expressions, Needs needs) {
  needs.resize(plan.names().size());
  withContext(step.text(), [&] {
    for (const Expr& expression : expressions) addNeeds(expression, plan.names(), needs);
  });
  return needs;
}

std::vector<Bound> bindAll(const Plan& plan, const Stream& stream, const Step& step,
                           const std::vector<Expr>& expressions) {
  std::vector<Bound> bound;
  withContext(step.text(), [&] {
    for (const Expr& expression : expressions) bound.push_back(bindExpr(expression, plan.names(), stream.slots));
  });
  return bound;
}

std::vector<ColumnPtr> evaluateAll(const std::vector<Bound>& expressions, const Chunk& chunk) {
  std::vector<ColumnPtr> columns;
  columns.reserve(expressions.size());
  for (const Bound& expression : expressions) columns.push_back(expression(chunk));
  return columns;
}

std::vector<Field> fieldsOf(const Plan& plan, const Stream& stream) {
  std::vector<Field> fields;
  for (const std::string& name : plan.names())
    fields.push_back({.name = name, .type = stream.slots[fields.size()]->type});
  return fields;
}

std::vector<std::size_t> indicesOf(const Needs& needs) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (needs[i]) indices.push_back(i);
  }
  return indices;
}

std::optional<KeyLabel> carried(std::optional<KeyLabel> label, const std::vector<std::optional<std::size_t>>& sources) {
  if (!label) return label;
  for (std::size_t& column : label->columns) {
    column = std::ranges::find(sources, std::optional(column)) - sources.begin();
    if (column == sources.size()) return std::nullopt;
  }
  return label;
}

std::optional<KeyLabel> carried(const std::optional<KeyLabel>& label, const std::vector<Bound>& columns) {
  std::vector<std::optional<std::size_t>> sources(columns.size());
  std::ranges::transform(columns, sources.begin(), &Bound::column);
  return carried(label, sources);
}

std::vector<Row> rowsOf(const PlanPtr& plan, const Step& step) {
  std::vector<Row> rows;
  collectInto(
      plan->open(plan->all()).node, step, kAllRecords, [](std::uint64_t /*chunks*/) {},
      [&](Batch batch) {
        for (const Chunk& chunk : batch.as<Chunk>()) {
          for (std::size_t row = 0; row < chunk.rows; ++row) {
            Row& values = rows.emplace_back();
            for (const ColumnPtr& column : chunk.columns) values.push_back(column->value(row));
          }
        }
      });
  return rows;
}

void passChunk(const Task& task, Chunk chunk) {
  if (chunk.rows > 0) task.out(Batch::of(std::span(&chunk, 1)));
}

void readChunks(const Task& task, FunctionRef<void(Chunk&)> visit) {
  task.read([&](Batch batch) {
    for (Chunk& chunk : batch.as<Chunk>()) visit(chunk);
  });
}

NodePtr mapChunks(const Step& step, const NodePtr& input, std::string arguments, std::function<Chunk(Chunk&)> map) {
  const auto compute = [map = std::move(map)](const Task& task) {
    readChunks(task, [&](Chunk& chunk) { passChunk(task, map(chunk)); });
  };
  return derive({.step = step,
                 .type = &kRecordType<Chunk>,
                 .inputs = {input},
                 .arguments = std::move(arguments),
                 .compute = compute,
                 .spans = true});
}

NodePtr evaluated(const Step& step, const NodePtr& input, std::string arguments, std::vector<Bound> expressions) {
  return mapChunks(step, input, std::move(arguments), [expressions = std::move(expressions)](const Chunk& chunk) {
    return Chunk(chunk.rows, evaluateAll(expressions, chunk));
  });
}

std::string textOf(const std::vector<Expr>& expressions) {
  std::string text;
  for (const Expr& expression : expressions) {
    const Expr::Term& term = expression.term();
    const std::string formula = expression.text();
    text += (text.empty() ? "" : ", ") + formula;
    if (!term.alias.empty() && term.alias != formula) text += " as " + term.alias;
    if (term.descending) text += " desc";
    if (term.nullsFirst) text += *term.nullsFirst ? " nulls first" : " nulls last";
  }
  return fmt::format("{:?}", text);
}

}  // namespace faro::detail
