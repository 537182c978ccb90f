// Sums of products. The operands are converted to the compute type of `result`; each sum starts from zero, takes its
// terms in index order and is rounded or wrapped to `result` once. Booleans give the "or" of "and"s. Quantized
// elements count as their storage integers. Shapes that do not fit are run-time errors.
#pragma once

#include <span>
#include <string_view>

#include "interpreter/value/tensor.h"

namespace assay::math {

struct DotAxes {
  Ints lhsBatch;
  Ints rhsBatch;
  Ints lhsContracting;  // the last one varies fastest in a sum
  Ints rhsContracting;
};

// The result has the batch axes, then the other axes of `lhs`, then those of `rhs`.
Tensor dotGeneral(const Tensor& lhs, const Tensor& rhs, const DotAxes& axes, ElementType result);

struct Transposed {
  bool lhs = false;
  bool rhs = false;
};

// Multiplies the matrices in the last two axes. The axes before them broadcast by NumPy's rules.
Tensor matrixProduct(const Tensor& lhs, const Tensor& rhs, ElementType result, Transposed transposed = {});

// Of one or two operands, by an equation with an arrow such as "...ij,jk->...ik". Axes under "..." broadcast. A label
// that an operand repeats takes a diagonal, and one that the output repeats makes one.
Tensor einsum(std::string_view equation, std::span<const Tensor> operands, ElementType result);

}  // namespace assay::math
