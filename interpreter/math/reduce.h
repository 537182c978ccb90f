// Reductions and scans by the fixed operations. Integers wrap, and min and max propagate NaN.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// Over nothing, min and max give infinities or the ends of the integer type.
enum class Fold : uint8_t { sum, product, min, max, all, any, logSumExp };

// `axes` are distinct and not negative, and the result lacks them. Floats are combined in f64, along a tree that
// depends on the shape alone, and rounded once.
Tensor reduce(const Tensor& x, const Ints& axes, Fold fold);

// The sum in 64 bits over the count. Integers round toward zero, and are 0 where there is no element.
Tensor mean(const Tensor& x, const Ints& axes);

// The shape of a reduction that keeps its axes, with length 1.
Shape keptShape(Shape shape, const Ints& axes);

// The lowest index, as i64, of the extreme along an axis that is not empty. `extreme` is min or max. A NaN neither
// replaces an earlier element nor is replaced.
Tensor argExtremum(const Tensor& x, int64_t axis, Fold extreme);

struct ScanOptions {
  bool exclusive = false;
  bool reverse = false;
};

// Combines in index order, rounding to the element type after each step.
Tensor scan(const Tensor& x, int64_t axis, Fold fold, ScanOptions options = {});

}  // namespace assay::math
