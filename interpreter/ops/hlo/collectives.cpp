// Ops in which a group of processes exchange their operands.
#include <algorithm>
#include <numeric>

#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/process_groups.h"
#include "interpreter/ops/hlo/reducer.h"
#include "interpreter/ops/hlo/scalar.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using namespace hlo;

// What the processes of a group have brought to one op.
class Exchange {
 public:
  Exchange(Context& context, std::string_view op, const Channel& channel, const Ints& group, const Tensors& operands)
      : own(std::ranges::find(group, ProcessGrid::of(context).self()) - group.begin()),
        operands_(ProcessGrid::of(context).meet(context, op, channel.id, group, operands)) {
    const auto sameType = [](const Tensor& a, const Tensor& b) {
      return a.type() == b.type() && a.shape() == b.shape();
    };
    for (size_t member = 0; member < group.size(); ++member) {
      require(std::ranges::equal(operands_[member], operands, sameType), "processes ", group[own], " and ",
              group[member], " bring operands of different types");
    }
  }

  int64_t size() const { return std::ssize(operands_); }

  // One operand of each process, in the order of the group.
  Tensors all(size_t operand) const {
    Tensors column;
    for (const Tensors& operands : operands_) column.push_back(operands[operand]);
    return column;
  }

  // The executor sees only the marks on this process's operands.
  Tensor marked(Tensor result, size_t operand) const {
    addMark(result, loosened(worstMarkOf(all(operand))));
    return result;
  }

  // The position of the running process in the group.
  int64_t own;

 private:
  std::vector<Tensors> operands_;
};

// The attributes that an op with replica_groups meets by.
struct Collective {
  Collective(OpView& op, bool takesDeviceIds, ReplicaGroups::Rules rules = {})
      : name(op.name().substr(op.name().find('.') + 1)),
        channel(op),
        groups(op, takesDeviceIds ? numberingByDeviceIds(op, channel) : numberingByChannel(channel), rules) {}

  Exchange exchange(Context& context, const Tensors& operands) const {
    return {context, name, channel, groups.ownGroup(ProcessGrid::of(context)), operands};
  }

  std::string_view name;
  Channel channel;
  ReplicaGroups groups;
};

void verifyTensors(std::span<const TensorType> operands) {
  verify(!operands.empty(), "needs an operand to exchange");
  for (const TensorType& operand : operands) verifyElements(operand, kTensorElements, "an operand");
}

TensorTypes sameTensors(const TensorTypes& operands) {
  verifyTensors(operands);
  return operands;
}

// The body of all_reduce and its like, which serves for each of the first `inputs` operands.
struct Computation {
  Computation(OpView& op, size_t inputs) : reducer(op, op.region(0), 1) {
    verify(op.regionCount() == 1, "takes one region");
    for (size_t i = 0; i < inputs; ++i) element = verifyReducer(op.region(0), std::array{op.operandType(i).element})[0];
  }

  // Folds from the first process of the group to the last.
  Tensor operator()(Context& context, const Tensors& parts) const {
    const int64_t size = parts[0].size();
    Accumulation total(context, reducer, {parts[0]}, {math::stack(parts, 0)});
    total.combine(std::array{math::Loop{std::ssize(parts) - 1, size, 0}, math::Loop{size, 1, 1}}, size, 0);
    return std::move(total).finish()[0];
  }

  Reducer reducer;
  ElementType element;
};

// One of `count` equal slices along an axis.
Tensor shareOf(const Tensor& x, int64_t axis, int64_t count, int64_t index) {
  require(x.dim(axis) % count == 0, "cannot split axis ", axis, " of ", x, " among ", count, " processes");
  return math::sliceAlong(x, axis, index * (x.dim(axis) / count), x.dim(axis) / count);
}

int64_t declaredSize(const Type& type, int64_t axis) {
  return type.shape && axis < std::ssize(*type.shape) ? (*type.shape)[axis] : kDynamic;
}

// The size of a group is the grid's to say, so the declared sizes need only be in some whole ratio.
void verifyMultiple(int64_t whole, int64_t part, int64_t axis) {
  verify(whole != 0 && part != 0, "axis ", axis, " cannot be empty");
  verify(whole == kDynamic || part == kDynamic || whole % part == 0, "along axis ", axis, ", the size ", whole,
         " is no multiple of ", part);
}

Kernel allGather(OpView& op) {
  const Collective collective(op, /*takesDeviceIds=*/true);
  const auto axis = op.attr<int64_t>("all_gather_dim");
  const auto rule = [axis, declared = resultTypes(op)](TensorTypes types) {
    verifyTensors(types);
    for (size_t i = 0; i < std::min(types.size(), declared.size()); ++i) {
      verifyAxis(axis, types[i].rank(), "all_gather_dim");
      verifyMultiple(declaredSize(*declared[i], axis), types[i].shape[axis], axis);
      types[i].shape[axis] = kDynamic;
    }
    return types;
  };
  return constrained(op, rule, [=](Context& context, Tensors operands) {
    const Exchange exchange = collective.exchange(context, operands);
    for (size_t i = 0; i < operands.size(); ++i)
      operands[i] = exchange.marked(math::concatenate(exchange.all(i), axis), i);
    return operands;
  });
}

Kernel allReduce(OpView& op) {
  const Collective collective(op, /*takesDeviceIds=*/true, {.ragged = true});
  const Computation computation(op, op.operandCount());
  const auto rule = [element = computation.element](TensorTypes types) {
    verifyTensors(types);
    for (TensorType& type : types) type.element = element;
    return types;
  };
  return constrained(op, rule, [=](Context& context, Tensors operands) {
    const Exchange exchange = collective.exchange(context, operands);
    for (size_t i = 0; i < operands.size(); ++i)
      operands[i] = exchange.marked(computation(context, exchange.all(i)), i);
    return operands;
  });
}

Kernel reduceScatter(OpView& op) {
  const Collective collective(op, /*takesDeviceIds=*/true);
  const Computation computation(op, 1);
  const auto axis = op.attr<int64_t>("scatter_dimension");
  const auto rule = [axis, element = computation.element, declared = &op.resultType()](TensorTypes types) {
    verifyTensors(types);
    verifyAxis(axis, types[0].rank(), "scatter_dimension");
    verifyMultiple(types[0].shape[axis], declaredSize(*declared, axis), axis);
    types[0].shape[axis] = kDynamic;
    types[0].element = element;
    return types;
  };
  return constrained(op, rule, [=](Context& context, const Tensor& operand) {
    const Exchange exchange = collective.exchange(context, {operand});
    Tensors shares = exchange.all(0);
    for (Tensor& share : shares) share = shareOf(share, axis, exchange.size(), exchange.own);
    return exchange.marked(computation(context, shares), 0);
  });
}

// MHLO's form without axes: operand i goes to process i of the group, and result i comes from it.
Kernel allToAllOperands(OpView& op, const Collective& collective) {
  return constrained(op, sameTensors, [=](Context& context, const Tensors& operands) {
    const Exchange exchange = collective.exchange(context, operands);
    require(std::ssize(operands) == exchange.size(), "needs one operand for each of ", exchange.size(), " processes");
    return exchange.all(exchange.own);
  });
}

Kernel allToAll(OpView& op) {
  const Collective collective(op, /*takesDeviceIds=*/false);
  if (op.name() == "mhlo.all_to_all" && !op.find("split_dimension") && !op.find("concat_dimension") &&
      !op.find("split_count")) {
    return allToAllOperands(op, collective);
  }
  const auto splitAxis = op.attr<int64_t>("split_dimension");
  const auto joinAxis = op.attr<int64_t>("concat_dimension");
  const auto count = op.attr<int64_t>("split_count");
  verify(count > 0, "split_count must be positive, got ", count);
  verify(compatibleSizes(collective.groups.size(), count), "split_count is ", count, ", but the groups have ",
         collective.groups.size(), " processes");
  const auto rule = [=](TensorTypes types) {
    verifyTensors(types);
    for (TensorType& type : types) {
      verifyAxis(splitAxis, type.rank(), "split_dimension");
      verifyAxis(joinAxis, type.rank(), "concat_dimension");
      Shape& shape = type.shape;
      verify(shape[splitAxis] == kDynamic || shape[splitAxis] % count == 0, "cannot split axis ", splitAxis, " of ",
             type, " in ", count);
      if (shape[splitAxis] != kDynamic) shape[splitAxis] /= count;
      if (shape[joinAxis] != kDynamic) shape[joinAxis] = checkedMultiply(shape[joinAxis], count);
    }
    return types;
  };
  return constrained(op, rule, [=](Context& context, Tensors operands) {
    const Exchange exchange = collective.exchange(context, operands);
    verify(exchange.size() == count, "split_count is ", count, ", but the group has ", exchange.size(), " processes");
    for (size_t i = 0; i < operands.size(); ++i) {
      Tensors shares = exchange.all(i);
      for (Tensor& share : shares) share = shareOf(share, splitAxis, count, exchange.own);
      operands[i] = exchange.marked(math::concatenate(shares, joinAxis), i);
    }
    return operands;
  });
}

// The process of a group that broadcasts, or that is reduced to: its first, unless a last operand gives a position in
// the group for each of the other operands.
struct Roots {
  explicit Roots(OpView& op) : dynamic(op.attr("has_dynamic_root", false)) {
    verify(op.operandCount() > (dynamic ? 1 : 0), "needs an operand to exchange");
    count = op.operandCount() - (dynamic ? 1 : 0);
  }

  TensorTypes exchanged(TensorTypes types) const {
    verify(!dynamic ||
               (types.back().element == dtype::i32 && compatible(types.back().shape, Shape{std::ssize(types) - 1})),
           "the last operand must have an i32 root for each of the ", count, " others, got ", types.back());
    types.resize(count);
    verifyTensors(types);
    return types;
  }

  int64_t of(const Exchange& exchange, size_t operand) const {
    if (!dynamic) return 0;
    const auto rootIn = [&](const Tensor& roots) { return elementAt<int64_t>(roots, static_cast<int64_t>(operand)); };
    const Tensors all = exchange.all(count);
    const int64_t root = rootIn(all[0]);
    require(root >= 0 && root < exchange.size(), "a group of ", exchange.size(), " has no root ", root);
    for (const Tensor& roots : all) require(rootIn(roots) == root, "the processes name different roots");
    return root;
  }

  bool dynamic;
  size_t count = 0;
};

Kernel collectiveBroadcast(OpView& op) {
  const Collective collective(op, /*takesDeviceIds=*/false, {.partial = true});
  const Roots roots(op);
  const auto rule = [roots](const TensorTypes& types) { return roots.exchanged(types); };
  return constrained(op, rule, [=](Context& context, const Tensors& operands) {
    Tensors results;
    if (collective.groups.ownGroup(ProcessGrid::of(context)).empty()) {
      for (size_t i = 0; i < roots.count; ++i) results.push_back(zerosOf(operands[i].type(), operands[i].shape()));
      return results;
    }
    const Exchange exchange = collective.exchange(context, operands);
    for (size_t i = 0; i < roots.count; ++i) results.push_back(exchange.all(i)[roots.of(exchange, i)]);
    return results;
  });
}

Kernel collectiveReduce(OpView& op) {
  const Collective collective(op, /*takesDeviceIds=*/true, {.ragged = true});
  const Roots roots(op);
  const Computation computation(op, roots.count);
  const auto rule = [roots, element = computation.element](const TensorTypes& types) {
    TensorTypes results = roots.exchanged(types);
    for (TensorType& result : results) result.element = element;
    return results;
  };
  return constrained(op, rule, [=, declared = resultTypes(op)](Context& context, const Tensors& operands) {
    const Exchange exchange = collective.exchange(context, operands);
    Tensors results;
    for (size_t i = 0; i < roots.count; ++i) {
      results.push_back(roots.of(exchange, i) == exchange.own
                            ? exchange.marked(computation(context, exchange.all(i)), i)
                            : zerosOf(declared[i]->element, operands[i].shape()));
    }
    return results;
  });
}

Kernel collectivePermute(OpView& op) {
  const Channel channel(op);
  const SourceTargetPairs pairs(op.attr<ir::Attribute>("source_target_pairs"));
  return constrained(op, sameTensors, [=](Context& context, const Tensor& operand) {
    const ProcessGrid& grid = ProcessGrid::of(context);
    Tensor result = zerosOf(operand.type(), operand.shape());
    for (const Ints& pair : pairs.ownPairs(grid, numberingByChannel(channel))) {
      const Exchange exchange(context, "collective_permute", channel, pair[0] == pair[1] ? Ints{pair[0]} : pair,
                              {operand});
      if (pair[1] == grid.self()) result = exchange.all(0)[0];
    }
    return result;
  });
}

// What all_reduce with a sum replaced.
Kernel crossReplicaSum(OpView& op) {
  const Collective collective(op, /*takesDeviceIds=*/false, {.ragged = true});
  const auto sum = math::Elementwise::binary(Add());
  return constrained(op, sameTensors, [=](Context& context, const Tensor& operand) {
    const Exchange exchange = collective.exchange(context, {operand});
    const Tensors parts = exchange.all(0);
    return exchange.marked(std::accumulate(parts.begin() + 1, parts.end(), parts[0],
                                           [&](const Tensor& x, const Tensor& y) { return sum(x, y); }),
                           0);
  });
}

template <int64_t (ProcessGrid::*kId)() const>
Kernel processId(OpView& op) {
  return constrained(
      op, [](const TensorTypes&) { return TensorTypes{{dtype::u32, {}}}; },
      [](Context& context) { return fromScalar(dtype::u32, (ProcessGrid::of(context).*kId)()); });
}

}  // namespace

void addHloCollectives(Registry& ops) {
  const Registry::Shared all(ops, Fact::effects);
  hlo::add(ops, "all_gather", allGather);
  hlo::add(ops, "all_reduce", allReduce, Fact::appliesToElements | Fact::orderFree);
  hlo::add(ops, "all_to_all", allToAll);
  hlo::add(ops, "collective_broadcast", collectiveBroadcast);
  hlo::add(ops, "collective_permute", collectivePermute);
  hlo::add(ops, "cross-replica-sum", crossReplicaSum, {.types = kBoolean | kNumeric}, Fact::orderFree);
  hlo::add(ops, "partition_id", processId<&ProcessGrid::partition>);
  hlo::add(ops, "reduce_scatter", reduceScatter, Fact::appliesToElements | Fact::orderFree);
  hlo::add(ops, "replica_id", processId<&ProcessGrid::replica>);
  ops.add("stablehlo.collective_reduce", collectiveReduce, Fact::appliesToElements | Fact::orderFree);
}

}  // namespace assay
