// What the `tosa` ops share. A broken ERROR_IF of the specification is an error. A broken REQUIRE is poison where it
// concerns one element's arithmetic, and else undefined behaviour.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay::tosa {

inline constexpr TypeSet kNumbers = kInteger | kReal;
inline constexpr TypeSet kBits = kBoolean | kInteger;
inline constexpr TypeSet kElements = kBoolean | kNumbers;

// Adds the op "tosa.<name>", whose first operand has one of `types`. Its kernel sees quantized values as their storage
// integers, and no tensor without elements.
void add(Registry& ops, std::string_view name, TypeSet types, Binder bind, const OpFacts& facts = {});
// The binder of an op without attributes.
Binder always(Kernel kernel);

// The element type in which a kernel gives a result.
ElementType storedResult(const OpView& op, size_t index = 0);

// Whether `nan_mode` is IGNORE.
bool ignoresNaN(OpView& op);

// The one element of a zero point, which must be 0 unless `x` has 8-bit integers.
int64_t zeroPointOf(const Tensor& x, const Tensor& zeroPoint, std::string_view name);

// The length along one axis of a result whose windows must cover `extent` exactly.
int64_t exactSteps(int64_t extent, int64_t stride, std::string_view axis);

// The `axis` attribute, which does not count from the end.
int64_t checkedAxis(const Tensor& x, int64_t axis);

// Integer arithmetic is done without overflow, and the result is then held against its type.
using Exact = __int128;
inline constexpr Exact kUnpredictable = Exact{1} << 126;
inline bool fits(Exact value, ElementType type) {
  return value >= type.lowestInteger() && value <= type.highestInteger();
}
Exact saturated(Exact value, ElementType type);
Exact wrapped(Exact value, ElementType type);
std::vector<Exact> exactValues(const Tensor& x);
// A value that the type cannot hold is poison.
Tensor fromExact(ElementType type, const Shape& shape, std::span<const Exact> values);

// The specification's apply_scale_32, apply_scale_16, and their arithmetic without its conditions.
Exact scale32(Exact value, Exact multiplier, Exact shift, bool roundsTwice);
Exact scale16(Exact value, Exact multiplier, Exact shift);
Exact scaled(Exact value, Exact multiplier, int shift, bool roundsTwice);

}  // namespace assay::tosa
