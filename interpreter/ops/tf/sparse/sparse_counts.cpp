// Counts the values in each row of a dense, sparse or ragged tensor, into a sparse one.
#include <algorithm>
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"

namespace assay {
namespace {

struct Counter {
  explicit Counter(OpView& op)
      : leastLength(op.attr("minlength", -1)),
        length(op.attr("maxlength", -1)),
        binary(op.attr<bool>("binary_output")) {}

  // `rows` has the row of each value. Without a number of rows the result is a vector.
  Tensors count(const Tensor& x, const Tensor& weights, const Ints& rows, std::optional<int64_t> rowCount) const {
    if (weights.size() > 0) math::requireSameShape(x, weights);
    require(rowCount.value_or(1) > 0, "there must be a row to count");
    return withComputeType<kSigned | kReal>(weights.type(), [&]<class T>() {
      std::map<std::pair<int64_t, int64_t>, T> counts;
      int64_t greatest = 0;
      for (int64_t i = 0; i < x.size(); ++i) {
        const auto value = elementAt<int64_t>(x, i);
        require(value >= 0, "the value ", value, " is negative");
        if (length >= 0 && value >= length) continue;
        T& count = counts[{rowCount ? rows[i] : 0, value}];
        count = binary ? 1 : count + (weights.size() > 0 ? elementAt<T>(weights, i) : 1);
        greatest = std::max(greatest, value);
      }
      Ints indices;
      std::vector<T> values;
      for (const auto& [place, count] : counts) {
        indices.insert(indices.end(), {place.first, place.second});
        values.push_back(count);
      }
      const Shape shape{rowCount.value_or(1), length >= 0 ? length : std::max(checkedAdd(greatest, 1), leastLength)};
      const tf::SparseTensor matrix(indices, fromVector(weights.type(), values), shape);
      return (rowCount ? matrix : matrix.project({1})).results();
    });
  }

  int64_t leastLength;
  int64_t length;
  bool binary;
};

Kernel denseCount(OpView& op) {
  return [counter = Counter(op)](const Tensor& x, const Tensor& weights) {
    require(x.rank() == 1 || x.rank() == 2, "the values must be a vector or a matrix, got ", x);
    Ints rows = math::sequence(x.size());
    for (int64_t& row : rows) row /= x.dim(-1);
    return counter.count(x, weights, rows, x.rank() == 2 ? std::optional(x.dim(0)) : std::nullopt);
  };
}

Kernel sparseCount(OpView& op) {
  return [counter = Counter(op)](const Tensor& indices, const Tensor& values, const Tensor& shape,
                                 const Tensor& weights) {
    const tf::SparseTensor x(indices, values, shape);
    require(x.rank() > 0, "the dense shape must have a dimension");
    x.requireInside();
    return counter.count(values, weights, x.coordinates(0), x.rank() > 1 ? std::optional(x.shape[0]) : std::nullopt);
  };
}

Kernel raggedCount(OpView& op) {
  return [counter = Counter(op)](const Tensor& splits, const Tensor& values, const Tensor& weights) {
    return counter.count(values, weights, tf::rowOfEachValue(tf::rowSplits(splits, values.size())), splits.size() - 1);
  };
}

}  // namespace

void addTfSparseCounts(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues | Fact::orderFree);
  constexpr OpTraits kIntegers{.types = kSigned};
  ops.add("tf.DenseCountSparseOutput", denseCount, kIntegers, indexedBy({0}));
  ops.add("tf.RaggedCountSparseOutput", raggedCount, kIntegers, indexedBy({1}));
  ops.add("tf.SparseCountSparseOutput", sparseCount, kIntegers, indexedBy({1}));
}

}  // namespace assay
