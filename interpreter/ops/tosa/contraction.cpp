// Convolutions and the matrix product.
#include <algorithm>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/convolve.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tosa/definition.h"
#include "interpreter/value/marks.h"

namespace assay::tosa {
namespace {

// Integers are widened, so that their sums can be held against the result's type.
Tensor centred(const Tensor& x, const Tensor& zeroPoint, std::string_view name) {
  const int64_t zero = zeroPointOf(x, zeroPoint, name);
  if (x.type().is(kReal)) return x;
  if (x.type().bits() > 32) unsupported("the specification does not define it for elements of type ", x.type());
  std::vector<int64_t> values = toVector<int64_t>(x);
  for (int64_t& value : values) value -= zero;
  return fromVector(dtype::i64, x.shape(), values);
}

ElementType sumsFor(ElementType result) { return result.is(kReal) ? result : dtype::i64; }

Tensor withBias(const Tensor& sums, const Tensor& bias, ElementType type) {
  const int64_t channels = sums.dim(-1);
  require(bias.rank() == 1 && (bias.size() == channels || bias.size() == 1), "the bias ", bias, " does not fit ",
          counted(channels, "output channel"));
  if (type.is(kReal))
    return math::Elementwise::binary([]<Real T>(T x, T y) { return x + y; })(sums, convert(bias, type));
  const std::vector<Exact> biases = exactValues(bias);
  std::vector<Exact> values = exactValues(sums);
  for (size_t at = 0; at < values.size(); ++at)
    values[at] = fits(values[at], type) ? values[at] + biases[at % biases.size()] : kUnpredictable;
  return fromExact(type, sums.shape(), values);
}

// An engine may multiply a weight by the zeros of a padding or not, which shows if the weight is not finite.
void markPaddedProducts(Tensor& result, const Tensor& weights, const math::Window& window) {
  const auto pads = [](const math::WindowAxis& axis) {
    return axis.low > 0 || axis.high > 0 || axis.inputDilation > 1;
  };
  if (!weights.type().is(kReal) || std::ranges::none_of(window, pads) ||
      std::ranges::all_of(toVector<double>(weights), [](double weight) { return std::isfinite(weight); }))
    return;
  markWhere(result, Mark::free, [values = toVector<double>(result)](int64_t at) { return std::isnan(values[at]); });
}

enum class Kind : uint8_t { plain, depthwise, transposed };

// The input is NHWC or NDHWC. The weights are OHWI or ODHWI, or HWCM where the op is depthwise.
struct Convolve {
  Convolve(OpView& op, Kind kind)
      : kind(kind),
        type(storedResult(op)),
        pad(op.attr<Ints>(kind == Kind::transposed ? "out_pad" : "pad")),
        stride(op.attr<Ints>("stride")),
        dilation(kind == Kind::transposed ? Ints(stride.size(), 1) : op.attr<Ints>("dilation")) {
    op.ignore({"acc_type", "local_bound"});  // they only bound an engine's error
    verify(std::ranges::min(stride) > 0 && std::ranges::min(dilation) > 0, "strides and dilations must be positive");
    verify(kind == Kind::transposed || std::ranges::min(pad) >= 0, "the padding ", pad, " must not be negative");
  }

  math::WindowAxis windowAlong(size_t axis, int64_t length, int64_t size) const {
    const int64_t low = pad.at(2 * axis);
    const int64_t high = pad.at(2 * axis + 1);
    const std::string name = concat("axis ", axis + 1);
    if (kind == Kind::transposed) {
      require(low > -size && high > -size, "out_pad ", pad, " takes away a whole kernel along ", name);
      const math::WindowAxis window{.size = size,
                                    .inputDilation = stride[axis],
                                    .low = checkedAdd(low, size - 1),
                                    .high = checkedAdd(high, size - 1)};
      require(window.outputLength(length) > 0, "the result would have no elements along ", name);
      return window;
    }
    const math::WindowAxis window{size, stride[axis], dilation.at(axis), 1, low, high};
    exactSteps(checkedAdd(checkedAdd(length, low), high) - window.span(), window.stride, name);
    return window;
  }

  Tensor operator()(const Tensor& input, const Tensor& weights, const Tensor& bias, const Tensor& inputZeroPoint,
                    const Tensor& weightZeroPoint) const {
    const int64_t rank = std::ssize(stride) + 2;
    math::requireRank(input, rank, "the input");
    math::requireRank(weights, rank, "the weights");
    Tensor filter = centred(weights, weightZeroPoint, "weight_zp");
    math::Convolution convolution;
    require(weights.dim(kind == Kind::depthwise ? 2 : -1) == input.dim(-1), "the weights ", weights,
            " do not fit the channels of ", input);
    if (kind == Kind::depthwise) {
      convolution.featureGroups = input.dim(-1);
      filter = filter.reshaped({weights.dim(0), weights.dim(1), 1, weights.dim(2) * weights.dim(3)});
    } else {
      if (kind == Kind::transposed) filter = math::reverse(filter, {1, 2});
      convolution.filterAxes = math::sequence(rank);
      std::ranges::rotate(convolution.filterAxes, convolution.filterAxes.begin() + 1);
    }
    for (int64_t axis = 0; axis < rank - 2; ++axis) {
      convolution.window.push_back(
          windowAlong(axis, input.dim(axis + 1), weights.dim(kind == Kind::depthwise ? axis : axis + 1)));
    }
    const Tensor sums = math::convolve(centred(input, inputZeroPoint, "input_zp"), filter, convolution, sumsFor(type));
    Tensor result = withBias(sums, bias, type);
    markPaddedProducts(result, weights, convolution.window);
    return result;
  }

  Kind kind;
  ElementType type;
  Ints pad;
  Ints stride;
  Ints dilation;
};

template <Kind Which>
Kernel convolution(OpView& op) {
  return Convolve(op, Which);
}

Kernel matmul(OpView& op) {
  return
      [type = storedResult(op)](const Tensor& a, const Tensor& b, const Tensor& aZeroPoint, const Tensor& bZeroPoint) {
        math::requireRank(a, 3, "a");
        math::requireRank(b, 3, "b");
        const Tensor sums = math::dotGeneral(centred(a, aZeroPoint, "a_zp"), centred(b, bZeroPoint, "b_zp"),
                                             {{0}, {0}, {2}, {1}}, sumsFor(type));
        return type.is(kReal) ? sums : fromExact(type, sums.shape(), exactValues(sums));
      };
}

// With a zero point, a stored zero is no zero, so a mask could not tell which integers a result depends on.
template <bool HasBias>
OpFacts floatsContract(ir::Op op) {
  if (!op.operands().at(0).type().element.is(kReal)) return {};
  return contracts(0, 1, HasBias ? OperandSet{2} : OperandSet());
}

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaContraction(Registry& ops) {
  using namespace tosa;
  const Registry::Shared all(ops, Fact::orderFree | Accuracy::narrowSum);
  const OpFacts convolves = refinedBy(floatsContract<true>);
  add(ops, "conv2d", kNumbers, convolution<Kind::plain>, convolves);
  add(ops, "conv3d", kNumbers, convolution<Kind::plain>, convolves);
  add(ops, "depthwise_conv2d", kNumbers, convolution<Kind::depthwise>, convolves);
  add(ops, "matmul", kNumbers, matmul, refinedBy(floatsContract<false>));
  add(ops, "transpose_conv2d", kNumbers, convolution<Kind::transposed>, convolves);
}

}  // namespace assay
