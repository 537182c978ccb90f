// The loops that are compiled for a scalar function and one compute type.
#pragma once

#include <array>
#include <cstring>

#include "interpreter/math/cpu.h"
#include "interpreter/math/word_function.h"
#include "interpreter/value/convert.h"

namespace assay::math {

struct ElementLoop {
  // Applies the function to `count` consecutive elements of each operand. The results may overlap none of them.
  void (*run)(const void* function, const void* const* operands, void* results, size_t count, Width) = nullptr;
  WordFunction::Call onWords = nullptr;  // unless there are three operands, or an element is wider than a word
  ElementType result;
};

// A function that does not vectorise, and one that does: on floats it gives the same result, or else NaN.
template <class Function, class Quick>
struct QuickFirst : Function {
  Quick quick;
};

template <class Function, class T, size_t... I>
class ElementLoops {
 public:
  // Empty if the function does not take the type.
  static constexpr ElementLoop get() {
    if constexpr (kTakesWidth || std::is_invocable_v<const Function&, Operand<I>...>) {
      using Result = decltype(at(std::declval<const Function&>(), Width(), std::declval<Operand<I>>()...));
      ElementLoop loop{.run = run<Result>, .result = elementTypeOf<Result>()};
      if constexpr (sizeof...(I) <= 2 && std::is_arithmetic_v<T> && sizeof(Result) <= sizeof(uint64_t))
        loop.onWords = onWords<Result>;
      return loop;
    } else {
      return {};
    }
  }

 private:
  template <size_t>
  using Operand = const T&;
  static constexpr bool kTakesWidth = std::is_invocable_v<const Function&, Operand<I>..., Width>;

  [[gnu::always_inline]] static auto at(const Function& function, [[maybe_unused]] Width width, Operand<I>... x) {
    if constexpr (kTakesWidth) {
      return function(x..., width);
    } else {
      return function(x...);
    }
  }

  template <class Result>
  static uint64_t onWords(const void* function, uint64_t x, uint64_t y, Width width) {
    std::array<T, 2> operands{};
    std::memcpy(operands.data(), &x, sizeof(T));
    std::memcpy(&operands[1], &y, sizeof(T));
    const Result result = at(*static_cast<const Function*>(function), width, operands[I]...);
    uint64_t word = 0;
    std::memcpy(&word, &result, sizeof(Result));
    return word;
  }

  // With `Looks`, returns whether a result is NaN.
  template <class Result, bool Looks>
  [[gnu::always_inline]] static bool map(const void* function, const void* const* operands, void* __restrict results,
                                         size_t count, Width width) {
    const std::array in{static_cast<const T*>(operands[I])...};
    auto* out = static_cast<Result*>(results);
    std::conditional_t<sizeof(Result) == sizeof(int64_t), int64_t, int32_t> anyNaN = 0;
    for (size_t i = 0; i < count; ++i) {
      const auto& scalar = *static_cast<const Function*>(function);
      if constexpr (Looks && requires { scalar.quick; }) {
        out[i] = scalar.quick(in[I][i]...);
      } else {
        out[i] = at(scalar, width, in[I][i]...);
      }
      if constexpr (Looks && Real<Result>) anyNaN |= __builtin_isnan(out[i]) ? -1 : 0;
    }
    return anyNaN != 0;
  }

  // Which of two NaNs survives depends on the instructions, so the portable loop has the last word on them.
  template <class Result>
  static void run(const void* function, const void* const* operands, void* results, size_t count, Width width) {
#ifdef __x86_64__
    if constexpr (std::same_as<T, float> && std::is_arithmetic_v<Result>) {
      const Vectors vectors = vectorsInUse();
      if (vectors == Vectors::avx512 && !runWithAvx512<map<Result, true>>(function, operands, results, count, width))
        return;
      if (vectors == Vectors::avx2 && !runWithAvx2<map<Result, true>>(function, operands, results, count, width))
        return;
    }
#endif
    map<Result, false>(function, operands, results, count, width);
  }
};

}  // namespace assay::math
