// Ops that take the innermost rows of sparse tensors as sets or as sequences.
#include <algorithm>
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/sort.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"

namespace assay {
namespace {

using tf::SparseTensor;

// For each outer index that has entries, the numbers of those entries in either operand. The second operand's are
// counted on from the first's.
using RowPairs = std::map<Ints, std::array<Ints, 2>>;

Shape outerShape(const SparseTensor& sparse) {
  require(sparse.rank() >= 2, "the operands must have rank 2 or more, got the shape ", sparse.shape);
  return {sparse.shape.begin(), sparse.shape.end() - 1};
}

RowPairs pairRows(const SparseTensor& a, const SparseTensor& b) {
  RowPairs rows;
  for (int64_t entry = 0; entry < a.count() + b.count(); ++entry) {
    const bool second = entry >= a.count();
    const std::span<const int64_t> index = second ? b.index(entry - a.count()) : a.index(entry);
    rows[Ints(index.begin(), index.end() - 1)][second ? 1 : 0].push_back(entry);
  }
  return rows;
}

// Takes a dense operand, or the three of a sparse one, off the front.
SparseTensor takeSets(std::span<const Tensor>& operands, bool sparse, bool validate) {
  const std::span<const Tensor> parts = operands.first(sparse ? 3 : 1);
  operands = operands.subspan(parts.size());
  if (!sparse) {
    const Tensor indices = math::nonzeroIndices(math::broadcastTo(Tensor::scalar(true), parts[0].shape()));
    return {integers(indices), parts[0].reshaped({parts[0].size()}), parts[0].shape()};
  }
  SparseTensor sets(parts[0], parts[1], parts[2]);
  sets.requireInside();
  if (validate) sets.requireOrdered();
  return sets;
}

// The members of each result row ascend.
template <bool FirstIsSparse, bool SecondIsSparse>
Kernel setOperation(OpView& op) {
  verify(op.operandCount() == (FirstIsSparse ? 3 : 1) + (SecondIsSparse ? 3 : 1), "has the wrong number of operands");
  // Whether a member of the first set alone, of the second alone, or of both is kept.
  constexpr std::array<std::array<bool, 3>, 4> kKept{
      {{true, false, false}, {false, true, false}, {false, false, true}, {true, true, true}}};
  return [kept = kKept[op.choice("set_operation", {"a-b", "b-a", "intersection", "union"})],
          validate = op.attr("validate_indices", true)](const Tensors& operands) {
    std::span<const Tensor> rest = operands;
    const SparseTensor a = takeSets(rest, FirstIsSparse, validate);
    const SparseTensor b = takeSets(rest, SecondIsSparse, validate);
    require(outerShape(a) == outerShape(b), "shapes ", a.shape, " and ", b.shape,
            " may differ only along the last axis");
    const Tensor values = math::concatenate(Tensors{a.values, b.values}, 0);
    const auto precedes = [&](int64_t x, int64_t y) {
      if (values.type() == dtype::string) return values.elements<std::string>()[x] < values.elements<std::string>()[y];
      return elementAt<int64_t>(values, x) < elementAt<int64_t>(values, y);
    };
    Ints indices;
    Ints chosen;
    Shape shape = outerShape(a);
    shape.push_back(0);
    for (const auto& [outer, pair] : pairRows(a, b)) {
      std::map<int64_t, size_t, decltype(precedes)> owners(precedes);
      for (size_t side = 0; side < 2; ++side) {
        for (const int64_t entry : pair[side]) owners[entry] |= side + 1;
      }
      int64_t column = 0;
      for (const auto& [entry, sides] : owners) {
        if (!kept[sides - 1]) continue;
        indices.insert(indices.end(), outer.begin(), outer.end());
        indices.push_back(column++);
        chosen.push_back(entry);
      }
      shape.back() = std::max(shape.back(), column);
    }
    return SparseTensor(std::move(indices), math::takeAlong(values, 0, chosen), shape).results();
  };
}

Kernel setSize(OpView& op) {
  return
      [validate = op.attr("validate_indices", true)](const Tensor& indices, const Tensor& values, const Tensor& shape) {
        const Tensors operands{indices, values, shape};
        std::span<const Tensor> rest = operands;
        const SparseTensor sets = takeSets(rest, true, validate);
        Tensor sizes(dtype::i32, outerShape(sets));
        for (const auto& [outer, pair] : pairRows(sets, sets.take({}))) {
          const math::EqualSlices members(math::takeAlong(values, 0, pair[0]), 0);
          sizes.mutableElements<int32_t>()[math::positionOf(outer, sizes.shape())] =
              static_cast<int32_t>(members.firsts.size());
        }
        return sizes;
      };
}

int64_t levenshtein(Context& context, const Ints& a, const Ints& b) {
  Ints costs = math::sequence(std::ssize(b) + 1);
  for (const int64_t item : a) {
    context.checkBudgets();
    int64_t diagonal = costs[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      diagonal =
          std::exchange(costs[j + 1], std::min({costs[j] + 1, costs[j + 1] + 1, diagonal + (item == b[j] ? 0 : 1)}));
    }
  }
  return costs.back();
}

Kernel editDistance(OpView& op) {
  return [normalize = op.attr("normalize", true)](Context& context, const Tensor& aIndices, const Tensor& aValues,
                                                  const Tensor& aShape, const Tensor& bIndices, const Tensor& bValues,
                                                  const Tensor& bShape) {
    const SparseTensor hypothesis(aIndices, aValues, aShape);
    const SparseTensor truth(bIndices, bValues, bShape);
    require(hypothesis.rank() == truth.rank(), "shapes ", hypothesis.shape, " and ", truth.shape, " differ in rank");
    hypothesis.requireInside();
    truth.requireInside();
    Shape shape = outerShape(truth);
    for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = std::max(shape[axis], hypothesis.shape[axis]);
    Tensor result(dtype::f32, shape);
    const Ints classes =
        math::EqualSlices(tf::flushDenormals(math::concatenate(Tensors{aValues, bValues}, 0)), 0).classOf;
    for (const auto& [outer, pair] : pairRows(hypothesis, truth)) {
      const auto distance =
          static_cast<float>(levenshtein(context, math::pick(classes, pair[0]), math::pick(classes, pair[1])));
      result.mutableElements<float>()[math::positionOf(outer, shape)] =
          normalize ? distance / static_cast<float>(pair[1].size()) : distance;
    }
    return result;
  };
}

}  // namespace

void addTfSparseRows(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues);
  constexpr TypeSet kMembers = kInteger | kString;
  ops.add("tf.DenseToDenseSetOperation", setOperation<false, false>, {.types = kMembers});
  ops.add("tf.DenseToSparseSetOperation", setOperation<false, true>, {.types = kMembers});
  ops.add("tf.EditDistance", editDistance, {.types = kBoolean | kNumeric | kString, .typedOperand = 1});
  ops.add("tf.SetSize", setSize, {.types = kMembers, .typedOperand = 1});
  ops.add("tf.SparseToSparseSetOperation", setOperation<true, true>, {.types = kMembers, .typedOperand = 1});
}

}  // namespace assay
