// Tridiagonal systems, solved in the element type itself: which pivots count as zero depends on its precision.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

enum class Pivoting : uint8_t {
  none,
  partial,
  // As LAPACK's lagtf and lagts: rows are compared by their scales, and a pivot that would overflow is nudged.
  perturbed,
};

// The diagonals have the shape of `b` without its last axis. The first of `below` and the last of `above` are not read.
// Unless pivots are perturbed, a system with a pivot of zero gives NaN.
Tensor solveTridiagonal(const Tensor& below, const Tensor& diagonal, const Tensor& above, const Tensor& b,
                        Pivoting pivoting);

}  // namespace assay::math
