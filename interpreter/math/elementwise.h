// Applies a scalar function to every element of operands that broadcast together and share an element type.
//
//   const auto exp = Elementwise::unary([](Inexact auto x) { return std::exp(wide(x)); });
//
// The function is called with the compute type (bool, int64_t, uint64_t, float, double, Complex64, Complex128 or
// std::string) and must constrain its parameters with concepts: the types that it accepts are those that the op takes.
// A last parameter of type Width receives the bits of the element type. What it returns is rounded or wrapped once to
// the operands' element type; but bool gives i1, a real from complex operands their component type, and a complex
// number from real operands the complex type. Signed arithmetic wraps.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "interpreter/math/element_loop.h"

namespace assay::math {

// In f64, where transcendentals are evaluated.
inline double wide(double x) { return x; }
inline Complex128 wide(Complex128 x) { return x; }

// One function from several lambdas.
template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};
template <class... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

class Elementwise {
 public:
  template <class Function>
  static Elementwise unary(Function function) {
    return of(std::move(function), std::make_index_sequence<1>());
  }
  template <class Function>
  static Elementwise binary(Function function) {
    return of(std::move(function), std::make_index_sequence<2>());
  }
  template <class Function>
  static Elementwise ternary(Function function) {
    return of(std::move(function), std::make_index_sequence<3>());
  }

  size_t arity() const { return arity_; }
  // The categories of element type that the function accepts.
  TypeSet types() const;
  // What it gives for operands of the type; `none` if it does not take them.
  ElementType resultFor(ElementType type) const;

  // `spent` may point to one of the operands, whose elements the result then takes over if it can.
  Tensor apply(std::span<const Tensor* const> operands, Tensor* spent = nullptr) const;
  template <std::same_as<Tensor>... Operands>
  Tensor operator()(const Operands&... operands) const {
    return apply(std::array{&operands...});
  }
  template <std::same_as<Tensor>... Others>
  Tensor operator()(Tensor&& first, const Others&... others) const {
    return apply(std::array{&std::as_const(first), &others...}, &first);
  }
  // Valid while a copy of this lives. None for three operands, or where an element needs more than extending.
  std::optional<WordFunction> onWords(ElementType type) const;

 private:
  friend class Pipeline;
  using Loops = std::array<ElementLoop, 8>;

  Elementwise(size_t arity, const Loops* loops, const void* function, void (*destroy)(const void*));

  template <class F, size_t... I>
  static Elementwise of(F function, std::index_sequence<I...> /*operands*/) {
    static constexpr Loops kLoops{ElementLoops<F, bool, I...>::get(),       ElementLoops<F, int64_t, I...>::get(),
                                  ElementLoops<F, uint64_t, I...>::get(),   ElementLoops<F, float, I...>::get(),
                                  ElementLoops<F, double, I...>::get(),     ElementLoops<F, Complex64, I...>::get(),
                                  ElementLoops<F, Complex128, I...>::get(), ElementLoops<F, std::string, I...>::get()};
    return {sizeof...(I), &kLoops, new F(std::move(function)), [](const void* f) { delete static_cast<const F*>(f); }};
  }

  const ElementLoop& loopFor(ElementType type) const;

  size_t arity_;
  const Loops* loops_;
  std::shared_ptr<const void> function_;
};

}  // namespace assay::math
