// The loops under every contraction and convolution. Operands are read through tables of offsets, so no layout needs a
// copy. Each output starts from zero and adds its products in table order, so that blocks and threads change no bit.
// A sum that is NaN is the positive quiet one, since which of two NaNs survives depends on the instructions.
#pragma once

#include <span>

#include "interpreter/value/tensor.h"

namespace assay::math {

// The element (row, column) is at the row-major position start + rows[row] + columns[column] of the tensor.
struct MatrixView {
  const Tensor& tensor;
  std::span<const int64_t> rows;
  std::span<const int64_t> columns;
  int64_t start = 0;
};

// What the operands and the target below must hold for results of this type: its compute type, or a 32-bit integer
// where that wraps alike.
ElementType accumulatorType(ElementType result);

// sum(index[axis] * strides[axis]) for each index of `shape`, in row-major order.
Ints offsetTable(std::span<const int64_t> shape, std::span<const int64_t> strides);

// target[start + i * rowStride + j] = the sum over k of lhs(i, k) * rhs(k, j).
void multiplyMatrices(const MatrixView& lhs, const MatrixView& rhs, Tensor& target, int64_t start, int64_t rowStride);

// Each element of `lhs` starts a run of as many channels as the matrix `rhs` has columns.
// target[start + i * channels + channel] = the sum over k of lhs(i, k)[channel] * rhs[k, channel].
void multiplyChannels(const MatrixView& lhs, const Tensor& rhs, Tensor& target, int64_t start);

// Calls `visitor.template operator()<T>()` with the C++ type that stores an accumulator type.
template <class Visitor>
void withAccumulator(ElementType type, Visitor visitor) {
  if (type == dtype::f32) return visitor.template operator()<float>();
  if (type == dtype::f64) return visitor.template operator()<double>();
  if (type == dtype::i32) return visitor.template operator()<int32_t>();
  if (type == dtype::i64) return visitor.template operator()<int64_t>();
  if (type == dtype::c64) return visitor.template operator()<Complex64>();
  return visitor.template operator()<Complex128>();
}

}  // namespace assay::math
