// The encodings of floats narrower than f32. Encoding rounds once, to nearest even.
#pragma once

#include <cstdint>

#include "interpreter/value/element_type.h"

namespace assay {

float decodeHalf(uint16_t bits);
float decodeFloat8(uint8_t bits, ElementType type);

uint16_t encodeHalf(double value);
uint16_t encodeBFloat(double value);
// For every format of up to 8 bits. One that lacks infinity overflows to NaN, or saturates if it lacks that too.
uint8_t encodeFloat8(double value, ElementType type);

}  // namespace assay
