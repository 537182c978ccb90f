// Triangular systems, for the op and for the LAPACK routine.
#pragma once

#include "interpreter/math/decompose.h"
#include "interpreter/ops/hlo/constraints.h"

namespace assay::hlo {

// op(a) * x = b, or x * op(a) = b.
struct TriangularSystem {
  enum class Transpose : uint8_t { none, plain, adjoint };

  TensorTypes rule(const TensorTypes& in) const;
  Tensor solve(const Tensor& a, const Tensor& b) const;

  bool leftSide;
  math::Triangle triangle;
  Transpose transpose;
};

}  // namespace assay::hlo
