// Elementwise tf ops. TensorFlow runs with the processor set to read and write denormal f32 and f64 values as zero.
#pragma once

#include <cmath>
#include <limits>

#include "interpreter/ops/elementwise.h"

namespace assay::tf {

// `value`, or zero where it would be denormal in the compute type T.
template <class T, class Value>
decltype(auto) flushed(const Value& value) {
  if constexpr (Complex<Value>) {
    return Value(flushed<T>(value.real()), flushed<T>(value.imag()));
  } else if constexpr (Real<Value> && Inexact<T>) {
    using Part = decltype(std::abs(T()));
    return std::abs(value) < std::numeric_limits<Part>::min() ? std::copysign(Value(), value) : Value(value);
  } else {
    return (value);
  }
}

// A scalar function whose operands and result are flushed.
template <class Function>
struct Flushing {
  template <class T, std::same_as<T>... Others>
    requires std::invocable<const Function&, const T&, const Others&...>
  [[gnu::always_inline]] auto operator()(const T& x, const Others&... others) const {
    return flushed<T>(function(flushed<T>(x), flushed<T>(others)...));
  }

  Function function;
};

template <class Function>
math::Elementwise unary(Function function) {
  return math::Elementwise::unary(Flushing<Function>{std::move(function)});
}

template <class Function>
math::Elementwise binary(Function function) {
  return math::Elementwise::binary(Flushing<Function>{std::move(function)});
}

// With its denormal elements made zero. Those of f16 and the 8-bit floats stay, as they are normal in f32.
Tensor flushDenormals(const Tensor& x);

// For functions that treat a qint type as the integers that store it.
Kernel onStorage(const math::Elementwise& function);

// The complex conjugate; any other tensor itself.
Tensor conjugate(const Tensor& x);

}  // namespace assay::tf
