// An elementwise function on inline scalars of one type, for which all choices have been made.
#pragma once

#include <array>
#include <cstring>

#include "interpreter/value/tensor.h"

namespace assay::math {

struct Width {
  int bits;
};

// Applies a scalar function to `count` consecutive elements of each operand.
using ElementLoop = void (*)(const void* function, const void* const* operands, void* results, size_t count, Width);

struct WordFunction {
  // Keeps the low bits of a word, and extends them to a whole one.
  struct Extension {
    uint64_t operator()(uint64_t word) const { return ((word & mask) ^ sign) - sign; }
    uint64_t mask = ~uint64_t{0};
    uint64_t sign = 0;
  };

  // The operands and the result are inline scalars of their types. A unary function ignores `y`.
  void operator()(const Tensor& x, const Tensor& y, Tensor& result) const {
    std::array<uint64_t, 3> words{};
    std::memcpy(words.data(), x.data(), sizeof(uint64_t));
    std::memcpy(&words[1], y.data(), sizeof(uint64_t));
    words = {widen(words[0]), widen(words[1]), 0};
    const std::array<const void*, 2> operands{words.data(), &words[1]};
    loop(function, operands.data(), &words[2], 1, width);
    words[2] = wrap(words[2]);
    std::memcpy(result.mutableData(), &words[2], sizeof(uint64_t));
  }

  ElementType operandType;
  ElementType resultType;
  Extension widen;
  Extension wrap;
  ElementLoop loop = nullptr;
  const void* function = nullptr;
  Width width{};
};

}  // namespace assay::math
