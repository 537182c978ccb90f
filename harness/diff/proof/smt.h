// Expressions of SMT-LIB's logic of bit vectors, written as C++.
#pragma once

#include <cstdint>
#include <string>

namespace assay::proof {

struct Truth {
  bool isNever() const { return text == "false"; }

  std::string text = "false";
};

Truth operator!(const Truth& x);
Truth operator&&(const Truth& x, const Truth& y);
Truth operator||(const Truth& x, const Truth& y);
Truth choose(const Truth& condition, const Truth& onTrue, const Truth& onFalse);

// An operator reads both operands as its first is read, and gives that kind of word.
struct Word {
  Word asSigned() const { return {text, bits, true}; }
  Word asUnsigned() const { return {text, bits, false}; }
  // Extended as it is read, or truncated.
  Word resized(int width) const;
  // A number of the same kind.
  Word like(int64_t value) const;
  Truth bit(int position) const;

  std::string text;
  int bits = 1;
  bool isSigned = false;
};

Word wordOf(const Truth& x);
Word choose(const Truth& condition, const Word& onTrue, const Word& onFalse);

Word operator-(const Word& x);
Word operator~(const Word& x);
Word operator+(const Word& x, const Word& y);
Word operator-(const Word& x, const Word& y);
Word operator*(const Word& x, const Word& y);
// Toward zero. The lowest value over -1 wraps.
Word operator/(const Word& x, const Word& y);
Word operator%(const Word& x, const Word& y);
Word operator&(const Word& x, const Word& y);
Word operator|(const Word& x, const Word& y);
Word operator^(const Word& x, const Word& y);
// The amount is unsigned, and may shift every bit out.
Word operator<<(const Word& x, const Word& amount);
Word operator>>(const Word& x, const Word& amount);

Truth operator==(const Word& x, const Word& y);
Truth operator!=(const Word& x, const Word& y);
Truth operator<(const Word& x, const Word& y);
Truth operator<=(const Word& x, const Word& y);
Truth operator>(const Word& x, const Word& y);
Truth operator>=(const Word& x, const Word& y);

}  // namespace assay::proof
