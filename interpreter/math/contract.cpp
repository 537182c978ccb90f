#include "interpreter/math/contract.h"

#include "interpreter/math/axes.h"
#include "interpreter/math/cpu.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/product.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

// An operand's axes by the part that they play.
struct Factor {
  const Tensor& tensor;
  Ints batchStrides;
  Ints free;
  Ints contracting;
};

Ints offsetsAlong(const Tensor& x, const Ints& axes) {
  return offsetTable(pick(x.shape(), axes), pick(stridesOf(x.shape()), axes));
}

Tensor contract(const Factor& lhs, const Factor& rhs, const Shape& batch, ElementType result) {
  const ElementType accumulator = accumulatorType(result);
  Shape shape = batch;
  for (const Factor* factor : {&lhs, &rhs}) {
    for (const int64_t axis : factor->free) shape.push_back(factor->tensor.dim(axis));
  }
  if (lhs.tensor.size() == 0 || rhs.tensor.size() == 0) return convert(Tensor(accumulator, shape), result);

  Tensor sums = Tensor::uninitialized(accumulator, shape);
  const Tensor a = convert(lhs.tensor, accumulator);
  const Tensor b = convert(rhs.tensor, accumulator);
  const Ints rows = offsetsAlong(a, lhs.free);
  const Ints lhsDepth = offsetsAlong(a, lhs.contracting);
  const Ints rhsDepth = offsetsAlong(b, rhs.contracting);
  const Ints columns = offsetsAlong(b, rhs.free);
  const Ints lhsStarts = offsetTable(batch, lhs.batchStrides);
  const Ints rhsStarts = offsetTable(batch, rhs.batchStrides);
  const int64_t size = std::ssize(rows) * std::ssize(columns);
  inParallel(std::ssize(lhsStarts), size * std::ssize(lhsDepth), [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i) {
      multiplyMatrices({a, rows, lhsDepth, lhsStarts[i]}, {b, rhsDepth, columns, rhsStarts[i]}, sums, i * size,
                       std::ssize(columns));
    }
  });
  return convert(sums, result);
}

Factor dotFactor(const Tensor& x, const Ints& batch, const Ints& contracting) {
  Ints named = batch;
  named.insert(named.end(), contracting.begin(), contracting.end());
  requireDistinctAxes(named, x.rank(), "batch and contracting axes");
  return {x, pick(stridesOf(x.shape()), batch), otherAxes(named, x.rank()), contracting};
}

Factor matrixFactor(const Tensor& x, const Shape& batch, bool contractsRows) {
  const Ints strides = stridesOf(x.shape());
  const int64_t rowAxis = x.rank() - 2;
  Ints batchStrides(batch.size());
  for (int64_t axis = 0; axis < rowAxis; ++axis) {
    if (x.dim(axis) != 1) batchStrides[std::ssize(batch) - rowAxis + axis] = strides[axis];
  }
  return {x, batchStrides, {contractsRows ? rowAxis + 1 : rowAxis}, {contractsRows ? rowAxis : rowAxis + 1}};
}

}  // namespace

Tensor dotGeneral(const Tensor& lhs, const Tensor& rhs, const DotAxes& axes, ElementType result) {
  const Factor left = dotFactor(lhs, axes.lhsBatch, axes.lhsContracting);
  const Factor right = dotFactor(rhs, axes.rhsBatch, axes.rhsContracting);
  const Shape batch = pick(lhs.shape(), axes.lhsBatch);
  require(batch == pick(rhs.shape(), axes.rhsBatch), "batch axes ", axes.lhsBatch, " of ", lhs, " and ", axes.rhsBatch,
          " of ", rhs, " differ in size");
  require(pick(lhs.shape(), axes.lhsContracting) == pick(rhs.shape(), axes.rhsContracting), "contracting axes ",
          axes.lhsContracting, " of ", lhs, " and ", axes.rhsContracting, " of ", rhs, " differ in size");
  return contract(left, right, batch, result);
}

Tensor matrixProduct(const Tensor& lhs, const Tensor& rhs, ElementType result, Transposed transposed) {
  requireRankAtLeast(lhs, 2, "the left operand");
  requireRankAtLeast(rhs, 2, "the right operand");
  const int64_t lhsDepth = lhs.dim(transposed.lhs ? -2 : -1);
  const int64_t rhsDepth = rhs.dim(transposed.rhs ? -1 : -2);
  require(lhsDepth == rhsDepth, "cannot multiply ", lhs, " by ", rhs, ": the inner sizes are ", lhsDepth, " and ",
          rhsDepth);
  const Shape batch = broadcastShape(Shape(lhs.shape().begin(), lhs.shape().end() - 2),
                                     Shape(rhs.shape().begin(), rhs.shape().end() - 2));
  return contract(matrixFactor(lhs, batch, transposed.lhs), matrixFactor(rhs, batch, !transposed.rhs), batch, result);
}

}  // namespace assay::math
