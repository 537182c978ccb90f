// The einsum of contract.h, as dot products.
#include <algorithm>
#include <map>

#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/lists.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

// A label is its character. The axes under an ellipsis have the labels ..., -2, -1.
using Labels = Ints;
using Sizes = std::map<int64_t, int64_t>;

constexpr std::string_view kEllipsis = "...";

struct Labelled {
  Tensor tensor;
  Labels labels;
};

Labels expand(std::string_view term, int64_t ellipsisRank) {
  const size_t ellipsis = term.find(kEllipsis);
  Labels labels;
  for (size_t i = 0; i < term.size(); ++i) {
    if (i == ellipsis) {
      for (int64_t label = -ellipsisRank; label < 0; ++label) labels.push_back(label);
      i += kEllipsis.size() - 1;
    } else {
      require(term[i] != '.' && term[i] != ',', "'", term, "' is not a list of labels with at most one ellipsis");
      labels.push_back(static_cast<unsigned char>(term[i]));
    }
  }
  return labels;
}

Labels operandLabels(std::string_view term, const Tensor& x, Sizes& sizes) {
  const Labels labels = expand(term, x.rank() - std::ssize(expand(term, 0)));
  require(std::ssize(labels) == x.rank(), "the labels '", term, "' do not fit ", x);
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    int64_t& size = sizes.try_emplace(labels[axis], x.dim(axis)).first->second;
    if (labels[axis] < 0 && size == 1) size = x.dim(axis);
    require(size == x.dim(axis) || (labels[axis] < 0 && x.dim(axis) == 1), "axis ", axis, " of ", x,
            " does not have the size ", size, " that its label has elsewhere");
  }
  return labels;
}

Labels distinct(const Labels& labels) {
  Labels firsts;
  for (const int64_t label : labels) {
    if (!contains(firsts, label)) firsts.push_back(label);
  }
  return firsts;
}

Shape shapeOf(const Labels& labels, const Sizes& sizes) {
  Shape shape;
  for (const int64_t label : labels) shape.push_back(sizes.at(label));
  return shape;
}

// Reaches the elements by one index for each of `order`: along diagonals, and in place where an axis broadcasts.
Layout layoutBy(const Labelled& x, const Labels& order) {
  const Ints strides = stridesOf(x.tensor.shape());
  Layout layout{0, Ints(order.size())};
  for (int64_t axis = 0; axis < x.tensor.rank(); ++axis) {
    if (x.tensor.dim(axis) != 1) layout.strides[positionIn(order, x.labels[axis])] += strides[axis];
  }
  return layout;
}

Labelled withoutRepeats(const Labelled& x, const Sizes& sizes) {
  const Labels labels = distinct(x.labels);
  const Shape shape = shapeOf(labels, sizes);
  return {shape == x.tensor.shape() ? x.tensor : readStrided(x.tensor, layoutBy(x, labels), shape), labels};
}

// Sums over the labels that neither the other operand nor the output has.
Labelled withoutUnused(const Labelled& x, const Labels& other, const Labels& output, ElementType result) {
  DotAxes axes;
  Labels kept;
  for (const int64_t label : x.labels) {
    if (contains(other, label) || contains(output, label)) {
      kept.push_back(label);
    } else {
      axes.lhsContracting.push_back(positionIn(x.labels, label));
    }
  }
  if (kept == x.labels) return x;
  const Tensor ones = broadcastTo(fromScalar(x.tensor.type(), 1), pick(x.tensor.shape(), axes.lhsContracting));
  axes.rhsContracting = sequence(ones.rank());
  return {dotGeneral(x.tensor, ones, axes, computeType(result)), kept};
}

Labelled contractShared(const Labelled& lhs, const Labelled& rhs, const Labels& output, ElementType result) {
  DotAxes axes;
  Labels labels;
  for (const int64_t label : lhs.labels) {
    if (!contains(rhs.labels, label)) continue;
    const bool batch = contains(output, label);
    (batch ? axes.lhsBatch : axes.lhsContracting).push_back(positionIn(lhs.labels, label));
    (batch ? axes.rhsBatch : axes.rhsContracting).push_back(positionIn(rhs.labels, label));
    if (batch) labels.push_back(label);
  }
  for (const Labelled* side : {&lhs, &rhs}) {
    for (const int64_t label : side->labels) {
      if (contains(output, label) && !contains(labels, label)) labels.push_back(label);
    }
  }
  return {dotGeneral(lhs.tensor, rhs.tensor, axes, result), labels};
}

}  // namespace

Tensor einsum(std::string_view equation, std::span<const Tensor> operands, ElementType result) {
  const size_t arrow = equation.find("->");
  require(arrow != std::string_view::npos && arrow == equation.rfind("->"), "the equation '", equation,
          "' must have one arrow");
  const std::string_view inputs = equation.substr(0, arrow);
  const size_t comma = inputs.find(',');
  require(operands.size() == (comma == std::string_view::npos ? 1 : 2), "the equation '", equation, "' does not fit ",
          counted(operands.size(), "operand"));

  Sizes sizes;
  std::vector<Labelled> factors;
  for (const Tensor& x : operands) {
    factors.push_back(
        {x, operandLabels(factors.empty() ? inputs.substr(0, comma) : inputs.substr(comma + 1), x, sizes)});
  }
  const int64_t ellipsisRank = std::ranges::count_if(sizes, [](const auto& entry) { return entry.first < 0; });
  const Labels output = expand(equation.substr(arrow + 2), ellipsisRank);
  require(ellipsisRank == 0 || contains(output, -1), "the output of '", equation, "' needs an ellipsis");
  for (const int64_t label : output) {
    require(sizes.contains(label), "the output of '", equation, "' has a label that no operand has");
  }

  for (Labelled& factor : factors) factor = withoutRepeats(factor, sizes);
  const bool binary = factors.size() == 2;
  Labelled value = withoutUnused(factors[0], binary ? factors[1].labels : Labels{}, output, result);
  if (binary) value = contractShared(value, withoutUnused(factors[1], value.labels, output, result), output, result);

  Tensor values = convert(value.tensor, result);
  if (value.labels == output) return values;
  Labelled arranged{Tensor(result, shapeOf(output, sizes)), output};
  copyStrided(values, {0, stridesOf(values.shape())}, arranged.tensor, layoutBy(arranged, value.labels),
              values.shape());
  return arranged.tensor;
}

}  // namespace assay::math
