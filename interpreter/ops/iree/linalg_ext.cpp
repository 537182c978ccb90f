// The ops of `iree_linalg_ext` that rank and scatter the elements of tensors.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

Routine regionOf(OpView& op, size_t arguments) {
  for (size_t i = 0; i < op.operandCount(); ++i) {
    if (op.operandType(i).form == Type::Form::buffer) unsupported("it is supported on tensors, not on memrefs");
  }
  op.ignore({"operandSegmentSizes"});
  const Routine region = op.region(0);
  region.verifySignature("the region", arguments, 1);
  return region;
}

// Calls `visit` with the number of each lane along an axis, and the positions of its elements.
template <class Visitor>
void forEachLane(const Tensor& x, int64_t axis, Visitor visit) {
  require(axis >= 0 && axis < x.rank(), x, " has no axis ", axis);
  const math::AxisSplit split(x.shape(), axis);
  Ints positions(split.length);
  for (int64_t lane = 0; lane < split.outer * split.inner; ++lane) {
    for (int64_t i = 0; i < split.length; ++i)
      positions[i] = (lane / split.inner * split.length + i) * split.inner + lane % split.inner;
    visit(lane, positions);
  }
}

// The region tells whether an element beats the best so far, which is at first the one in `outs`.
Kernel argCompare(OpView& op) {
  const bool hasIndices = op.operandCount() == 4 && op.operandType(3).form == Type::Form::tensor;
  return [beats = regionOf(op, 2), axis = op.attr<int64_t>("dimension"), hasIndices](Context& context, const Tensor& x,
                                                                                     Tensors rest) {
    const size_t first = hasIndices ? 1 : 0;
    verify(rest.size() >= first + 2, "needs a value and an index in `outs`");
    Tensors results{rest[first], rest[first + 1]};
    require(axis >= 0 && axis < x.rank(), x, " has no axis ", axis);
    Shape reduced = x.shape();
    reduced.erase(reduced.begin() + axis);
    for (const Tensor& result : results) require(result.shape() == reduced, result, " must have the shape ", reduced);
    require(results[0].type() == x.type(), "the values ", results[0], " do not fit ", x);
    if (hasIndices) math::requireSameShape(x, rest[0]);
    const int64_t base = rest.size() > first + 2 ? scalarInteger(rest.back()) : 0;
    forEachLane(x, axis, [&](int64_t lane, const Ints& positions) {
      for (int64_t index = base; const int64_t at : positions) {
        if (scalarBoolean(beats(context, {math::takeElement(x, at), math::takeElement(results[0], lane)})[0])) {
          math::copyRun(x, at, results[0], lane, 1);
          const Tensor found = hasIndices ? math::takeElement(rest[0], at) : Tensor::scalar(index);
          math::copyRun(convert(found, results[1].type()), 0, results[1], lane, 1);
        }
        ++index;
      }
    });
    return results;
  };
}

// The region tells whether two elements are in order, and may or may not hold of equal ones. Those keep their order.
Kernel sort(OpView& op) {
  return [inOrder = regionOf(op, 2 * op.operandCount()), axis = op.attr<int64_t>("dimension")](Context& context,
                                                                                               const Tensors& inputs) {
    Tensors results = inputs;
    for (const Tensor& x : inputs) math::requireSameShape(inputs[0], x);
    const auto holds = [&](int64_t a, int64_t b) {
      Tensors pairs;
      for (const Tensor& x : inputs) pairs.insert(pairs.end(), {math::takeElement(x, a), math::takeElement(x, b)});
      return scalarBoolean(inOrder(context, std::move(pairs))[0]);
    };
    forEachLane(inputs.at(0), axis, [&](int64_t /*lane*/, const Ints& positions) {
      // By insertion, which stays within bounds whatever the region answers.
      Ints order;
      for (const int64_t at : positions) {
        order.insert(
            std::ranges::upper_bound(order, at, [&](int64_t a, int64_t b) { return holds(a, b) && !holds(b, a); }), at);
      }
      for (size_t i = 0; i < inputs.size(); ++i) {
        for (size_t k = 0; k < order.size(); ++k) math::copyRun(inputs[i], order[k], results[i], positions[k], 1);
      }
    });
    return results;
  };
}

// The region combines an update with the element that it lands on.
Kernel scatter(OpView& op) {
  op.ignore({"unique_indices"});  // it only lets the updates run in parallel
  return [combine = regionOf(op, 2), axes = op.attr<Ints>("dimension_map")](Context& context, const Tensor& updates,
                                                                            const Tensor& indices, Tensor x) {
    math::requireDistinctAxes(axes, x.rank(), "dimension_map");
    const int64_t depth = std::ssize(axes);
    const int64_t sliceRank = x.rank() - depth;
    require(updates.rank() >= sliceRank, "the updates ", updates, " do not fit ", x);
    const int64_t sliceSize = elementCount(std::span(updates.shape()).last(sliceRank));
    require(indices.size() * sliceSize == updates.size() * depth, "the updates ", updates, " do not fit ", indices);
    const Ints starts = integers(indices);
    for (int64_t at = 0; at < updates.size(); ++at) {
      Ints index(x.rank());
      std::ranges::copy(std::span<const int64_t>(math::indexAt(at, updates.shape())).last(sliceRank),
                        index.begin() + depth);
      for (int64_t i = 0; i < depth; ++i) index[axes[i]] += starts[at / sliceSize * depth + i];
      for (int64_t axis = 0; axis < x.rank(); ++axis)
        requireDefined(index[axis] >= 0 && index[axis] < x.dim(axis), "the index ", index, " is out of bounds for ", x);
      const int64_t target = math::positionOf(index, x.shape());
      const Tensor combined = combine(context, {math::takeElement(updates, at), math::takeElement(x, target)})[0];
      verify(combined.rank() == 0 && combined.type() == x.type(), "the region gives ", combined, " for an element of ",
             x);
      math::copyRun(combined, 0, x, target, 1);
    }
    return x;
  };
}

}  // namespace

void addIreeLinalgExt(Registry& ops) {
  ops.add("iree_linalg_ext.arg_compare", argCompare, Fact::appliesToElements | Fact::ordering);
  ops.add("iree_linalg_ext.scatter", scatter, Fact::appliesToElements | indexedBy({1}));
  ops.add("iree_linalg_ext.sort", sort, Fact::appliesToElements | Fact::ordering);
  ops.addTerminator("iree_linalg_ext.yield");
}

}  // namespace assay
