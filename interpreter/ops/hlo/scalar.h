// The scalar functions that both the elementwise ops and the recognised bodies of reductions apply.
#pragma once

#include <utility>

#include "interpreter/math/scalar.h"

namespace assay::hlo {

template <class T>
concept Bits = Boolean<T> || Integer<T>;
template <class T>
concept Element = Boolean<T> || Numeric<T>;

struct Add {
  template <Element T>
  T operator()(T x, T y) const {
    return static_cast<T>(x + y);
  }
};

struct Multiply {
  template <Element T>
  T operator()(T x, T y) const {
    if constexpr (Complex<T>) {
      // As XLA does, without C's recovery of infinities.
      return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
    } else if constexpr (Boolean<T>) {
      return x && y;
    } else {
      return x * y;
    }
  }
};

// NaN wins, -0 is below +0, and complex numbers are ordered by their real parts first.
template <bool Largest>
struct Extremum {
  template <Element T>
  T operator()(T x, T y) const {
    if constexpr (Complex<T>) {
      const std::pair a(x.real(), x.imag());
      const std::pair b(y.real(), y.imag());
      return (Largest ? a >= b : a <= b) ? x : y;
    } else if constexpr (Boolean<T>) {
      return Largest ? x || y : x && y;
    } else {
      return Largest ? math::maximum(x, y) : math::minimum(x, y);
    }
  }
};
using Maximum = Extremum<true>;
using Minimum = Extremum<false>;

struct And {
  template <Bits T>
  T operator()(T x, T y) const {
    return static_cast<T>(x & y);
  }
};

struct Or {
  template <Bits T>
  T operator()(T x, T y) const {
    return static_cast<T>(x | y);
  }
};

struct Xor {
  template <Bits T>
  T operator()(T x, T y) const {
    return static_cast<T>(x ^ y);
  }
};

}  // namespace assay::hlo
