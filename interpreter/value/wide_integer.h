// Integers of any width as APInts. One of over 64 bits is stored as a string of its bytes, lowest first and without
// trailing zeros, so that equal numbers are equal strings. Whatever moves elements moves these too.
#pragma once

#include <llvm/ADT/APInt.h>

#include "interpreter/value/tensor.h"

namespace assay {

// Beyond this, one division or power could outlast a run's budget.
inline constexpr int kMostIntegerBits = 16384;

inline bool isWide(ElementType type) { return type.is(kInteger) && type.storage() == Storage::string; }

// The bits of an element of an integer or a real type, among consecutive ones.
llvm::APInt loadBits(ElementType type, const void* elements, int64_t position);
// `bits` has the type's width.
void storeBits(const llvm::APInt& bits, ElementType type, void* elements, int64_t position);

// convertElements where a side is wide. Code that reads a wide integer as one of 64 bits would lose some unseen, so
// a number that another integer type cannot hold is unsupported.
void convertWide(ElementType from, const void* source, ElementType to, void* target, size_t count);

}  // namespace assay
