// Arithmetic and reductions on the entries of sparse tensors.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/segment.h"
#include "interpreter/math/softmax.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"
#include "interpreter/ops/tf/unspecified.h"

namespace assay {
namespace {

using math::Combine;
using tf::SparseTensor;

// Element by element, for two tensors of one shape.
Tensor combined(Tensor x, const Tensor& y, Combine combine) {
  return math::scatterRows(std::move(x), Ints{0}, y, y.size(), combine);
}

// Walks two lists of entries that are taken to be in order. Each step has an entry of one or both, and -1 for the
// other.
struct Merge {
  Merge(const SparseTensor& a, const SparseTensor& b) {
    for (int64_t i = 0, j = 0; i < a.count() || j < b.count();) {
      const bool takesLeft =
          j == b.count() || (i < a.count() && !std::ranges::lexicographical_compare(b.index(j), a.index(i)));
      const bool takesRight =
          i == a.count() || (j < b.count() && !std::ranges::lexicographical_compare(a.index(i), b.index(j)));
      std::ranges::copy(takesLeft ? a.index(i) : b.index(j), std::back_inserter(indices));
      left.push_back(takesLeft ? i++ : -1);
      right.push_back(takesRight ? j++ : -1);
    }
  }

  Ints indices;
  Ints left;
  Ints right;
};

// The listed values, with zero for -1.
Tensor valuesOrZero(const Tensor& values, Ints entries) {
  std::ranges::replace(entries, -1, values.size());
  return math::takeAlong(math::pad(values, Tensor(values.type()), {0}, {1}), 0, entries);
}

SparseTensor combinedEntries(const SparseTensor& a, const SparseTensor& b, const Merge& merge, Combine combine) {
  return {merge.indices, combined(valuesOrZero(a.values, merge.left), valuesOrZero(b.values, merge.right), combine),
          a.shape};
}

void requireSameDenseShape(const SparseTensor& a, const SparseTensor& b) {
  require(a.shape == b.shape, "shapes ", a.shape, " and ", b.shape, " must be equal");
  require(a.rank() > 0, "the sparse tensors must have rank 1 or more");
}

// The threshold drops only sums of two entries.
Tensors add(const Tensor& aIndices, const Tensor& aValues, const Tensor& aShape, const Tensor& bIndices,
            const Tensor& bValues, const Tensor& bShape, const Tensor& threshold) {
  const SparseTensor a(aIndices, aValues, aShape);
  const SparseTensor b(bIndices, bValues, bShape);
  requireSameDenseShape(a, b);
  math::requireRank(threshold, 0, "the threshold");
  const Merge merge(a, b);
  const SparseTensor sum = combinedEntries(a, b, merge, Combine::add);
  const std::vector<Complex128> values = toVector<Complex128>(sum.values);
  const auto least = elementAt<double>(threshold, 0);
  Ints kept = math::sequence(sum.count());
  std::erase_if(
      kept, [&](int64_t i) { return merge.left[i] >= 0 && merge.right[i] >= 0 && !(least <= std::abs(values[i])); });
  return sum.take(kept).results();
}

template <Combine How>
Tensors extremum(const Tensor& aIndices, const Tensor& aValues, const Tensor& aShape, const Tensor& bIndices,
                 const Tensor& bValues, const Tensor& bShape) {
  const SparseTensor a(aIndices, aValues, aShape);
  const SparseTensor b(bIndices, bValues, bShape);
  requireSameDenseShape(a, b);
  a.requireInside();
  b.requireInside();
  SparseTensor result = combinedEntries(a, b, Merge(a, b), How);
  if (tf::hasNaN(aValues) || tf::hasNaN(bValues)) result.values.markUnspecified();
  return {result.indexMatrix(), result.values};
}

// For each of `indices`, the gradient at the same index among `reached`, or zero.
Tensor gradientAt(const Tensor& indices, const Tensor& reached, const Tensor& gradient) {
  math::requireRank(indices, 2, "the indices");
  const Tensor shape(dtype::i64, {indices.dim(1)});
  const Merge merge({indices, Tensor(dtype::i1, {indices.dim(0)}), shape}, {reached, gradient, shape});
  Ints entries;
  for (size_t step = 0; step < merge.left.size(); ++step) {
    if (merge.left[step] >= 0) entries.push_back(merge.right[step]);
  }
  return valuesOrZero(gradient, entries);
}

Tensors addGradient(const Tensor& gradient, const Tensor& aIndices, const Tensor& bIndices, const Tensor& sumIndices) {
  return {gradientAt(aIndices, sumIndices, gradient), gradientAt(bIndices, sumIndices, gradient)};
}

Tensor sliceGradient(const Tensor& gradient, const Tensor& indices, const Tensor& starts, const Tensor& sliceIndices) {
  math::requireRank(sliceIndices, 2, "the indices of the slice");
  require(starts.shape() == Shape{sliceIndices.dim(1)}, "the start ", starts, " does not fit the indices ",
          sliceIndices);
  return gradientAt(indices, combined(sliceIndices, math::broadcastTo(starts, sliceIndices.shape()), Combine::add),
                    gradient);
}

Tensor addDense(const Tensor& indices, const Tensor& values, const Tensor& shape, Tensor dense) {
  const SparseTensor sparse(indices, values, shape);
  require(sparse.shape == dense.shape(), "shapes ", sparse.shape, " and ", dense.shape(), " must be equal");
  return math::scatterNd(std::move(dense), indices, values, Combine::add);
}

// The dense operand broadcasts to the sparse one, and only the entries of that one are computed.
template <Combine How>
Tensor withDense(const Tensor& indices, const Tensor& values, const Tensor& shape, const Tensor& dense) {
  const SparseTensor sparse(indices, values, shape);
  sparse.requireCountable();
  require(math::broadcastShapeIfAny(sparse.shape, dense.shape()) == sparse.shape, dense, " does not broadcast to ",
          sparse.shape);
  sparse.requireInside();
  Ints positions(sparse.count());
  for (int64_t entry = 0; entry < sparse.count(); ++entry) {
    const auto index = sparse.index(entry).last(dense.rank());
    for (int64_t axis = 0; axis < dense.rank(); ++axis) {
      positions[entry] = positions[entry] * dense.dim(axis) + index[axis] % dense.dim(axis);
    }
  }
  const Tensor met = math::takeRuns(dense, positions, 1, values.shape());
  if (How == Combine::divide) {
    require(math::nonzeroIndices(tf::flushDenormals(met)).dim(0) == met.size(), "an entry is divided by zero");
  }
  return combined(values, met, How);
}

Kernel matMul(OpView& op) {
  return [adjointA = op.attr("adjoint_a", false), adjointB = op.attr("adjoint_b", false)](
             const Tensor& indices, const Tensor& values, const Tensor& shape, const Tensor& dense) {
    math::verifySameType(values, dense);
    math::requireRank(dense, 2, "the dense operand");
    SparseTensor a(indices, values, shape);
    require(a.rank() == 2, "the sparse operand must be a matrix, got the shape ", a.shape);
    if (adjointA) a = a.project({1, 0});
    const Tensor b = adjointB ? math::transpose(dense, {1, 0}) : dense;
    require(a.shape[1] == b.dim(0), "cannot multiply matrices of the shapes ", a.shape, " and ", b.shape());
    const int64_t width = b.dim(1);
    Tensor product(computeType(b.type()), {a.shape[0], width});
    if (product.size() > 0 && b.size() > 0) {
      a.requireInside();
      withComputeType(b.type(), [&]<class T>() {
        const auto conjugatedIf = [](bool adjoint, T x) {
          if constexpr (Complex<T>) return adjoint ? std::conj(x) : x;
          return x;
        };
        const std::vector<T> factors = toVector<T>(a.values);
        const std::vector<T> rows = toVector<T>(b);
        for (int64_t entry = 0; entry < a.count(); ++entry) {
          const T factor = conjugatedIf(adjointA, factors[entry]);
          const T* in = &rows[a.index(entry)[1] * width];
          T* out = &product.mutableElements<T>()[a.index(entry)[0] * width];
          for (int64_t column = 0; column < width; ++column) out[column] += factor * conjugatedIf(adjointB, in[column]);
        }
      });
    }
    return convert(product, b.type());
  };
}

// Only entries take part, so a group without any gives no entry, or zero in a dense result.
template <Combine How, bool DenseResult>
Kernel reduce(OpView& op) {
  return [keep = op.attr("keep_dims", false)](const Tensor& indices, const Tensor& values, const Tensor& shape,
                                              Ints axes) {
    SparseTensor sparse(indices, values, shape);
    sparse.requireCountable();
    for (int64_t& axis : axes) axis = math::wrapAxis(axis, sparse.rank());
    if (keep) {
      for (const int64_t axis : axes) {
        for (int64_t entry = 0; entry < sparse.count(); ++entry) sparse.indices[entry * sparse.rank() + axis] = 0;
        sparse.shape[axis] = 1;
      }
    } else {
      sparse = sparse.project(math::otherAxes(axes, sparse.rank()));
    }
    sparse = sparse.ordered();
    const Ints groups = sparse.runs();
    Ints firsts = math::sequence(sparse.count());
    std::erase_if(firsts, [&](int64_t entry) { return entry > 0 && groups[entry] == groups[entry - 1]; });
    SparseTensor reduced = sparse.take(firsts);
    reduced.values = math::foldSortedSegments(sparse.values, fromVector(dtype::i64, groups), reduced.count(), How);
    Tensors results = reduced.results();
    if (DenseResult)
      results = {math::scatterNd({values.type(), reduced.shape}, results[0], results[1], Combine::replace)};
    if (How == Combine::max && tf::hasNaN(values)) results[DenseResult ? 0 : 1].markUnspecified();
    return results;
  };
}

// Over the entries of each innermost row. The results are in row-major order, whatever the order of the entries.
Tensor softmax(const Tensor& indices, const Tensor& values, const Tensor& shape) {
  const SparseTensor sparse = SparseTensor(indices, values, shape).ordered();
  sparse.requireCountable();
  require(sparse.rank() >= 2, "the sparse tensor must have rank 2 or more, got the shape ", sparse.shape);
  const Ints rows = sparse.project(math::sequence(sparse.rank() - 1)).runs();
  Tensor result = Tensor::uninitialized(values.type(), values.shape());
  for (int64_t start = 0; start < sparse.count();) {
    const int64_t length = std::ranges::upper_bound(rows, rows[start]) - rows.begin() - start;
    math::copyRun(math::softmax(math::sliceAlong(sparse.values, 0, start, length)), 0, result, start, length);
    start += length;
  }
  return result;
}

}  // namespace

void addTfSparseArithmetic(Registry& ops) {
  constexpr OpTraits kNumericValues{.types = kNumeric, .typedOperand = 1};
  constexpr OpTraits kOrderedValues{.types = kInteger | kReal, .typedOperand = 1};
  ops.add("tf.SparseAdd", add, kNumericValues, Fact::sizedByValues);
  ops.add("tf.SparseAddGrad", addGradient, {.types = kNumeric});
  ops.add("tf.SparseDenseCwiseAdd", withDense<Combine::add>, kNumericValues);
  ops.add("tf.SparseDenseCwiseDiv", withDense<Combine::divide>, kNumericValues, dividesBy({3}));
  ops.add("tf.SparseDenseCwiseMul", withDense<Combine::multiply>, kNumericValues);
  ops.add("tf.SparseReduceMax", reduce<Combine::max, true>, kOrderedValues);
  ops.add("tf.SparseReduceMaxSparse", reduce<Combine::max, false>, kOrderedValues);
  ops.add("tf.SparseReduceSum", reduce<Combine::add, true>, kNumericValues, Fact::orderFree);
  ops.add("tf.SparseReduceSumSparse", reduce<Combine::add, false>, kNumericValues, Fact::orderFree);
  ops.add("tf.SparseSliceGrad", sliceGradient, {.types = kNumeric});
  ops.add("tf.SparseSoftmax", softmax, {.types = kReal, .typedOperand = 1}, Fact::orderFree | Accuracy::element);
  ops.add("tf.SparseSparseMaximum", extremum<Combine::max>, kOrderedValues);
  ops.add("tf.SparseSparseMinimum", extremum<Combine::min>, kOrderedValues);
  ops.add("tf.SparseTensorDenseAdd", addDense, kNumericValues);
  ops.add("tf.SparseTensorDenseMatMul", matMul, kNumericValues, contracts(1, 3) | indexedBy({0}));
}

}  // namespace assay
