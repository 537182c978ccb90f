// The ops by which replicas and partitions get their own values and exchange them. Each process runs these kernels.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/hlo/process_grid.h"
#include "interpreter/ops/tf/distributed/spreading.h"
#include "interpreter/ops/tf/distributed/tiling.h"
#include "interpreter/ops/tf/unspecified.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using hlo::ProcessGrid;

int64_t processCount(Context& context) {
  return ProcessGrid::of(context).replicas() * ProcessGrid::of(context).partitions();
}

// A function that is meant to run on several devices may be run alone, and then nothing says what the others hold.
void expectProcesses(int64_t needed, int64_t running) {
  if (needed > running) unsupported("the op needs ", needed, " replicas or partitions, but runs on ", running);
}

// The value that each process of the group brings. If one is unspecified, so is what the op makes of them.
template <class Combiner>
Tensor exchange(Context& context, const Ints& group, int64_t channel, const Tensor& value, Combiner combine) {
  Tensors values;
  for (Tensors& brought : ProcessGrid::of(context).meet(context, "a collective op", channel, group, {value})) {
    values.push_back(std::move(brought[0]));
  }
  Tensor result = combine(values);
  addMark(result, loosened(worstMarkOf(values)));
  return result;
}

Ints everyProcess(Context& context, int64_t count) {
  require(count > 0, "a group cannot have ", count, " members");
  expectProcesses(count, processCount(context));
  if (count == 1) return {ProcessGrid::of(context).self()};
  if (count < processCount(context)) unsupported("a group of only some of the replicas is not supported");
  return math::sequence(count);
}

// The processes in the running one's row of the assignment, which numbers replicas or else all processes.
Ints groupOf(Context& context, const Tensor& assignment, bool numbersProcesses = false) {
  const ProcessGrid& grid = ProcessGrid::of(context);
  math::requireRank(assignment, 2, "the group assignment");
  const int64_t stride = numbersProcesses ? 1 : grid.partitions();
  const int64_t count = processCount(context) / stride;
  const Ints members = assignment.size() == 0 ? math::sequence(count) : integers(assignment);
  const int64_t width = assignment.size() == 0 ? count : assignment.dim(1);
  expectProcesses(std::ssize(members), count);
  math::requirePermutation(members, count);
  const auto start = (std::ranges::find(members, grid.self() / stride) - members.begin()) / width * width;
  Ints group(members.begin() + start, members.begin() + start + width);
  for (int64_t& member : group) member = member * stride + grid.self() % stride;
  return group;
}

int64_t placeIn(Context& context, const Ints& group) {
  return std::ranges::find(group, ProcessGrid::of(context).self()) - group.begin();
}

// Without a fold, the mean.
using Reduction = std::optional<math::Fold>;

Reduction reduction(size_t choice) {
  constexpr std::array<Reduction, 5> kAll{math::Fold::sum, math::Fold::product, math::Fold::min, math::Fold::max, {}};
  return kAll.at(choice);
}

Tensor allReduce(Context& context, const Ints& group, int64_t channel, const Tensor& value, Reduction fold) {
  return exchange(context, group, channel, value, [&](const Tensors& values) {
    return fold ? math::reduce(math::stack(values, 0), {0}, *fold) : math::mean(math::stack(values, 0), {0});
  });
}

Tensor share(const Tensor& whole, int64_t axis, int64_t count, int64_t place) {
  require(axis >= 0 && whole.dim(axis) % count == 0, "axis ", axis, " of ", whole, " does not divide by ", count);
  return math::sliceAlong(whole, axis, place * (whole.dim(axis) / count), whole.dim(axis) / count);
}

Tensor crossReplicaSum(Context& context, const Tensor& value, const Tensor& assignment) {
  return allReduce(context, groupOf(context, assignment), 0, value, math::Fold::sum);
}

Kernel xlaAllReduce(OpView& op) {
  return [fold = reduction(op.choice("reduce_op", {"Add", "Mul", "Min", "Max", "Mean"})),
          global = op.choice("mode", {"CrossReplica", "CrossReplicaAndPartition"}) == 1](
             Context& context, const Tensor& value, const Tensor& assignment) {
    return allReduce(context, groupOf(context, assignment, global), 0, value, fold);
  };
}

Kernel xlaReduceScatter(OpView& op) {
  return [fold = reduction(op.choice("reduce_op", {"Add", "Mul", "Min", "Max", "Mean"}))](
             Context& context, const Tensor& value, const Tensor& assignment, int64_t axis) {
    const Ints group = groupOf(context, assignment);
    const Tensor whole = allReduce(context, group, 0, value, fold);
    Tensor part = share(whole, axis, std::ssize(group), placeIn(context, group));
    addMark(part, whole.worstMark());
    return part;
  };
}

Kernel ncclAllReduce(OpView& op) {
  op.ignore({"shared_name"});
  return [fold = reduction(op.choice("reduction", {"sum", "prod", "min", "max"})),
          count = op.attr<int64_t>("num_devices")](Context& context, const Tensor& value) {
    return allReduce(context, everyProcess(context, count), 0, value, fold);
  };
}

void ignoreScheduling(OpView& op) {
  op.ignore({"communication_hint", "is_stateless", "max_subdivs_per_device", "Nordering_token", "timeout_seconds"});
}

Kernel collectiveReduce(OpView& op) {
  ignoreScheduling(op);
  Reduction fold = reduction(op.choice("merge_op", {"Add", "Mul", "Min", "Max"}));
  if (op.choice("final_op", {"Id", "Div"}) == 1) {
    if (fold != math::Fold::sum) unsupported("dividing anything but a sum is not supported");
    fold.reset();
  }
  return [fold](Context& context, const Tensor& value, int64_t size, int64_t /*groupKey*/, int64_t instance,
                const Tensors& /*tokens*/) {
    return allReduce(context, everyProcess(context, size), instance, value, fold);
  };
}

Kernel collectiveGather(OpView& op) {
  ignoreScheduling(op);
  return [](Context& context, const Tensor& value, int64_t size, int64_t /*groupKey*/, int64_t instance,
            const Tensors& /*tokens*/) {
    return exchange(context, everyProcess(context, size), instance, value,
                    [](const Tensors& values) { return math::concatenate(values, 0); });
  };
}

Kernel allToAll(OpView& op) {
  return [splitAxis = op.attr<int64_t>("split_dimension"), joinAxis = op.attr<int64_t>("concat_dimension"),
          count = op.attr<int64_t>("split_count")](Context& context, const Tensor& value, const Tensor& assignment) {
    const Ints group = groupOf(context, assignment);
    require(count == std::ssize(group), "cannot split into ", count, " for a group of ", group.size());
    return exchange(context, group, 0, value, [&](Tensors parts) {
      for (Tensor& part : parts) part = share(part, splitAxis, count, placeIn(context, group));
      return math::concatenate(parts, joinAxis);
    });
  };
}

// A replica that is no pair's target gets zeros.
Tensor collectivePermute(Context& context, const Tensor& value, const Tensor& pairs) {
  require(pairs.rank() == 2 && pairs.dim(1) == 2, "expected pairs of a source and a target, got ", pairs);
  const Ints group = groupOf(context, Tensor(dtype::i32, {0, 0}));
  const Ints ends = integers(pairs);
  for (const int64_t replica : ends) {
    require(replica >= 0, "there is no replica ", replica);
    expectProcesses(checkedAdd(replica, 1), std::ssize(group));
  }
  return exchange(context, group, 0, value, [&](const Tensors& values) {
    for (size_t i = 0; i < ends.size(); i += 2) {
      if (ends[i + 1] == placeIn(context, group)) return values[ends[i]];
    }
    return Tensor(value.type(), value.shape());
  });
}

Tensor replicaId(Context& context) { return fromScalar(dtype::i32, ProcessGrid::of(context).replica()); }

// A single operand is every replica's.
Kernel replicatedInput(OpView& op) {
  op.ignore({"index", "is_mirrored_variable", "is_packed"});
  verify(op.operandCount() > 0, "takes at least 1 operand, got 0");
  return [](Context& context, const Tensors& values) {
    if (values.size() == 1) return values[0];
    expectProcesses(std::ssize(values), ProcessGrid::of(context).replicas());
    require(std::ssize(values) == ProcessGrid::of(context).replicas(), "there is not one operand for each replica");
    return values[ProcessGrid::of(context).replica()];
  };
}

Kernel replicatedOutput(OpView& op) {
  op.ignore({"num_replicas"});
  return [count = static_cast<int64_t>(op.resultCount())](Context& context, const Tensor& value) {
    require(count == processCount(context) || count == 1, "there is not one result for each replica");
    Tensors results;
    exchange(context, everyProcess(context, count), 0, value, [&](const Tensors& values) {
      results = values;
      return value;
    });
    return results;
  };
}

Kernel metadata(OpView& op) {
  op.ignore({"allow_soft_placement", "computation_shape", "device_assignment", "host_compute_core",
             "num_cores_per_replica", "num_replicas", "padding_map", "step_marker_location", "topology",
             "tpu_compile_options_proto", "use_shardy_partitioner", "use_spmd_for_xla_partitioning", "use_tpu"});
  return [] {};
}

Sharding manualSharding(OpView& op) {
  if (op.attr("dim", -1) != -1 || !op.attr("unspecified_dims", Ints()).empty()) {
    unsupported("sharding only some dimensions by hand is not supported");
  }
  return Sharding::parse(op.attr<std::string>("manual_sharding"));
}

void expectPartitions(Context& context, const Sharding& sharding) {
  if (sharding.deviceCount() == ProcessGrid::of(context).partitions()) return;
  unsupported("replicas or partitions within others are not supported");
}

Kernel fullToShard(OpView& op) {
  return [sharding = manualSharding(op)](Context& context, const Tensor& whole) {
    if (sharding.deviceCount() == 0) return whole;
    expectPartitions(context, sharding);
    return tileAt(whole, sharding.counts, sharding.tileOfDevice[ProcessGrid::of(context).partition()]);
  };
}

Kernel shardToFull(OpView& op) {
  const auto shape = op.attr<PartialShape>("full_shape");
  verify(isStatic(shape), "the full shape must be static, not ", shapeText(shape));
  return [sharding = manualSharding(op), shape = shape.value_or(Shape())](Context& context, const Tensor& tile) {
    if (sharding.deviceCount() == 0) return tile;
    expectPartitions(context, sharding);
    return exchange(context, everyProcess(context, sharding.deviceCount()), 0, tile, [&](const Tensors& values) {
      Tensors tiles(elementCount(sharding.counts));
      for (size_t device = values.size(); device-- > 0;) tiles[sharding.tileOfDevice[device]] = values[device];
      return math::slice(joinTiles(tiles, sharding.counts), Ints(shape.size()), shape);
    });
  };
}

}  // namespace

void addTfReplication(Registry& ops) {
  constexpr OpTraits kNumbers{.types = kNumeric};
  ops.addHooks({.afterLayOut = spreadOverProcesses});
  ops.add("tf.AllToAll", allToAll, Fact::effects);
  ops.add("tf.CollectiveGatherV2", collectiveGather, Fact::effects);
  ops.add("tf.CollectivePermute", collectivePermute, Fact::effects);
  ops.add("tf.CollectiveReduceV2", collectiveReduce, kNumbers, Fact::effects | Fact::orderFree);
  ops.add("tf.CrossReplicaSum", crossReplicaSum, kNumbers, Fact::effects | Fact::orderFree);
  ops.add("tf.GlobalIterId", [] { return tf::unspecifiedZeros(dtype::i64, {}); });
  ops.add("tf.NcclAllReduce", ncclAllReduce, kNumbers, Fact::effects | Fact::orderFree);
  ops.add("tf.TPUCompilationResult", [] { return tf::unspecifiedZeros(dtype::string, {}); });
  ops.add("tf.TPUOrdinalSelector", [] { return tf::unspecifiedZeros(dtype::i32, {1}); });
  ops.add("tf.TPUReplicateMetadata", metadata);
  ops.add("tf.TPUReplicatedInput", replicatedInput, Flow::forwarding);
  ops.add("tf.TPUReplicatedOutput", replicatedOutput, Flow::forwarding);
  ops.add("tf.XlaAllReduce", xlaAllReduce, kNumbers, Fact::effects | Fact::orderFree);
  ops.add("tf.XlaReduceScatter", xlaReduceScatter, kNumbers, Fact::effects | Fact::orderFree);
  ops.add("tf.XlaReplicaId", replicaId);
  ops.add("tf.XlaSpmdFullToShardShape", fullToShard);
  ops.add("tf.XlaSpmdShardToFullShape", shardToFull);
}

}  // namespace assay
