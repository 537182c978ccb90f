#include "interpreter/value/small_float.h"

#include <bit>
#include <cmath>

#include <llvm/ADT/APFloat.h>

namespace assay {

using llvm::APFloat;

float decodeHalf(uint16_t bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

float decodeFloat8(uint8_t bits, ElementType type) {
  const APFloat number(type.semantics(), llvm::APInt(8, bits).trunc(type.bits()));
  // APFloat widens the NaN of a format without a mantissa to an infinity.
  return number.isNaN() && type.precision() == 1 ? NAN : number.convertToFloat();
}

uint16_t encodeHalf(double value) { return std::bit_cast<uint16_t>(static_cast<_Float16>(value)); }

uint16_t encodeBFloat(double value) {
  const auto nearest = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(nearest);
  if (std::isnan(value)) return static_cast<uint16_t>(bits >> 16 | 0x40);
  // Rounding to odd on the way through f32 keeps the second rounding from seeing a false tie.
  if (std::abs(nearest) > std::abs(value)) --bits;
  if (nearest != value) bits |= 1;
  return static_cast<uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

uint8_t encodeFloat8(double value, ElementType type) {
  const llvm::fltSemantics& semantics = type.semantics();
  // APFloat takes it for granted that the format can express the kind of value that it is given.
  if (!APFloat::semanticsHasNaN(semantics)) {
    if (std::isnan(value)) return 0;
    value = std::clamp(value, -type.largestFinite(), type.largestFinite());
  }
  if (!APFloat::semanticsHasSignedRepr(semantics) && !(value > 0)) return 0xFF;
  APFloat number(value);
  bool inexact = false;
  number.convert(semantics, APFloat::rmNearestTiesToEven, &inexact);
  return static_cast<uint8_t>(number.bitcastToAPInt().getZExtValue());
}

}  // namespace assay
