// Constants, the data layout ops, gather and scatter.
#include "interpreter/math/movement.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/ops/tosa/definition.h"
#include "interpreter/value/marks.h"

namespace assay::tosa {
namespace {

Kernel constant(OpView& op) {
  return [value = convert(op.attr<Tensor>("values"), op.resultType().element)] { return value; };
}

Kernel concatenate(OpView& op) {
  return [axis = op.attr<int64_t>("axis")](const Tensors& parts) {
    return math::concatenate(parts, checkedAxis(parts.at(0), axis));
  };
}

void requireOneForEachAxis(const Tensor& x, const Ints& values, std::string_view name) {
  require(std::ssize(values) == x.rank(), name, " ", values, " must have one entry for each axis of ", x);
}

Tensor pad(const Tensor& x, const Ints& padding, const Tensor& value) {
  require(std::ssize(padding) == 2 * x.rank() && std::ranges::all_of(padding, [](int64_t edge) { return edge >= 0; }),
          "the padding ", padding, " must have two entries for each axis of ", x, ", and none negative");
  Ints low;
  Ints high;
  for (size_t i = 0; i < padding.size(); ++i) (i % 2 == 0 ? low : high).push_back(padding[i]);
  return math::pad(x, convert(value.reshaped({}), x.type()), low, high);
}

// MLIR adds to the specification that one size may be -1, for what is left.
Tensor reshape(const Tensor& x, const Ints& sizes) {
  Shape shape = sizes;
  const auto inferred = std::ranges::find(shape, -1);
  if (inferred != shape.end()) *inferred = 1;
  require(std::ranges::all_of(shape, [](int64_t size) { return size > 0; }), "cannot reshape ", x, " to ", sizes);
  if (inferred != shape.end()) *inferred = x.size() / elementCount(shape);
  require(elementCount(shape) == x.size(), "cannot reshape ", x, " to ", sizes);
  return x.reshaped(shape);
}

Kernel reverse(OpView& op) {
  return [axis = op.attr<int64_t>("axis")](const Tensor& x) { return math::reverse(x, {checkedAxis(x, axis)}); };
}

// MLIR adds to the specification that a size of -1 reaches to the end.
Tensor slice(const Tensor& x, const Ints& starts, const Ints& given) {
  requireOneForEachAxis(x, starts, "the start");
  requireOneForEachAxis(x, given, "the size");
  Shape sizes = given;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (sizes[axis] == -1) sizes[axis] = x.dim(axis) - starts[axis];
    require(starts[axis] >= 0 && sizes[axis] > 0 && sizes[axis] <= x.dim(axis) - starts[axis], x,
            " has no slice of size ", given, " at ", starts);
  }
  return math::slice(x, starts, sizes);
}

Tensor tile(const Tensor& x, const Ints& multiples) {
  requireOneForEachAxis(x, multiples, "the multiples");
  require(std::ranges::all_of(multiples, [](int64_t count) { return count > 0; }), "the multiples ", multiples,
          " must be positive");
  return math::tile(x, multiples);
}

Kernel transpose(OpView& op) {
  return [permutation = op.attr<Ints>("perms")](const Tensor& x) { return math::transpose(x, permutation); };
}

// The rows of `values`, counted through all its batches, that [N, W] indices name.
Ints rowsAt(const Tensor& values, const Tensor& indices) {
  math::requireRank(values, 3, "the values");
  math::requireRank(indices, 2, "the indices");
  require(indices.dim(0) == values.dim(0), "the batches of ", values, " and ", indices, " differ");
  Ints rows = integers(indices);
  for (int64_t at = 0; int64_t& row : rows) {
    requireDefined(row >= 0 && row < values.dim(1), "the index ", row, " is out of bounds for axis 1 of ", values);
    row += at++ / indices.dim(1) * values.dim(1);
  }
  return rows;
}

Tensor gather(const Tensor& values, const Tensor& indices) {
  const Ints rows = rowsAt(values, indices);
  const int64_t channels = values.dim(2);
  return math::takeAlong(values.reshaped({values.size() / channels, channels}), 0, rows)
      .reshaped({indices.dim(0), indices.dim(1), channels});
}

Tensor scatter(Tensor values, const Tensor& indices, const Tensor& updates) {
  const Ints rows = rowsAt(values, indices);
  const int64_t channels = values.dim(2);
  require(updates.shape() == Shape{indices.dim(0), indices.dim(1), channels}, "the input ", updates, " does not fit ",
          values, " and ", indices);
  std::vector<bool> isWritten(values.size() / channels);
  for (const int64_t row : rows) {
    requireDefined(!isWritten[row], "the index ", row % values.dim(1), " is written twice");
    isWritten[row] = true;
  }
  return math::scatterRows(std::move(values), rows, updates, channels, math::Combine::replace);
}

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaMovement(Registry& ops) {
  using namespace tosa;
  ops.add("tosa.const", constant, Fact::constant);
  ops.add("tosa.identity", [](Tensor x) { return x; }, Flow::forwarding);
  add(ops, "concat", kElements, concatenate, Flow::movement);
  add(ops, "gather", kElements, always(gather), moves({0}) | indexedBy({1}));
  add(ops, "pad", kElements, always(pad), moves({0, 2}));
  add(ops, "reshape", kElements, always(reshape), moves({0}));
  add(ops, "reverse", kElements, tosa::reverse, Flow::movement);
  add(ops, "scatter", kElements, always(scatter), moves({0, 2}) | indexedBy({1}));
  add(ops, "slice", kElements, always(slice), moves({0}));
  add(ops, "tile", kElements, always(tile), moves({0}));
  add(ops, "transpose", kElements, transpose, Flow::movement);
}

}  // namespace assay
