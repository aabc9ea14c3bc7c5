#include "frame/plan/match_rows.hpp"

#include "faro/ops/joins.hpp"

namespace faro::detail {
namespace {

/// Gathers the rows that the join is to give, and passes them on as chunks.
template <class K, class V>
class Output {
 public:
  Output(const Task& task, JoinKind kind, const UnpackMatches& unpack)
      : pass_{task, unpack}, emit_(task.comm(), pass_), kind_(kind), usesKeys_(unpack.usesKeys) {}

  template <class Left, class Right>
  void add(const K& key, Left left, Right right) {
    constexpr bool kHasLeft = !std::is_null_pointer_v<Left>;
    constexpr bool kHasRight = !std::is_null_pointer_v<Right>;
    if (!(kHasLeft && kHasRight ? kind_.matches : (kHasLeft ? kind_.loneLeft : kind_.loneRight))) return;
    Match& match = emit_.slot();
    if (usesKeys_) assignValue(match.key, key);
    set(match.left, left);
    set(match.right, right);
    match.hasLeft = kHasLeft;
    match.hasRight = kHasRight;
    emit_.commit();
  }
  auto adder() {
    return [this](const K& key, auto left, auto right) { this->add(key, left, right); };
  }
  void flush() { emit_.flush(); }

 private:
  struct Match {
    K key;
    V left;
    V right;
    bool hasLeft;
    bool hasRight;
  };
  struct Pass {
    void operator()(Batch batch) const {
      const std::span<Match> all = batch.as<Match>();
      passChunk(task,
                unpack.toChunk({Cells::of(all, all[0].key), Cells::of(all, all[0].left), Cells::of(all, all[0].right),
                                Cells::of(all, all[0].hasLeft), Cells::of(all, all[0].hasRight)}));
    }
    const Task& task;
    const UnpackMatches& unpack;
  };

  static void set(V& side, const V* value) { assignValue(side, *value); }
  static void set(V& side, std::nullptr_t /*missing*/) { side = V(); }

  Pass pass_;
  Emitter<Match> emit_;
  JoinKind kind_;
  bool usesKeys_;
};

template <class K, class V>
NodePtr matched(const Step& step, const JoinSideInput& left, const JoinSideInput& right, JoinKind kind,
                bool broadcastRight, const UnpackMatches& unpack) {
  const NodePtr ours = packed<K, V>(step, left.chunks, left.packer, left.label);
  const NodePtr theirs = packed<K, V>(step, right.chunks, right.packer, right.label);
  if (broadcastRight) {
    const auto probe = [=](const Task& task, auto& table) {
      Output<K, V> output(task, kind, unpack);
      task.read(
          [&](Batch batch) { table.probe(batch.as<std::pair<K, V>>(), std::logical_not<bool>(), output.adder()); });
      output.flush();
    };
    return withBroadcastTable<kLeftJoin, K, V, V>(step, kRecordType<Chunk>, ours, replicated(step, theirs), probe);
  }
  return coPartitioned<Chunk, K, V, V>(step, ours, theirs, {}, [=](const Task& task) {
    Output<K, V> output(task, kind, unpack);
    if (kind.loneLeft || kind.loneRight) {
      joinBuckets<kFullJoin, K, V, V>(task, output.adder());
    } else {
      joinBuckets<kInnerJoin, K, V, V>(task, output.adder());
    }
    output.flush();
  });
}

}  // namespace

NodePtr matchRows(const Step& step, const JoinSideInput& left, const JoinSideInput& right, JoinKind kind,
                  bool broadcastRight, const UnpackMatches& unpack) {
  return withKey(left.packer.keyFormat.carrier(), [&]<class K>(const K&) {
    return withValue<kWidestToMatch>(left.packer.carrier, [&]<class V>(const V&) {
      return matched<K, V>(step, left, right, kind, broadcastRight, unpack);
    });
  });
}

}  // namespace faro::detail
