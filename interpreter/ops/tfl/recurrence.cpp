#include "interpreter/ops/tfl/recurrence.h"

#include <cmath>
#include <map>

#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/quantize.h"
#include "interpreter/ops/tfl/constant.h"

namespace assay::tfl {
namespace {

using math::Elementwise;

struct States {
  std::map<std::pair<const void*, size_t>, Tensor> byOperand;
};

Tensor alignedWith(const Tensor& x, const Tensor& y) {
  requireAligned(x, y);
  return convert(y.type().is(kQuantized) ? math::dequantize(y) : y, x.type());
}

}  // namespace

State::State(const OpView& op, size_t operand) : key_(op.op().impl(), operand) {
  verify(op.operandType(operand).element != dtype::none, "operand ", operand, " is state, and cannot be absent");
  const ir::Value value = op.op().operands()[operand];
  isVariable_ = isConstant(value);
  if (isVariable_ && value.definingOp().attribute("tfl.is_variable") && value.users().size() > 1) {
    unsupported("a state variable that has several uses");
  }
}

Tensor& State::in(Context& context, const Tensor& operand, int64_t rows) const {
  Tensor& state = context.state<States>().byOperand[key_];
  if (!isVariable_) {
    state = operand;
  } else if (!state) {
    state = math::broadcastTo(storedZero(operand.type()), operand.shape()).retyped(operand.type());
  }
  require(rows > 0 && state.size() % rows == 0, "the state, ", operand, ", does not fit a batch of ", rows);
  state = state.reshaped({rows, state.size() / rows});
  return state;
}

Sequence::Sequence(Tensor values, bool timeMajor) : values(std::move(values)), timeAxis(timeMajor ? 0 : 1) {
  math::requireRank(this->values, 3, "a sequence");
}

Tensor Sequence::at(int64_t time) const { return math::itemAlong(values, timeAxis, time); }

Tensor Sequence::map(const Tensor& like, bool backwards, const std::function<Tensor(int64_t time)>& step) const {
  const int64_t length = values.dim(timeAxis);
  Shape shape = like.shape();
  shape.insert(shape.begin() + timeAxis, length);
  Tensor results(like.type(), shape);
  shape[timeAxis] = 1;
  Ints at(shape.size());
  for (int64_t count = 0; count < length; ++count) {
    at[timeAxis] = backwards ? length - 1 - count : count;
    results = math::updateSlice(std::move(results), step(at[timeAxis]).reshaped(shape), at);
  }
  return results;
}

RealArithmetic::RealArithmetic(OpView& op, std::string_view defaultActivation)
    : activation(fusedActivation(op, defaultActivation)), asymmetric(op.attr("asymmetric_quantize_inputs", false)) {}

Tensor RealArithmetic::weighted(const Tensor& x, const Tensor& weights) const {
  math::requireRank(weights, 2, "the weights");
  return realSums(x, weights, rowProducts, {.asymmetric = asymmetric});
}

Tensor RealArithmetic::activated(const Tensor& x, Activation activation) {
  static const auto kTanh = Elementwise::unary([](Real auto value) { return std::tanh(math::wide(value)); });
  static const auto kSignBit = Elementwise::unary([]<Real T>(T value) { return static_cast<T>(std::signbit(value)); });
  if (activation == Activation::tanh) return kTanh(x);
  return activation == Activation::signBit ? kSignBit(x) : clampOf(activation)(x);
}

Tensor RealArithmetic::plus(const Tensor& x, const Tensor& y) {
  static const auto kSum = Elementwise::binary([]<Real T>(T a, T b) { return a + b; });
  return kSum(x, alignedWith(x, y));
}

Tensor RealArithmetic::times(const Tensor& x, const Tensor& y) {
  static const auto kProduct = Elementwise::binary([]<Real T>(T a, T b) { return a * b; });
  return kProduct(x, alignedWith(x, y));
}

void requireAligned(const Tensor& x, const Tensor& y) {
  require(y && (y.shape() == x.shape() || y.shape() == Shape{x.dim(-1)}), y, " does not fit the rows of ", x);
}

Tensor centeredProducts(const Tensor& x, const Tensor& weights) {
  math::requireRank(weights, 2, "the weights");
  return math::integerSums(x, centered(weights), rowProducts, 0);
}

}  // namespace assay::tfl
