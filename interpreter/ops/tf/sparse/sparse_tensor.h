// Sparse tensors, which list the index and the value of each entry beside the dense shape.
#pragma once

#include <span>

#include "interpreter/value/tensor.h"

namespace assay::tf {

struct SparseTensor {
  // A matrix of indices, a vector of values and a vector of dimensions, whose lengths must agree.
  SparseTensor(const Tensor& indexMatrix, Tensor entryValues, const Tensor& denseShape);
  SparseTensor(Ints indices, Tensor values, Shape shape)
      : indices(std::move(indices)), values(std::move(values)), shape(std::move(shape)) {}

  int64_t count() const { return values.size(); }
  int64_t rank() const { return std::ssize(shape); }
  std::span<const int64_t> index(int64_t entry) const { return std::span(indices).subspan(entry * rank(), rank()); }
  // Each entry's index along one axis.
  Ints coordinates(int64_t axis) const;

  void requireInside() const;
  // Some ops need the dense shape's number of elements to fit in 64 bits.
  void requireCountable() const;
  // In row-major order, without repeats.
  void requireOrdered() const;

  // The entries' numbers in the row-major order of their indices. Repeats keep their order.
  Ints rowMajorOrder() const;
  SparseTensor take(const Ints& entries) const;
  SparseTensor ordered() const { return take(rowMajorOrder()); }
  // The same entries under only these axes.
  SparseTensor project(const Ints& axes) const;
  // Numbers the runs of entries that have the same index.
  Ints runs() const;

  Tensor indexMatrix() const;
  Tensors results() const;

  Ints indices;
  Tensor values;
  Shape shape;
};

}  // namespace assay::tf
