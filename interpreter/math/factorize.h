// Matrix factorizations in the packed forms, and with the signs and pivots, that LAPACK gives. Each works on the
// matrices in the last two axes, in f64, and rounds once. Shapes that do not fit are run-time errors.
//
// A reflector is I - scale * v * adjoint(v), where v starts with a 1 that is not stored. A status is an i32 for each
// matrix: 0, or the position, counted from 1, of the pivot that failed.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// The matrices with the factor in their lower triangle, and the statuses.
Tensors packedCholesky(const Tensor& x);
// The factors, the row (from 1) that each row was swapped with, and the statuses.
Tensors packedLu(const Tensor& x);
// R with the reflectors below it, the original place (from 1) of each column, and the reflectors' scales.
Tensors packedQr(const Tensor& x, bool pivoting);
// The Hessenberg form with the reflectors below it, and their scales.
Tensors packedHessenberg(const Tensor& x);
// Q * y, or adjoint(Q) * y, where Q is the product of the reflectors that packedQr gives.
Tensor applyReflectors(const Tensor& packed, const Tensor& scales, const Tensor& y, bool adjoint);

// The solutions and the statuses. The first of `below` and the last of `above` are not read.
Tensors solveTridiagonalWithPivots(const Tensor& below, const Tensor& diagonal, const Tensor& above, const Tensor& b);

}  // namespace assay::math
