#include "harness/diff/proof/smt.h"

#include "interpreter/math/scalar.h"

namespace assay::proof {
namespace {

Word binary(std::string_view name, const Word& x, const Word& y) {
  return {concat("(", name, " ", x.text, " ", y.text, ")"), x.bits, x.isSigned};
}

}  // namespace

Truth operator!(const Truth& x) { return {concat("(not ", x.text, ")")}; }

Truth operator&&(const Truth& x, const Truth& y) {
  return x.isNever() || y.isNever() ? Truth() : Truth{concat("(and ", x.text, " ", y.text, ")")};
}

Truth operator||(const Truth& x, const Truth& y) {
  if (x.isNever()) return y;
  return y.isNever() ? x : Truth{concat("(or ", x.text, " ", y.text, ")")};
}

Truth choose(const Truth& condition, const Truth& onTrue, const Truth& onFalse) {
  if (onTrue.text == onFalse.text) return onTrue;
  return {concat("(ite ", condition.text, " ", onTrue.text, " ", onFalse.text, ")")};
}

Word Word::resized(int width) const {
  if (width == bits) return *this;
  if (width < bits) return {concat("((_ extract ", width - 1, " 0) ", text, ")"), width, isSigned};
  return {concat("((_ ", isSigned ? "sign" : "zero", "_extend ", width - bits, ") ", text, ")"), width, isSigned};
}

Word Word::like(int64_t value) const {
  if (bits > 64) return {Word{"", 64, true}.like(value).resized(bits).text, bits, isSigned};
  return {concat("(_ bv", math::zeroExtended(value, bits), " ", bits, ")"), bits, isSigned};
}

Truth Word::bit(int position) const {
  return {concat("(= #b1 ((_ extract ", position, " ", position, ") ", text, "))")};
}

Word wordOf(const Truth& x) { return {concat("(ite ", x.text, " #b1 #b0)")}; }

Word choose(const Truth& condition, const Word& onTrue, const Word& onFalse) {
  return binary("ite " + condition.text, onTrue, onFalse);
}

Word operator-(const Word& x) { return {concat("(bvneg ", x.text, ")"), x.bits, x.isSigned}; }
Word operator~(const Word& x) { return {concat("(bvnot ", x.text, ")"), x.bits, x.isSigned}; }
Word operator+(const Word& x, const Word& y) { return binary("bvadd", x, y); }
Word operator-(const Word& x, const Word& y) { return binary("bvsub", x, y); }
Word operator*(const Word& x, const Word& y) { return binary("bvmul", x, y); }
Word operator/(const Word& x, const Word& y) { return binary(x.isSigned ? "bvsdiv" : "bvudiv", x, y); }
Word operator%(const Word& x, const Word& y) { return binary(x.isSigned ? "bvsrem" : "bvurem", x, y); }
Word operator&(const Word& x, const Word& y) { return binary("bvand", x, y); }
Word operator|(const Word& x, const Word& y) { return binary("bvor", x, y); }
Word operator^(const Word& x, const Word& y) { return binary("bvxor", x, y); }
Word operator<<(const Word& x, const Word& amount) { return binary("bvshl", x, amount); }
Word operator>>(const Word& x, const Word& amount) { return binary(x.isSigned ? "bvashr" : "bvlshr", x, amount); }

Truth operator==(const Word& x, const Word& y) { return {binary("=", x, y).text}; }
Truth operator!=(const Word& x, const Word& y) { return {binary("distinct", x, y).text}; }
Truth operator<(const Word& x, const Word& y) { return {binary(x.isSigned ? "bvslt" : "bvult", x, y).text}; }
Truth operator<=(const Word& x, const Word& y) { return {binary(x.isSigned ? "bvsle" : "bvule", x, y).text}; }
Truth operator>(const Word& x, const Word& y) { return !(x <= y); }
Truth operator>=(const Word& x, const Word& y) { return !(x < y); }

}  // namespace assay::proof
