#include <algorithm>
#include <cmath>
#include <map>

#include "frame/column_names.hpp"
#include "frame/expr/kernels.hpp"
#include "frame/plan/key_check.hpp"
#include "frame/plan/match_rows.hpp"
#include "frame/plan/steps.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

/// A side whose files are no larger than this is sent whole to every rank.
constexpr std::uint64_t kMostBroadcastBytes = 10 * kMiB;

struct How {
  JoinKind kind;
  bool filters = false;  // it only keeps or drops the left side's rows
  std::string_view name{};
};

How howNamed(const Step& step, std::string name) {
  constexpr JoinKind kBoth{.matches = true, .loneLeft = true, .loneRight = true};
  static const std::map<std::string, How> kinds = {{"inner", {{.matches = true}}},
                                                   {"left", {{.matches = true, .loneLeft = true}}},
                                                   {"right", {{.matches = true, .loneRight = true}}},
                                                   {"full", {kBoth}},
                                                   {"outer", {kBoth}},
                                                   {"semi", {{.matches = true}, true}},
                                                   {"anti", {{.loneLeft = true}, true}}};
  std::string plain = lowerCase(name);
  std::erase(plain, '_');
  if (plain.size() > 5 && plain.ends_with("outer")) plain.resize(plain.size() - 5);
  if (plain == "leftsemi" || plain == "leftanti") plain.erase(0, 4);
  const auto found = kinds.find(plain);
  if (found == kinds.end())
    fail("{}: {:?} is not a kind of join; the kinds are inner, left, right, full, semi and anti", step.text(), name);
  return {.kind = found->second.kind, .filters = found->second.filters, .name = found->first};
}

/// Makes two keys alike, so that they are equal just when their values are.
void makeComparable(Bound& a, Bound& b, const JoinKey& key) {
  if (a.isAlwaysNull() || b.isAlwaysNull()) unify({&a, &b});
  a.onlyNulls = b.onlyNulls = false;
  if ((a.type == Type::string) != (b.type == Type::string)) {
    fail(
        "the key {} is a {} on the left and a {} on the right, so they would not match as they look: cast one, or read "
        "both as the same type",
        key.left.text(), nameOf(a.type), nameOf(b.type));
  }
  const auto exactly = [](double value) {
    return value == std::trunc(value) && value >= -0x1p63 && value < 0x1p63
               ? std::optional(static_cast<std::int64_t>(value))
               : std::nullopt;
  };
  if (!key.nullsMatch && a.type == Type::float64 && b.type == Type::int64) a = strict<double>(Type::int64, exactly, a);
  if (!key.nullsMatch && b.type == Type::float64 && a.type == Type::int64) b = strict<double>(Type::int64, exactly, b);
  unify({&a, &b});
  a.nullable = b.nullable = a.nullable || b.nullable;
}

/// Gives each row with a null key a key of its own, so that such rows match nothing and spread over the ranks.
auto setNullsApart(const std::vector<JoinKey>& keys, int side) {
  return
      [=](const Task& task, std::span<const ColumnPtr> columns, std::size_t first, Cells packed, std::uint64_t before) {
        for (std::size_t part = 0; part < keys.size(); ++part) {
          if (keys[part].nullsMatch || !columns[part]->hasNulls()) continue;
          for (std::size_t i = 0; i < packed.count; ++i) {
            const std::uint32_t salt =
                (static_cast<std::uint32_t>(mix((kGolden * task.partition) + before + i)) << 1) + side;
            if (columns[part]->isNull(first + i))
              packed.text(i).append(reinterpret_cast<const char*>(&salt), sizeof salt);
          }
        }
      };
}

/// Where a column of the result comes from. A merged key comes from both sides.
struct ColumnSource {
  std::array<std::optional<std::size_t>, 2> columns;
  std::optional<std::size_t> key{};
};

class Join {
 public:
  Join(const PlanPtr& left, const PlanPtr& right, const Step& step, const std::vector<JoinKey>& keys, How how)
      : plans_{left, right}, step_(step), keys_(keys), how_(how) {
    for (const JoinKey& key : keys) {
      expressions_[0].push_back(key.left);
      expressions_[1].push_back(key.right);
    }
    for (const int side : {0, 1}) needsOf(*plans_[side], step, expressions_[side]);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].merges)
        add(keys[i].left.name(),
            {{columnIndex(left->names(), keys[i].left.name()), columnIndex(right->names(), keys[i].right.name())}, i});
    }
    for (int side = 0; side < (how.filters ? 1 : 2); ++side) addOthers(side);
  }

  const std::vector<std::string>& names() const { return names_; }
  std::string text() const {
    std::vector<Expr> tests;
    tests.reserve(keys_.size());
    for (const JoinKey& key : keys_)
      tests.push_back(key.merges ? key.left : Expr::call(key.nullsMatch ? "<=>" : "=", {key.left, key.right}));
    return tests.empty() ? "" : fmt::format("{}, on {}", how_.name, textOf(tests));
  }

  Stream operator()(const Needs& needs) const {
    std::array<Stream, 2> streams;
    std::array<std::vector<Bound>, 2> keys;
    for (const int side : {0, 1}) {
      Needs used = needsOf(*plans_[side], step_, expressions_[side]);
      for (const std::size_t index : indicesOf(needs)) {
        if (const auto column = origins_[index].columns[side]) used[*column] = true;
      }
      streams[side] = plans_[side]->open(used);
      keys[side] = bindAll(*plans_[side], streams[side], step_, expressions_[side]);
    }
    for (std::size_t i = 0; i < keys_.size(); ++i)
      withContext(step_.text(), [&] { makeComparable(keys[0][i], keys[1][i], keys_[i]); });
    std::vector<Bound> matched = keys[0];
    for (std::size_t i = 0; i < keys_.size(); ++i) matched[i].addOrigins(keys[1][i]);
    checkKeys(matched, step_);
    return build(needs, streams, keys);
  }

 private:
  /// The columns of a batch of matches are the keys, then one side's values and then the other's.
  struct Layout {
    std::array<std::vector<Bound>, 2> values;
    std::vector<Bound> results;
    bool usesKeys = false;
  };

  void add(std::string name, ColumnSource origin) {
    names_.push_back(std::move(name));
    origins_.push_back(origin);
  }

  void addOthers(int side) {
    const std::vector<std::string>& own = plans_[side]->names();
    const std::vector<std::string> taken = side == 0 ? std::vector<std::string>() : names_;
    for (std::size_t column = 0; column < own.size(); ++column) {
      if (std::ranges::any_of(origins_, [&](const ColumnSource& origin) { return origin.columns[side] == column; }))
        continue;
      std::string name = own[column];
      while (findColumn(taken, name) || std::ranges::count(names_, name) > 0 ||
             (name != own[column] && std::ranges::count(own, name) > 0))
        name += "_right";
      ColumnSource origin;
      origin.columns[side] = column;
      add(name, origin);
    }
  }

  bool mayLack(int side) const { return side == 0 ? how_.kind.loneRight : how_.kind.loneLeft; }

  Layout layoutFor(const Needs& needs, const std::array<Stream, 2>& streams,
                   const std::array<std::vector<Bound>, 2>& keys) const {
    Layout layout;
    const auto isInKey = [&](const ColumnSource& origin) {
      return origin.key && keys[0][*origin.key].column && keys[1][*origin.key].column;
    };
    const auto takesFrom = [&](const ColumnSource& origin, int side) {
      return origin.columns[side] && !isInKey(origin) &&
             (!origin.key || (side == 0 ? !mayLack(0) || mayLack(1) : mayLack(0)));
    };
    std::map<std::size_t, std::vector<Bound>> candidates;
    std::size_t next = keys_.size();
    for (const int side : {0, 1}) {
      for (const std::size_t index : indicesOf(needs)) {
        if (!takesFrom(origins_[index], side)) continue;
        const std::size_t column = *origins_[index].columns[side];
        const Bound& value = layout.values[side].emplace_back(boundColumn(column, *streams[side].slots[column]));
        Slot slot = value;
        slot.nullable |= mayLack(side);
        candidates[index].push_back(boundColumn(next++, slot));
      }
    }
    for (const std::size_t index : indicesOf(needs)) {
      const ColumnSource& origin = origins_[index];
      layout.usesKeys |= isInKey(origin);
      if (origin.key && !candidates[index].empty() && keys[0][*origin.key].type != Type::string) {
        // A side with no values has a default type, which must not become the key's.
        for (Bound& side : candidates[index])
          side = side.isAlwaysNull() ? castTo(keys[0][*origin.key].type, side) : side;
      }
      if (isInKey(origin)) candidates[index] = {boundColumn(*origin.key, keys[0][*origin.key])};
      layout.results.push_back(candidates[index].size() == 1 ? candidates[index][0]
                                                             : boundCall("coalesce", candidates[index]));
    }
    return layout;
  }

  /// The side to broadcast, if one is small and its unmatched rows are not wanted.
  std::optional<int> smallSide(const std::array<PlacementPtr, 2>& labels) const {
    if (keys_.empty()) return 1;
    if (samePlacement(labels[0], labels[1])) return std::nullopt;
    const auto bytes = [&](int side) {
      return mayLack(1 - side) ? kMostBroadcastBytes + 1 : plans_[side]->bytes.value_or(kMostBroadcastBytes + 1);
    };
    if (bytes(1) <= kMostBroadcastBytes) return 1;
    return bytes(0) <= kMostBroadcastBytes ? std::optional(0) : std::nullopt;
  }

  Stream build(const Needs& needs, const std::array<Stream, 2>& streams,
               const std::array<std::vector<Bound>, 2>& keys) const {
    const Layout layout = layoutFor(needs, streams, keys);
    const KeyFormat format = keyFormatOf(keys[0]);
    const auto inputFor = [&](int side) {
      JoinSideInput input{.chunks = streams[side].node,
                          .packer = Packer(keys[side], format, layout.values[side]),
                          .label = placementBy(streams[side], keys[side], format)};
      if (std::ranges::any_of(format.parts(), &KeyPart::nullable)) input.packer.adjust = setNullsApart(keys_, side);
      return input;
    };
    std::array inputs = {inputFor(0), inputFor(1)};
    inputs[0].packer.carrier = inputs[1].packer.carrier =
        upTo(kWidestToMatch, std::max(inputs[0].packer.carrier, inputs[1].packer.carrier));
    const std::optional<int> small = smallSide({inputs[0].label, inputs[1].label});
    const int streamed = small == 0 ? 1 : 0;

    const auto toChunk = [=, indices = indicesOf(needs), width = needs.size(),
                          lacks = std::array{mayLack(0), mayLack(1)},
                          packers = std::array{inputs[0].packer, inputs[1].packer}](const MatchedCells& cells) {
      Chunk matches(cells.keys.count,
                    layout.usesKeys ? format.unpack(cells.keys) : std::vector<ColumnPtr>(format.parts().size()));
      for (const int side : {0, 1}) {
        const Cells* present = side == streamed ? &cells.hasLeft : &cells.hasRight;
        const Packer& packer = packers[side];
        for (ColumnPtr& column : packer.valueFormat.unpack(packer.carrier, side == streamed ? cells.left : cells.right,
                                                           lacks[side] ? present : nullptr)) {
          matches.columns.push_back(std::move(column));
        }
      }
      Chunk chunk(matches.rows, std::vector<ColumnPtr>(width));
      for (std::size_t i = 0; i < indices.size(); ++i) chunk.columns[indices[i]] = layout.results[i](matches);
      return chunk;
    };
    const NodePtr matched =
        matchRows(step_, inputs[streamed], inputs[1 - streamed], streamed == 0 ? how_.kind : how_.kind.mirrored(),
                  small.has_value(), {.toChunk = toChunk, .usesKeys = layout.usesKeys});

    const std::string arguments = streamed == 0 ? text() : text() + ", with the sides swapped";
    // The matches' label describes packed keys, and must not stay on the stream's step.
    Stream stream{.node = mapChunks(step_, matched, arguments, [](Chunk& chunk) { return std::move(chunk); }),
                  .slots = Slots(needs.size())};
    for (std::size_t i = 0; const std::size_t index : indicesOf(needs)) stream.slots[index] = layout.results[i++];
    std::vector<std::optional<std::size_t>> sources;
    sources.reserve(origins_.size());
    for (const ColumnSource& origin : origins_) sources.push_back(origin.columns[streamed]);
    const bool hasStrayNulls = (mayLack(0) || mayLack(1)) && std::ranges::any_of(format.parts(), &KeyPart::nullable);
    const std::optional<std::vector<std::size_t>> keyColumns = columnsOf(keys[0]);
    if (small) {
      stream.label = carried(streams[streamed].label, sources);
    } else if (keyColumns && !hasStrayNulls &&
               (!mayLack(0) || (columnsOf(keys[1]) && std::ranges::all_of(keys_, &JoinKey::merges)))) {
      stream.label =
          carried(KeyLabel{.columns = *keyColumns, .format = format, .placement = matched->label()}, sources);
    }
    return stream;
  }

  std::array<PlanPtr, 2> plans_;
  Step step_;
  std::vector<JoinKey> keys_;
  How how_;
  std::array<std::vector<Expr>, 2> expressions_;
  std::vector<std::string> names_;
  std::vector<ColumnSource> origins_;
};

}  // namespace

PlanPtr joinPlan(const PlanPtr& left, const PlanPtr& right, const Step& step, const std::vector<JoinKey>& keys,
                 const std::string& how) {
  if (left->runtime() != right->runtime()) fail("{}: the frames belong to different Contexts", step.text());
  const How kind = howNamed(step, how);
  PlanPtr other = right;
  std::vector<JoinKey> matched = keys;
  if (kind.filters) {
    // With one of each key on the right, a match cannot repeat a row.
    std::vector<Expr> unique;
    for (JoinKey& key : matched) {
      unique.push_back(key.right.alias(fmt::format("{} #{}", key.right.name(), unique.size())));
      key.right = col(unique.back().name());
    }
    other = aggregatePlan(right, step, unique, {});
  }
  const Join join(left, other, step, matched, kind);
  const PlanPtr plan = Plan::after(left, other, step, join.text(), join.names(), join);
  if (kind.filters) plan->bytes = left->bytes;
  return plan;
}

}  // namespace faro::detail
