// The steps that make StableHLO programs, and the ops that several families of them build on.
// Each function adds ops to the draft and returns the last. It is unsupported if its operand does not suit.
#pragma once

#include "harness/fuzz/dialect.h"

namespace assay::fuzz::hlo {

inline constexpr std::string_view kReturn = "stablehlo.return";

std::vector<Step> elementwiseSteps();
std::vector<Step> algebraSteps();
std::vector<Step> movementSteps();
std::vector<Step> indexingSteps();
std::vector<Step> reductionSteps();
std::vector<Step> contractionSteps();
std::vector<Step> controlSteps();

// The padding of a window: a low and a high amount for each axis.
ir::NamedAttribute paddingOf(const Ints& amounts);

// A StableHLO op whose result the oracle infers.
Value apply(Draft& draft, std::string_view op, const Values& operands, ir::Attributes attributes = {});
// A constant or an argument.
Value holding(Draft& draft, const Tensor& tensor);
// A constant that a compiler cannot see through, where other inputs in its place would make the program ill defined.
Value hidden(Draft& draft, const Tensor& tensor);
// Of the type of `x`: another value, a constant, a broadcast or an iota.
Value operandFor(Draft& draft, const Value& x);

Value unary(Draft& draft, const Value& x);
Value binary(Draft& draft, const Value& x);
// Any elementwise op of the two, in either order.
Value combined(Draft& draft, const Value& x, const Value& y);
// In any direction, unless one is given.
Value compared(Draft& draft, const Value& x, const Value& y, const char* direction = nullptr);
Value converted(Draft& draft, const Value& x, ElementType type);

// Any op that only moves elements.
Value moved(Draft& draft, const Value& x);
// The same elements in another order, and in the same shape.
Value rearranged(Draft& draft, const Value& x);
Value reshaped(Draft& draft, const Value& x, const Shape& shape);
Value transposed(Draft& draft, const Value& x, const Ints& permutation);
Value sliced(Draft& draft, const Value& x, int64_t axis, int64_t start, int64_t limit);
Value broadcast(Draft& draft, const Value& x, const Shape& shape, const Ints& axes);
Value iota(Draft& draft, const Value& like, int64_t axis);

// An associative and commutative op, since an engine may apply it in any order.
struct Fold {
  ir::RegionSketch body;
  Tensor identity;  // the only initial value that may be applied any number of times
};
Fold anyFold(Draft& draft, ElementType type);
Value reduced(Draft& draft, const Value& x, const Ints& axes);

}  // namespace assay::fuzz::hlo
