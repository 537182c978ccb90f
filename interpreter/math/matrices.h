// A tensor as a batch of f64 or complex<f64> matrices, for the loops behind decompose.h.
#pragma once

#include "interpreter/math/axes.h"
#include "interpreter/value/convert.h"

namespace assay::math {

template <class T>
struct Matrices {
  explicit Matrices(const Tensor& x) : tensor(convert(x, elementTypeOf<T>())) {
    requireRankAtLeast(x, 2, "a batch of matrices");
    batch.assign(x.shape().begin(), x.shape().end() - 2);
    rows = x.dim(-2);
    columns = x.dim(-1);
    count = x.size() == 0 ? 0 : elementCount(batch);
    data = tensor.mutableElements<T>().data();
  }
  Matrices(const Matrices&) = delete;
  Matrices& operator=(const Matrices&) = delete;

  T& operator()(int64_t matrix, int64_t row, int64_t column) { return data[(matrix * rows + row) * columns + column]; }

  // Zeros with this batch shape and then the given axes.
  Tensor zeros(std::initializer_list<int64_t> axes, ElementType type = elementTypeOf<T>()) const {
    Shape shape = batch;
    shape.insert(shape.end(), axes);
    return {type, shape};
  }

  void requireSquare() const { require(rows == columns, "the matrices of shape ", tensor.shape(), " must be square"); }

  void setDiagonalToOne() {
    for (int64_t n = 0; n < count; ++n) {
      for (int64_t i = 0; i < std::min(rows, columns); ++i) (*this)(n, i, i) = 1;
    }
  }

  Tensor tensor;
  Shape batch;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t count = 0;  // none if they are empty
  T* data = nullptr;
};

// Calls `visitor.template operator()<T>()` with double or Complex128.
template <class Visitor>
decltype(auto) withWideType(ElementType type, Visitor visitor) {
  verify(type.is(kInexact), "does not take elements of type ", type);
  return type.is(kComplex) ? visitor.template operator()<Complex128>() : visitor.template operator()<double>();
}

}  // namespace assay::math
