// Operations on the bits of integers.
#include <bit>

#include "interpreter/math/scalar.h"
#include "interpreter/ops/elementwise.h"

namespace assay {
namespace {

using math::Width;

// TensorFlow shifts by no less than 0 and no more than the width less one.
template <Integer T>
T clampedShift(T shift, Width width) {
  return std::clamp<T>(shift, 0, width.bits - 1);
}

Tensor populationCount(const Tensor& x) {
  static const auto kCount = math::Elementwise::unary(
      [](Integer auto bits, Width width) -> int64_t { return std::popcount(math::zeroExtended(bits, width.bits)); });
  return convert(kCount(x), dtype::u8);
}

}  // namespace

void addTfBitwise(Registry& ops) {
  addBinary(ops, "tf.BitwiseAnd", [](Integer auto x, Integer auto y) { return x & y; });
  addBinary(ops, "tf.BitwiseOr", [](Integer auto x, Integer auto y) { return x | y; });
  addBinary(ops, "tf.BitwiseXor", [](Integer auto x, Integer auto y) { return x ^ y; });
  addUnary(ops, "tf.Invert", [](Integer auto x) { return ~x; });
  addBinary(ops, "tf.LeftShift", []<Integer T>(T x, T y, Width width) { return x << clampedShift(y, width); });
  ops.add("tf.PopulationCount", populationCount, {.types = kInteger}, Flow::elementwise);
  addBinary(ops, "tf.RightShift", []<Integer T>(T x, T y, Width width) { return x >> clampedShift(y, width); });
}

}  // namespace assay
