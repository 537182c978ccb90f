// Holds the blocked and vectorised products to plain loops, bit for bit.
#include "interpreter/math/contract.h"

#include <cstring>

#include <gtest/gtest.h>

#include "interpreter/math/axes.h"
#include "interpreter/math/byte_convolution.h"
#include "interpreter/math/convolve.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/quantize.h"
#include "interpreter/tests/cpu_uses.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

class Draws {
 public:
  int64_t between(int64_t low, int64_t high) {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return low + static_cast<int64_t>(state_ >> 33) % (high - low + 1);
  }

  // Floats get fractions that round in every product and sum, so that another order or a fused step shows.
  Tensor tensor(ElementType type, const Shape& shape) {
    const auto draw = [&] { return static_cast<double>(between(-100000, 100000)) / (type.is(kInexact) ? 977 : 1); };
    std::vector<Complex128> values(elementCount(shape));
    for (Complex128& value : values) value = {draw(), draw()};
    return fromVector(type, shape, values);
  }

  Ints permutation(int64_t rank) {
    Ints axes = sequence(rank);
    for (int64_t i = 1; i < rank; ++i) std::swap(axes[i], axes[between(0, i)]);
    return axes;
  }

 private:
  uint64_t state_ = 1;
};

bool identical(const Tensor& a, const Tensor& b) {
  return a.type() == b.type() && a.shape() == b.shape() && std::memcmp(a.data(), b.data(), a.byteSize()) == 0;
}

Tensor plainProduct(const Tensor& lhs, const Tensor& rhs) {
  return withComputeType(lhs.type(), [&]<class T>() {
    const std::vector<T> a = toVector<T>(lhs);
    const std::vector<T> b = toVector<T>(rhs);
    const int64_t depth = rhs.dim(0);
    const int64_t columns = rhs.dim(1);
    std::vector<T> sums(lhs.dim(0) * columns);
    for (int64_t i = 0; i < std::ssize(sums); ++i) {
      for (int64_t k = 0; k < depth; ++k) sums[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
    }
    return fromVector(lhs.type(), {lhs.dim(0), columns}, sums);
  });
}

// In NHWC and HWIO.
Tensor plainConvolution(const Tensor& input, const Tensor& filter, const Convolution& convolution, const Shape& shape) {
  return withComputeType(input.type(), [&]<class T>() {
    const std::vector<T> x = toVector<T>(input);
    const std::vector<T> weights = toVector<T>(filter);
    std::vector<T> sums;
    forEachIndex(shape, [&](const Ints& output) {
      T sum{};
      forEachIndex(std::span(filter.shape()).first(shape.size() - 1), [&](Ints tap) {
        Ints at{output.back() / (shape.back() / convolution.batchGroups) * shape[0] + output[0]};
        bool inside = true;
        for (size_t i = 0; i < convolution.window.size(); ++i) {
          const WindowAxis& axis = convolution.window[i];
          const int64_t dilated = output[i + 1] * axis.stride + tap[i] * axis.dilation - axis.low;
          at.push_back(dilated / axis.inputDilation);
          inside = inside && dilated >= 0 && dilated % axis.inputDilation == 0 && at.back() < input.shape()[i + 1];
        }
        at.push_back(output.back() / (shape.back() / convolution.featureGroups) * filter.dim(-2) + tap.back());
        tap.push_back(output.back());
        sum += (inside ? x[positionOf(at, input.shape())] : T{}) * weights[positionOf(tap, filter.shape())];
      });
      sums.push_back(sum);
    });
    return fromVector(input.type(), shape, sums);
  });
}

struct Problem {
  Problem(Draws& draws, ElementType type) {
    const int64_t kind = draws.between(0, 3);
    const bool depthwise = kind == 0;
    convolution.featureGroups = depthwise ? draws.between(2, 19) : kind == 1 ? 2 : 1;
    convolution.batchGroups = kind == 2 ? 2 : 1;
    Shape inputShape{draws.between(1, 2) * convolution.batchGroups};
    Shape filterShape;
    for (int64_t axis = draws.between(0, 2); axis > 0; --axis) {
      inputShape.push_back(draws.between(2, 4));
      filterShape.push_back(draws.between(1, 3));
      convolution.window.push_back({1, draws.between(1, 2), draws.between(1, 2), draws.between(1, 2),
                                    draws.between(-1, 2), draws.between(-1, 2)});
    }
    filterShape.push_back(depthwise ? 1 : draws.between(1, 3));
    inputShape.push_back(filterShape.back() * convolution.featureGroups);
    filterShape.push_back(draws.between(1, depthwise ? 2 : 10) * convolution.featureGroups * convolution.batchGroups);
    input = draws.tensor(type, inputShape);
    filter = draws.tensor(type, filterShape);
    shape = convolvedShape(inputShape, filterShape, convolution);
  }

  Convolution convolution;
  Tensor input;
  Tensor filter;
  Shape shape;
};

// Moves axis i to axes[i].
Tensor scattered(const Tensor& x, const Ints& axes) {
  Ints permutation(axes.size());
  for (int64_t i = 0; i < std::ssize(axes); ++i) permutation[axes[i]] = i;
  return transpose(x, permutation);
}

int64_t innerProduct(const Tensor& a, const Tensor& b) {
  return scalarInteger(dotGeneral(a, b, {{}, {}, sequence(a.rank()), sequence(b.rank())}, dtype::i64));
}

constexpr std::array kTypes{dtype::f32, dtype::f64, dtype::bf16, dtype::i8, dtype::i32, dtype::u64, dtype::c64};

TEST(Contract, MatrixProductEqualsThePlainLoop) {
  // On both sides of the edges of a vector, a tile, a panel and a block.
  const std::vector<Shape> sizes{{1, 1, 1},  {2, 300, 21}, {3, 0, 2},     {3, 5, 1},   {6, 256, 16},
                                 {7, 9, 17}, {5, 257, 8},  {13, 530, 25}, {247, 3, 35}};
  Draws draws;
  for (const ElementType type : kTypes) {
    for (const Shape& size : sizes) {
      SCOPED_TRACE(concat(type, " ", size));
      const Tensor a = draws.tensor(type, {size[0], size[1]});
      const Tensor b = draws.tensor(type, {size[1], size[2]});
      const Tensor expected = plainProduct(a, b);
      forEachCpuUse([&] {
        EXPECT_TRUE(identical(matrixProduct(a, b, type), expected));
        EXPECT_TRUE(identical(matrixProduct(transpose(a, {1, 0}), transpose(b, {1, 0}), type, {true, true}), expected));
      });
    }
  }
}

TEST(Contract, EveryNaNIsTheSameOne) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  for (const int64_t rows : {1, 7}) {
    for (const int64_t columns : {1, 9, 20}) {
      const Tensor a = broadcastTo(fromVector(dtype::f32, std::vector{-nan, std::nanf("5"), INFINITY}), {rows, 3});
      const Tensor expected = broadcastTo(Tensor::scalar(nan), {rows, columns});
      forEachCpuUse(
          [&] { EXPECT_TRUE(identical(matrixProduct(a, Tensor(dtype::f32, {3, columns}), dtype::f32), expected)); });
    }
  }
}

TEST(Contract, DotGeneralSumsItsAxesInTheOrderGiven) {
  Draws draws;
  const Tensor a = draws.tensor(dtype::f32, {2, 7, 3, 5});
  const Tensor b = draws.tensor(dtype::f32, {2, 3, 5, 9});
  const Tensor got =
      dotGeneral(scattered(a, {2, 1, 3, 0}), scattered(b, {3, 2, 0, 1}), {{2}, {3}, {3, 0}, {2, 0}}, dtype::f32);
  for (const int64_t batch : {0, 1}) {
    const Tensor expected =
        plainProduct(itemAlong(a, 0, batch).reshaped({7, 15}), itemAlong(b, 0, batch).reshaped({15, 9}));
    EXPECT_TRUE(identical(itemAlong(got, 0, batch), expected));
  }
}

TEST(Contract, BooleansGiveTheOrOfAnds) {
  const Tensor a = fromVector(dtype::i1, {2, 2}, Ints{1, 1, 0, 1});
  const Tensor b = fromVector(dtype::i1, {2, 2}, Ints{1, 1, 1, 0});
  EXPECT_EQ(toVector<int64_t>(matrixProduct(a, b, dtype::i1)), (Ints{1, 1, 1, 0}));
}

TEST(Convolve, EqualsThePlainLoopInEveryLayout) {
  Draws draws;
  for (size_t trial = 0; trial < 280; ++trial) {
    SCOPED_TRACE(trial);
    const ElementType type = kTypes[trial % kTypes.size()];
    auto [convolution, input, filter, shape] = Problem(draws, type);
    const Tensor expected = plainConvolution(input, filter, convolution, shape);
    convolution.inputAxes = draws.permutation(input.rank());
    convolution.filterAxes = draws.permutation(input.rank());
    convolution.outputAxes = draws.permutation(input.rank());
    const Tensor x = scattered(input, convolution.inputAxes);
    const Tensor weights = scattered(filter, convolution.filterAxes);
    forEachCpuUse([&] {
      EXPECT_TRUE(identical(convolve(x, weights, convolution, type), scattered(expected, convolution.outputAxes)));
    });
  }
}

// Its input is padded a band at a time: some rows of an image, or some whole images.
TEST(Convolve, ALargeDepthwiseOneEqualsThePlainLoop) {
  Draws draws;
  for (size_t trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const Shape shape = trial % 2 == 0 ? Shape{2, 45, 50, 24} : Shape{21, 5, 16, 24};
    Convolution convolution;
    convolution.featureGroups = shape.back();
    convolution.window = {{1, draws.between(1, 2), draws.between(1, 2), draws.between(1, 2), draws.between(-1, 30) / 3,
                           draws.between(0, 30) / 3},
                          {.stride = 9, .low = 1}};
    const Tensor input = draws.tensor(dtype::f64, shape);
    const Tensor filter = draws.tensor(dtype::f64, {2, 2, 1, shape.back() * draws.between(1, 2)});
    const Tensor expected =
        plainConvolution(input, filter, convolution, convolvedShape(shape, filter.shape(), convolution));
    forEachCpuUse([&] { EXPECT_TRUE(identical(convolve(input, filter, convolution, dtype::f64), expected)); });
  }
}

// The integers, wrapped, under a type with any zero point.
Tensor quantized(Draws& draws, const Tensor& values, ElementType storage) {
  const int64_t min = storage.lowestInteger();
  const auto max = static_cast<int64_t>(storage.highestInteger());
  const Quantization quantization{storage, dtype::f32, min, max, {}, {1}, {draws.between(min, max)}};
  return convert(values, storage).retyped(ElementType::quantized(quantization));
}

// Most factors leave results inside the range. Some are powers of two, which make ties, and some wrap.
Requantization drawRequantization(Draws& draws, ElementType type, int64_t channels) {
  Requantization drawn{.type = type,
                       .zeroPoint = static_cast<int32_t>(type.quantization().zeroPoints[0]),
                       .min = static_cast<int32_t>(type.lowestInteger() + draws.between(0, 9)),
                       .max = static_cast<int32_t>(type.highestInteger() - draws.between(0, 9))};
  for (int64_t channel = 0; channel < channels; ++channel) {
    const bool extreme = draws.between(0, 4) == 0;
    const int64_t reach = extreme ? 1 << 29 : 5000;
    drawn.biases.push_back(draws.between(-reach, reach) * (extreme ? 4 : 1));
    drawn.factors.push_back({static_cast<int32_t>((1 << 30) + draws.between(0, 1) * draws.between(0, (1 << 30) - 1)),
                             static_cast<int>(extreme ? draws.between(-31, 31) : draws.between(-11, -6))});
  }
  return drawn;
}

void expectPlainBytes(Draws& draws, Problem problem, ElementType storage) {
  Convolution& convolution = problem.convolution;
  const Tensor input = quantized(draws, problem.input, storage);
  Tensor filter = quantized(draws, problem.filter, storage);
  const auto centered = [](const Tensor& x) { return subtractZeroPoints(x, x.type().quantization(), dtype::i64); };
  const Requantization scaling = drawRequantization(draws, input.type(), problem.shape.back());
  const Tensor expected =
      requantize(plainConvolution(centered(input), centered(filter), convolution, problem.shape), scaling);
  convolution.filterAxes = draws.permutation(filter.rank());
  filter = scattered(filter, convolution.filterAxes);
  const ConvolutionPlan plan(input.shape(), filter.shape(), convolution);
  if (plan.isEmpty()) return;
  forEachCpuUse([&] { EXPECT_TRUE(identical(convolveBytes(input, filter, plan, scaling), expected)); });
}

TEST(Convolve, BytesEqualThePlainLoop) {
  Draws draws;
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    expectPlainBytes(draws, Problem(draws, dtype::i64), trial % 2 == 0 ? dtype::i8 : dtype::u8);
  }
  // On both sides of the edges of a pair, a tile and a block.
  for (const Shape& size : {Shape{6, 32, 16}, Shape{7, 33, 41}, Shape{247, 3, 17}, Shape{5, 71, 35}}) {
    Problem problem(draws, dtype::i64);
    problem.convolution = {};
    problem.input = draws.tensor(dtype::i64, {size[0], size[1]});
    problem.filter = draws.tensor(dtype::i64, {size[1], size[2]});
    problem.shape = {size[0], size[2]};
    expectPlainBytes(draws, problem, dtype::i8);
  }
}

// <convolve(x, w), y> = <x, convolveToInput(w, y)> = <w, convolveToFilter(x, y)>, exactly so in wrapping integers.
TEST(Convolve, GradientsAreItsTransposes) {
  Draws draws;
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const auto [convolution, input, filter, shape] = Problem(draws, dtype::i64);
    const Tensor y = draws.tensor(dtype::i64, shape);
    const int64_t expected = innerProduct(convolve(input, filter, convolution, dtype::i64), y);
    EXPECT_EQ(innerProduct(input, convolveToInput(input.shape(), filter, y, convolution, dtype::i64)), expected);
    EXPECT_EQ(innerProduct(filter, convolveToFilter(input, filter.shape(), y, convolution, dtype::i64)), expected);
  }
}

}  // namespace
}  // namespace assay::math
