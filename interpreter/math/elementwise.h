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

#include "interpreter/math/word_function.h"
#include "interpreter/value/convert.h"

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
  struct Loop {
    ElementLoop run = nullptr;
    ElementType result;
  };
  using Loops = std::array<Loop, 8>;
  template <size_t, class T>
  using Repeated = const T&;

  Elementwise(size_t arity, const Loops* loops, const void* function, void (*destroy)(const void*));

  template <class Function, class T, size_t... I>
  static constexpr Loop loopOver() {
    constexpr bool kTakesWidth = std::is_invocable_v<const Function&, Repeated<I, T>..., Width>;
    if constexpr (kTakesWidth || std::is_invocable_v<const Function&, Repeated<I, T>...>) {
      using Invocation = std::conditional_t<kTakesWidth, std::invoke_result<const Function&, Repeated<I, T>..., Width>,
                                            std::invoke_result<const Function&, Repeated<I, T>...>>;
      using Result = std::remove_cvref_t<typename Invocation::type>;
      const auto run = [](const void* erased, const void* const* operands, void* __restrict results, size_t count,
                          [[maybe_unused]] Width width) {
        const auto& function = *static_cast<const Function*>(erased);
        const std::array in{static_cast<const T*>(operands[I])...};
        auto* out = static_cast<Result*>(results);
        for (size_t i = 0; i < count; ++i) {
          if constexpr (kTakesWidth) {
            out[i] = function(in[I][i]..., width);
          } else {
            out[i] = function(in[I][i]...);
          }
        }
      };
      return {run, elementTypeOf<Result>()};
    } else {
      return {};
    }
  }

  template <class F, size_t... I>
  static Elementwise of(F function, std::index_sequence<I...> /*operands*/) {
    static constexpr Loops kLoops{loopOver<F, bool, I...>(),       loopOver<F, int64_t, I...>(),
                                  loopOver<F, uint64_t, I...>(),   loopOver<F, float, I...>(),
                                  loopOver<F, double, I...>(),     loopOver<F, Complex64, I...>(),
                                  loopOver<F, Complex128, I...>(), loopOver<F, std::string, I...>()};
    return {sizeof...(I), &kLoops, new F(std::move(function)), [](const void* f) { delete static_cast<const F*>(f); }};
  }

  const Loop& loopFor(ElementType type) const;

  size_t arity_;
  const Loops* loops_;
  std::shared_ptr<const void> function_;
};

}  // namespace assay::math
