// Moves between real numbers and uniformly quantized integers, per tensor or per axis. The arithmetic is in f32, or in
// f64 where the real numbers are. Scales that do not fit the tensor's axis are a run-time error.
#pragma once

#include <cmath>

#include "interpreter/value/convert.h"

namespace assay::math {

// Where a value halfway between two integers goes.
enum class Ties : uint8_t { toEven, awayFromZero, up };

template <Real T>
T roundToInteger(T x, Ties ties) {
  if (ties == Ties::toEven) return std::nearbyint(x);
  return ties == Ties::awayFromZero ? std::round(x) : std::floor(x + T{0.5});
}

struct QuantizeRule {
  Ties ties = Ties::awayFromZero;
};

// Clamps to the range of `quantization` and gives its storage type. NaN gives the zero point, marked as unspecified.
Tensor quantize(const Tensor& x, const Quantization& quantization, QuantizeRule rule);
// Gives `type`, a !quant.uniform.
Tensor quantize(const Tensor& x, ElementType type, QuantizeRule rule);

// (stored - zeroPoint) * scale in the expressed type: of `quantization`, or of the tensor's own !quant.uniform.
Tensor dequantize(const Tensor& stored, const Quantization& quantization);
Tensor dequantize(const Tensor& x);

// stored - zeroPoint, as i32 or i64 (`type`), ready for an integer contraction.
Tensor subtractZeroPoints(const Tensor& stored, const Quantization& quantization, ElementType type);

// The tensor as [outer, length, inner], where the index along `length` picks a scale and a zero point.
struct QuantizedChannels {
  QuantizedChannels(const Shape& shape, const Quantization& quantization);

  // Calls visit(position, channel) for each element.
  template <class Visitor>
  void forEach(Visitor visit) const {
    for (int64_t position = 0, channel = 0; position < size; channel = channel + 1 == length ? 0 : channel + 1) {
      for (const int64_t end = position + inner; position < end; ++position) visit(position, channel);
    }
  }

  int64_t size;
  int64_t length = 1;
  int64_t inner;
};

// The range of a fake quantization, moved so that zero is one of its levels.
struct NudgedRange {
  NudgedRange(float wantedMin, float wantedMax, int64_t bits, bool narrow);

  float steps;  // one less than the number of levels
  float scale;
  float min;
  float max;
};

}  // namespace assay::math
