// The steps that make tf programs, and what they share.
#pragma once

#include "harness/fuzz/dialect.h"

namespace assay::fuzz::tf {

// Of each file; a repeated one is chosen more often.
std::vector<Step> elementwiseSteps();
std::vector<Step> shapeSteps();
std::vector<Step> layerSteps();
std::vector<Step> controlSteps();

// Constants that steer an op.
Value scalar(Draft& draft, int64_t number, ElementType type = dtype::i32);
Value list(Draft& draft, const Ints& numbers, ElementType type = dtype::i32);
Value table(Draft& draft, const Shape& shape, const Ints& numbers, ElementType type = dtype::i32);
ElementType indexType(Draft& draft);

// The axis, now and then as counted from the end.
int64_t spelled(Draft& draft, int64_t axis, int64_t rank);

// Any shape that broadcasts with that of `x`, mostly to that of `x`.
Value broadcasting(Draft& draft, const Value& x);
// A constant of the element type of `x`, which is mostly a scalar.
Value number(Draft& draft, const Value& x, double value);

// These add ops to `x` and return the last.
Value withRank(Draft& draft, const Value& x, int64_t rank);
Value transposed(Draft& draft, const Value& x);
Value padded(Draft& draft, const Value& x);
Value withConstant(Draft& draft, const Value& x);
Value activated(Draft& draft, const Value& x);

}  // namespace assay::fuzz::tf
