// Elementwise ops of `arith` and `math` on signless integers, which each op reads as signed or as unsigned.
#pragma once

#include <functional>

#include "interpreter/exec/registry.h"

namespace assay::upstream {

inline constexpr TypeSet kSignless = kBoolean | kSigned;

// Holds the sum or the signed product of any two words.
using Exact = __int128;

// An integer of `bits` bits, read both ways.
struct Word {
  Word(Exact value, int bits);

  Exact asSigned;
  Exact asUnsigned;
  int bits;
};

// `value` wraps to the type of the result.
struct Outcome {
  Exact value = 0;
  bool poison = false;
};

// The result has the operands' shape.
Tensor mapWords(const Tensor& x, ElementType type, const std::function<Outcome(Word)>& function);
Tensor mapWords(const Tensor& x, const Tensor& y, ElementType type, const std::function<Outcome(Word, Word)>& function);

// The declared element type of the first result, which must be in `types`.
ElementType resultElement(const OpView& op, TypeSet types);

// Whether a set such as #arith.overflow<nsw, nuw> has this flag.
bool hasFlag(OpView& op, std::string_view attribute, std::string_view flag);

}  // namespace assay::upstream
