// Eigenvalues of general square matrices, in the last two axes, computed in f64 and rounded once. No order of the
// values is promised, so all results are marked as unspecified. A matrix on which the iteration fails gives NaN.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// In complex<f64>. The vectors are columns of length 1.
struct Eigenpairs {
  // The phase of a complex vector follows the rounding, so `inOwnPrecision` iterates in complex<f32> on that type.
  explicit Eigenpairs(const Tensor& x, bool inOwnPrecision = false);
  Tensor values;
  Tensor vectors;
};

// x = vectors * form * adjoint(vectors), in the type of x. The form is upper triangular, but for blocks of two rows
// where a real matrix has complex eigenvalues.
struct Schur {
  explicit Schur(const Tensor& x);
  Tensor form;
  Tensor vectors;
  Tensor values;  // in complex<f64>, as they stand along the diagonal
};

}  // namespace assay::math
