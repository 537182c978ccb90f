// The principal square root and logarithm of each square matrix in the last two axes, computed in complex<f64> from
// its Schur form and rounded once. Where there is none of the matrix's type, the result is marked as unspecified.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

Tensor matrixSquareRoot(const Tensor& x);
Tensor matrixLogarithm(const Tensor& x);

}  // namespace assay::math
