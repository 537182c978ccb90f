#include "interpreter/value/wide_integer.h"

#include <bit>
#include <cstring>

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

using llvm::APFloat;
using llvm::APInt;

// For a narrower float it is rounded to odd, so that the second rounding sees no false tie.
double toDouble(const APInt& value, bool isSigned, bool isFinal) {
  APFloat real(0.0);
  const bool isExact =
      real.convertFromAPInt(value, isSigned, isFinal ? APFloat::rmNearestTiesToEven : APFloat::rmTowardZero) ==
      APFloat::opOK;
  return std::bit_cast<double>(real.bitcastToAPInt().getZExtValue() | (isFinal || isExact ? 0 : 1));
}

APInt widened(ElementType from, const void* source, int64_t position, ElementType to) {
  if (!from.is(kInexact)) {
    const APInt bits = loadBits(from, source, position);
    return from.storageType().is(kSigned) ? bits.sextOrTrunc(to.bits()) : bits.zextOrTrunc(to.bits());
  }
  double real = 0;
  convertElements(from, static_cast<const std::byte*>(source) + position * from.bytes(), dtype::f64, &real, 1);
  llvm::APSInt integer(to.bits(), to.is(kUnsigned));
  bool isExact = false;
  APFloat(real).convertToInteger(integer, APFloat::rmTowardZero, &isExact);
  return integer;
}

void narrow(const APInt& value, ElementType from, ElementType to, void* target) {
  const bool isSigned = from.is(kSigned);
  if (to.is(kInexact | kBoolean)) {
    const double real = toDouble(value, isSigned, to.component() == dtype::f64);
    return convertElements(dtype::f64, &real, to, target, 1);
  }
  const llvm::APSInt number(value, !isSigned);
  if (number < to.lowestInteger() ||
      llvm::APSInt::compareValues(number, llvm::APSInt::getUnsigned(to.highestInteger())) > 0)
    unsupported("a number of type ", from, " is too large for what is done with it here");
  storeBits(value.trunc(to.bits()), to, target, 0);
}

}  // namespace

APInt loadBits(ElementType type, const void* elements, int64_t position) {
  if (!isWide(type)) {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(elements) + position * type.bytes(), type.bytes());
    return {static_cast<unsigned>(type.bits()), word, /*isSigned=*/false, /*implicitTrunc=*/true};
  }
  const std::string& bytes = static_cast<const std::string*>(elements)[position];
  llvm::SmallVector<uint64_t, 4> words(bytes.size() / 8 + 1);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return {static_cast<unsigned>(type.bits()), words};
}

void storeBits(const APInt& bits, ElementType type, void* elements, int64_t position) {
  if (isWide(type)) {
    static_cast<std::string*>(elements)[position].assign(reinterpret_cast<const char*>(bits.getRawData()),
                                                         (bits.getActiveBits() + 7) / 8);
    return;
  }
  const uint64_t word = type.storageType().is(kSigned) ? bits.getSExtValue() : bits.getZExtValue();
  std::memcpy(static_cast<std::byte*>(elements) + position * type.bytes(), &word, type.bytes());
}

void convertWide(ElementType from, const void* source, ElementType to, void* target, size_t count) {
  for (int64_t i = 0; std::cmp_less(i, count); ++i) {
    if (isWide(to)) {
      storeBits(widened(from, source, i, to), to, target, i);
    } else {
      narrow(loadBits(from, source, i), from, to, static_cast<std::byte*>(target) + i * to.bytes());
    }
  }
}

}  // namespace assay
