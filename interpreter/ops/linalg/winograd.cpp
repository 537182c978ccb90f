// The three transforms of Winograd's convolution F(m, r). Each multiplies tiles by a constant matrix on the left and
// by its transpose on the right, or on one side only where the other has length 1. They are computed in f64.
#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// Whole numbers over a common divisor.
Tensor matrix(double divisor, const std::vector<std::vector<double>>& rows) {
  std::vector<double> elements;
  for (const std::vector<double>& row : rows) {
    for (const double element : row) elements.push_back(element / divisor);
  }
  return fromVector(dtype::f64, {std::ssize(rows), std::ssize(rows[0])}, elements);
}

// The definitions name the matrices G, B and A, and many triples would do. These are the ones that MLIR computes with.
struct Algorithm {
  explicit Algorithm(OpView& op) {
    const auto kind = op.attr<int64_t>("fmr");
    if (!op.operandType(0).element.is(kReal)) unsupported("a transform of other elements than floats");
    if (kind == 0) {
      filter = matrix(2, {{-2, 0, 0}, {1, -1, 1}, {1, 1, 1}, {0, 0, 2}});
      input = matrix(1, {{-1, 0, 1, 0}, {0, -1, 1, 0}, {0, 1, 1, 0}, {0, -1, 0, 1}});
      output = matrix(1, {{1, 1, 1, 0}, {0, -1, 1, 1}});
    } else if (kind == 1) {
      filter = matrix(12, {{12, 0, 0}, {-4, 4, -4}, {-4, -4, -4}, {1, -2, 4}, {1, 2, 4}, {0, 0, 12}});
      input = matrix(16, {{4, 0, -5, 0, 1, 0},
                          {0, 4, -4, -1, 1, 0},
                          {0, -4, -4, 1, 1, 0},
                          {0, 4, -2, -4, 2, 0},
                          {0, -4, -2, 4, 2, 0},
                          {0, 4, 0, -5, 0, 1}});
      output = matrix(1, {{4, 8, 8, 4, 4, 0}, {0, -8, 8, -8, 8, 0}, {0, 8, 8, 16, 16, 0}, {0, -8, 8, -32, 32, 16}});
    } else {
      filter = matrix(60, {{60, 0, 0, 0, 0},
                           {10, -10, 10, -10, 10},
                           {-10, -10, -10, -10, -10},
                           {-16, 8, -4, 2, -1},
                           {1, 2, 4, 8, 16},
                           {0, 0, 0, 0, 60}});
      input = matrix(16, {{2, 3, -4, -3, 2, 0},
                          {0, 2, 1, -5, 2, 0},
                          {0, -2, -5, -1, 2, 0},
                          {0, 4, -2, -4, 2, 0},
                          {0, -2, -4, 2, 4, 0},
                          {0, 2, 3, -4, -3, 2}});
      output = matrix(1, {{8, 16, 16, 32, 16, 0}, {0, -16, 16, -16, 32, 8}});
    }
  }

  // How far apart tiles are, along an axis on which a transformed one has this length.
  int64_t stepFor(int64_t length) const { return length == 1 ? 1 : output.dim(0); }

  Tensor filter;
  Tensor input;
  Tensor output;
};

// Tiles that lie along the first two axes, and the marks of their elements.
struct Tiles {
  template <class Function>
  Tiles moved(const Function& move) const {
    return {move(values), move(mask)};
  }

  Tiles transformed(const Tensor& by) const {
    Tensor result = values;
    for (const int64_t axis : {0, 1}) {
      if (values.dim(axis) == 1) continue;
      requireDefined(values.dim(axis) == by.dim(1), "a tile has length ", values.dim(axis), ", and not 1 or ",
                     by.dim(1));
      result = math::dotGeneral(by, result, {.lhsContracting = {1}, .rhsContracting = {axis}}, dtype::f64);
      Ints order = math::sequence(values.rank());
      std::swap(order[0], order[axis]);
      result = math::transpose(result, order);
    }
    return {result, math::broadcastTo(math::reduce(mask, {0, 1}, math::Fold::max), result.shape())};
  }

  Tensor as(const Tensor& destination) const {
    requireDefined(values.shape() == destination.shape(), "the result has the shape ", values.shape(),
                   ", but the output is ", destination);
    Tensor result = convert(values, destination.type());
    addMask(result, mask);
    return result;
  }

  Tensor values;
  Tensor mask;
};

Tiles tilesOf(const Tensor& x) { return {convert(withoutMarks(x), dtype::f64), maskOf(x)}; }

// From FHWC to HWCF.
Kernel filterTransform(OpView& op) {
  return [algorithm = Algorithm(op)](const Tensor& filter, const Tensor& output) {
    const Tiles tiles = tilesOf(filter).moved([](const Tensor& x) { return math::transpose(x, {1, 2, 3, 0}); });
    return tiles.transformed(algorithm.filter).as(output);
  };
}

// From NHWC to overlapping tiles: [height, width, tile row, tile column, N, C].
Kernel inputTransform(OpView& op) {
  return [algorithm = Algorithm(op)](const Tensor& input, const Tensor& output) {
    const Shape& shape = output.shape();
    verify(input.rank() == 4 && output.rank() == 6, "needs ranks of 4 and 6, got ", input, " and ", output);
    const Ints steps{algorithm.stepFor(shape[0]), algorithm.stepFor(shape[1])};
    const auto fits = [&](int axis) {
      return (shape[axis + 2] - 1) * steps[axis] + shape[axis] <= input.dim(axis + 1);
    };
    requireDefined(fits(0) && fits(1) && shape[4] == input.dim(0) && shape[5] == input.dim(3), "the tiles of ", output,
                   " do not lie in ", input);
    const Ints strides = math::stridesOf(input.shape());
    const math::Layout layout{0, {strides[1], strides[2], strides[1] * steps[0], strides[2] * steps[1], strides[0], 1}};
    const Tiles tiles = tilesOf(input).moved([&](const Tensor& x) { return math::readStrided(x, layout, shape); });
    return tiles.transformed(algorithm.input).as(output);
  };
}

// From such tiles to NHWF, where they are added to the output.
Kernel outputTransform(OpView& op) {
  return [algorithm = Algorithm(op)](const Tensor& tiles, const Tensor& output) {
    Tiles sums = tilesOf(tiles).transformed(algorithm.output).moved([](const Tensor& x) {
      const Shape joined{x.dim(4), x.dim(2) * x.dim(0), x.dim(3) * x.dim(1), x.dim(5)};
      return math::transpose(x, {4, 2, 0, 3, 1, 5}).reshaped(joined);
    });
    requireDefined(sums.values.shape() == output.shape(), tiles, " does not fill ", output);
    const std::span<double> values = sums.values.mutableElements<double>();
    std::ranges::transform(values, toVector<double>(output), values.begin(), std::plus<>());
    Tensor result = sums.as(output);
    addMask(result, maskOf(output));
    return result;
  };
}

}  // namespace

void addLinalgWinograd(Registry& ops) {
  const Registry::Shared all(ops, Accuracy::tensor);
  ops.add("linalg.winograd_filter_transform", filterTransform, handsOn({0}) | measures({1}));
  ops.add("linalg.winograd_input_transform", inputTransform, handsOn({0}) | measures({1}));
  ops.add("linalg.winograd_output_transform", outputTransform, Flow::forwarding);
}

}  // namespace assay
