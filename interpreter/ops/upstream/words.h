// What the ops of MLIR's own dialects share: signless integers, which each op reads as signed or as unsigned, and
// flags.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay::upstream {

inline constexpr TypeSet kSignless = kBoolean | kSigned;

// Holds the sum or the signed product of any two words.
using Exact = __int128;

// An integer of up to 64 bits, read both ways.
struct Word {
  Word(Exact value, int bits);

  Exact asSigned;
  Exact asUnsigned;
  int bits;
};

// The same bits in a type whose numbers are that reading of them.
Tensor readAs(const Tensor& x, bool isSigned);

// The declared element type of the first result, which must be in `types`.
ElementType resultElement(const OpView& op, TypeSet types);

// Whether a set such as #arith.overflow<nsw, nuw>, or an enum such as #tosa.nan_mode<IGNORE>, has this flag.
bool hasFlag(OpView& op, std::string_view attribute, std::string_view flag);

// The kernel, for operands that must have one shape.
Kernel onOneShape(const Kernel& kernel);

}  // namespace assay::upstream
