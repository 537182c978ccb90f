// The ops on microscaling formats, in which each block of the last axis shares a power of two.
#include <algorithm>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/ops/tosa/definition.h"
#include "interpreter/value/marks.h"

namespace assay::tosa {
namespace {

// The one case that `block_size` has.
constexpr int64_t kBlock = 32;

// A !tosa.mxint8 is held as an i8, and counts in 64ths.
double unitOf(ElementType type) { return type.is(kInteger) ? 1.0 / 64 : 1; }

Shape blocksOf(const Tensor& x) {
  require(x.rank() > 0 && x.dim(-1) % kBlock == 0, "the last axis of ", x, " is no whole number of blocks");
  Shape shape = x.shape();
  shape.back() /= kBlock;
  return shape;
}

// In f64, where the products are exact.
Tensor realValues(const Tensor& data, const Tensor& scale) {
  require(scale.shape() == blocksOf(data), scale, " does not have one scale for each block of ", data);
  const std::vector<double> scales = toVector<double>(scale);
  std::vector<double> values = toVector<double>(data);
  for (size_t at = 0; at < values.size(); ++at) values[at] *= unitOf(data.type()) * scales[at / kBlock];
  return fromVector(dtype::f64, data.shape(), values);
}

Kernel fromBlocks(OpView& op) {
  op.ignore({"block_size"});
  return [type = storedResult(op)](const Tensor& data, const Tensor& scale) {
    return convert(realValues(data, scale), type);
  };
}

// The specification's calc_block_scale.
double scaleOf(std::span<const double> block, ElementType type) {
  if (!std::ranges::all_of(block, [](double value) { return std::isfinite(value); })) return NAN;
  const double greatest = std::abs(std::ranges::max(block, {}, [](double value) { return std::abs(value); }));
  const double ratio = greatest / (type.is(kInteger) ? 127.0 / 64 : type.largestFinite());
  int exponent = -127;
  // A type without an infinity to round to may be filled to its last value.
  if (ratio > 0 && std::frexp(ratio, &exponent) == 0.5 && type.name() == "f8E4M3FN") --exponent;
  return std::ldexp(1, std::clamp(exponent, -127, 127));
}

// The values of a block whose scale is NaN are open.
Kernel toBlocks(OpView& op) {
  op.ignore({"block_size"});
  return [type = storedResult(op, 0), scaleType = storedResult(op, 1)](const Tensor& x) {
    const Shape blocks = blocksOf(x);
    std::vector<double> values = toVector<double>(x);
    std::vector<double> scales;
    for (size_t at = 0; at < values.size(); ++at) {
      if (at % kBlock == 0) scales.push_back(scaleOf(std::span(values).subspan(at, kBlock), type));
      values[at] /= scales.back() * unitOf(type);
      if (type.is(kInteger)) values[at] = std::nearbyint(values[at]);
    }
    Tensor data = fromVector(type, x.shape(), values);
    markWhere(data, Mark::free, [&](int64_t at) { return std::isnan(scales[at / kBlock]); });
    return Tensors{data, fromVector(scaleType, blocks, scales)};
  };
}

// [N, H, C] times the transpose of [N or 1, W, C].
Kernel matmul(OpView& op) {
  op.ignore({"block_size"});
  return [type = storedResult(op)](const Tensor& a, const Tensor& aScale, const Tensor& b, const Tensor& bScale) {
    math::requireRank(a, 3, "a_data");
    math::requireRank(b, 3, "b_data");
    require(b.dim(0) == a.dim(0) || b.dim(0) == 1, "the batches of ", a, " and ", b, " differ");
    return convert(math::matrixProduct(realValues(a, aScale), realValues(b, bScale), dtype::f64, {.rhs = true}), type);
  };
}

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaBlockScaled(Registry& ops) {
  using namespace tosa;
  const Registry::Shared all(ops, Fact::readsBits);
  add(ops, "cast_from_block_scaled", kNumbers, fromBlocks, alongLast(1, OperandSet::all));
  add(ops, "cast_to_block_scaled", kReal, toBlocks, alongLast(1));
  add(ops, "matmul_t_block_scaled", kNumbers, matmul, Fact::orderFree);
}

}  // namespace assay
