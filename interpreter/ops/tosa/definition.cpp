#include "interpreter/ops/tosa/definition.h"

#include <algorithm>

#include "interpreter/math/scalar.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/marks.h"

namespace assay::tosa {
namespace {

// MLIR lets any number type pass, where the specification lists a few.
void checkTypes(const OpView& op, TypeSet types) {
  for (size_t i = 0; i < op.operandCount() + op.resultCount(); ++i) {
    const Type& type = i < op.operandCount() ? op.operandType(i) : op.resultType(i - op.operandCount());
    const ElementType element = type.element.storageType();
    if (!element.isPlain() || (i == 0 && !element.is(types)))
      unsupported("the specification does not define it for elements of type ", type.element);
  }
}

Kernel onStorage(const OpView& op, Kernel kernel) {
  bool isQuantized = false;
  std::vector<ElementType> results;
  for (size_t i = 0; i < op.operandCount(); ++i) isQuantized = isQuantized || op.operandType(i).element.is(kQuantized);
  for (size_t i = 0; i < op.resultCount(); ++i)
    isQuantized = results.emplace_back(op.resultType(i).element).is(kQuantized) || isQuantized;
  if (!isQuantized) return kernel;
  return Kernel::raw(kernel.arity(), [kernel, results](const Call& call) {
    Tensors values = call.take(0, call.operands.size());
    for (Tensor& value : values) value = value.retyped(value.type().storageType());
    values = kernel.run(call.context, std::move(values), results.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i].type() == results[i].storageType()) values[i] = values[i].retyped(results[i]);
    }
    call.finish(std::move(values));
  });
}

// A shape is a vector of indices, and may be empty.
Kernel refusingEmpty(const Kernel& kernel) {
  return Kernel::raw(kernel.arity(), [kernel](const Call& call) {
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Tensor& x = call.operand(i);
      requireDefined(x.size() > 0 || x.type() == dtype::index, "operand ", i, " is ", x, ", which has no elements");
    }
    kernel.invoke(call);
  });
}

bool isScale(Exact multiplier, Exact shift) { return multiplier >= 0 && shift >= 2 && shift <= 62; }

}  // namespace

void add(Registry& ops, std::string_view name, TypeSet types, Binder bind, const OpFacts& facts) {
  const auto checked = [types, bind = std::move(bind)](OpView& op) {
    checkTypes(op, types);
    return refusingEmpty(onStorage(op, bind(op)));
  };
  ops.add(concat("tosa.", name), checked, facts);
}

Binder always(Kernel kernel) {
  return [kernel = std::move(kernel)](OpView& /*op*/) { return kernel; };
}

ElementType storedResult(const OpView& op, size_t index) { return op.resultType(index).element.storageType(); }

bool ignoresNaN(OpView& op) { return upstream::hasFlag(op, "nan_mode", "IGNORE"); }

int64_t zeroPointOf(const Tensor& x, const Tensor& zeroPoint, std::string_view name) {
  require(zeroPoint.size() == 1, name, " must have one element, got ", zeroPoint);
  if (x.type().is(kInteger) && x.type().bits() == 8) return elementAt<int64_t>(convert(zeroPoint, x.type()), 0);
  require(elementAt<double>(zeroPoint, 0) == 0, name, " must be 0 for elements of type ", x.type());
  return 0;
}

int64_t exactSteps(int64_t extent, int64_t stride, std::string_view axis) {
  require(extent >= 0, "the result would have no elements along ", axis);
  require(extent % stride == 0, "the stride ", stride, " along ", axis, " does not divide the ", extent,
          " positions that it must cover");
  return extent / stride + 1;
}

int64_t checkedAxis(const Tensor& x, int64_t axis) {
  require(axis >= 0 && axis < x.rank(), x, " has no axis ", axis);
  return axis;
}

Exact saturated(Exact value, ElementType type) {
  return std::clamp<Exact>(value, type.lowestInteger(), type.highestInteger());
}

Exact wrapped(Exact value, ElementType type) {
  const auto bits = static_cast<uint64_t>(value);
  return type.is(kSigned) ? Exact{math::signExtended(bits, type.bits())} : math::zeroExtended(bits, type.bits());
}

std::vector<Exact> exactValues(const Tensor& x) {
  if (x.type().storage() == Storage::u64) return {x.elements<uint64_t>().begin(), x.elements<uint64_t>().end()};
  const std::vector<int64_t> values = toVector<int64_t>(x);
  return {values.begin(), values.end()};
}

Tensor fromExact(ElementType type, const Shape& shape, std::span<const Exact> values) {
  Tensor result = fromVector(type, shape, std::vector<int64_t>(values.begin(), values.end()));
  const Exact lowest = type.lowestInteger();
  const Exact highest = type.highestInteger();
  markWhere(result, Mark::poison, [&](int64_t at) { return values[at] < lowest || values[at] > highest; });
  return result;
}

Exact scaled(Exact value, Exact multiplier, int shift, bool roundsTwice) {
  Exact round = (Exact{1} << shift) >> 1;
  if (roundsTwice && shift > 31) round += value >= 0 ? 1 << 30 : -(1 << 30);
  return (value * multiplier + round) >> shift;
}

Exact scale32(Exact value, Exact multiplier, Exact shift, bool roundsTwice) {
  if (!isScale(multiplier, shift)) return kUnpredictable;
  const Exact end = Exact{1} << (shift - 1);
  return value >= -end && value < end ? scaled(value, multiplier, static_cast<int>(shift), roundsTwice)
                                      : kUnpredictable;
}

Exact scale16(Exact value, Exact multiplier, Exact shift) {
  if (!isScale(multiplier, shift)) return kUnpredictable;
  const Exact result = scaled(value, multiplier, static_cast<int>(shift), false);
  return fits(result, dtype::i32) ? result : kUnpredictable;
}

}  // namespace assay::tosa
