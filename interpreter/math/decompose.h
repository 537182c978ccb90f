// Linear algebra on each matrix in the last two axes of a float or complex tensor, computed in f64 and rounded once.
// Shapes that do not fit are run-time errors.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// Swaps the last two axes, of elements of any type.
Tensor transposeMatrices(const Tensor& x);
Tensor conjugate(const Tensor& x);
// Both at once.
Tensor adjoint(const Tensor& x);

// L with L * adjoint(L) = x, from the lower triangle of x. Where x is not positive definite, L's triangle is NaN.
Tensor cholesky(const Tensor& x);

struct Triangle {
  bool lower = true;          // the other half is not read
  bool unitDiagonal = false;  // nor is the diagonal
};

// x with a * x = b. The batch axes broadcast. A zero on the diagonal gives infinities and NaN.
Tensor solveTriangular(const Tensor& a, const Tensor& b, Triangle triangle);

// Gaussian elimination with partial pivoting: row i of L * U is row permutation[i] of x.
struct Lu {
  explicit Lu(const Tensor& x);

  // x with matrix * x = b, in b's type and for its batch shape, which must be the matrix's.
  Tensor solve(const Tensor& b) const;

  // These four are in f64 or complex<f64>.
  Tensor factors;          // U, and below the diagonal L, whose own diagonal is ones
  Tensor determinantSign;  // of modulus 1, or 0
  Tensor logDeterminant;   // of the modulus
  Tensor determinant;
  Tensor permutation;     // i64
  bool singular = false;  // some pivot is zero
};

// By Householder reflections, with the signs that LAPACK and Eigen give.
struct Qr {
  Qr(const Tensor& x, bool fullMatrices);
  Tensor q;
  Tensor r;
};

// x = u * diagonal(values) * adjoint(v), the values falling. The vectors are marked as unspecified, as their signs are.
// A matrix that is not finite gives NaN.
struct Svd {
  enum class Vectors : uint8_t { none, thin, full };
  Svd(const Tensor& x, Vectors vectors);
  Tensor values;  // in the type of x, like the rest
  Tensor u;
  Tensor v;
};

// Of the Hermitian matrix with the lower triangle of x. The values rise, and the vectors are columns, marked likewise.
struct HermitianEigen {
  explicit HermitianEigen(const Tensor& x);
  Tensor values;
  Tensor vectors;
  bool converged = true;
};

}  // namespace assay::math
