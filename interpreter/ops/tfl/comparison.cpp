// Comparisons, logic and selection.
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

using math::Elementwise;

// Eight-bit operands are compared as real numbers rounded to 1/256, so near ones tie.
Tensor inFixedPoint(const Tensor& x) {
  const Multiplier toReal = Multiplier::of(Affine(x.type()).scale);
  std::vector<int32_t> values = toVector<int32_t>(centered(x));
  for (int32_t& value : values) value = toReal(value * 256);
  return fromVector(dtype::i32, x.shape(), values);
}

template <class Function>
void addComparison(Registry& ops, std::string name, Function function) {
  const Registry::Shared all(ops, Flow::elementwise | Fact::comparison);
  ops.add(std::move(name), [loop = Elementwise::binary(function)](OpView& op) -> Kernel {
    if (!isQuantized(op)) return elementwiseKernel(loop);
    const ElementType lhs = op.operandType(0).element;
    const ElementType rhs = op.operandType(1).element;
    // In int16 the stored values are compared, whatever their scales.
    if (isStoredAs(lhs, {dtype::i16}) && isStoredAs(rhs, {dtype::i16})) return onStorage(op, elementwiseKernel(loop));
    if (!isStoredAs(lhs, {dtype::i8, dtype::u8}) || !isStoredAs(rhs, {lhs.storageType()})) refuseTypes(op);
    return [loop](const Tensor& x, const Tensor& y) { return loop(inFixedPoint(x), inFixedPoint(y)); };
  });
}

Tensor selectV2(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
  const Shape shape = math::broadcastShape(condition.shape(), math::broadcastShape(onTrue.shape(), onFalse.shape()));
  return math::select(math::broadcastTo(condition, shape), math::broadcastTo(onTrue, shape),
                      math::broadcastTo(onFalse, shape));
}

// A vector condition picks rows.
Tensor select(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
  if (condition.size() == 1 && onTrue.size() == 1 && onFalse.size() == 1) return selectV2(condition, onTrue, onFalse);
  if (condition.rank() != 1) return math::select(condition, onTrue, onFalse);
  require(condition.dim(0) == onTrue.dim(0), condition, " cannot pick the rows of ", onTrue);
  return math::select(math::broadcastInAxes(condition, onTrue.shape(), {0}), onTrue, onFalse);
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflComparison(Registry& ops) {
  using namespace tfl;
  addComparison(ops, "tfl.equal", []<std::totally_ordered T>(const T& x, const T& y) { return x == y; });
  addComparison(ops, "tfl.greater", []<Ordered T>(T x, T y) { return x > y; });
  addComparison(ops, "tfl.greater_equal", []<Ordered T>(T x, T y) { return x >= y; });
  addComparison(ops, "tfl.less", []<Ordered T>(T x, T y) { return x < y; });
  addComparison(ops, "tfl.less_equal", []<Ordered T>(T x, T y) { return x <= y; });
  addBinary(ops, "tfl.logical_and", []<Boolean T>(T x, T y) { return x && y; });
  addUnary(ops, "tfl.logical_not", [](Boolean auto x) { return !x; });
  addBinary(ops, "tfl.logical_or", []<Boolean T>(T x, T y) { return x || y; });
  addComparison(ops, "tfl.not_equal", []<std::totally_ordered T>(const T& x, const T& y) { return x != y; });
  addOnStorage(ops, "tfl.select", tfl::select, Flow::select | vectorsAlong(0));
  addOnStorage(ops, "tfl.select_v2", selectV2, Flow::select);
}

}  // namespace assay
