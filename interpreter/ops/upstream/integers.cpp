// The `arith` and `math` ops on integers.
#include <algorithm>
#include <bit>

#include "interpreter/math/copy.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using upstream::Exact;
using upstream::kSignless;
using upstream::mapWords;
using upstream::Outcome;
using upstream::Word;

constexpr OpTraits kOnWords{.types = kSignless};

// One of the two readings of a word.
using Reading = Exact Word::*;
constexpr Reading kAsSigned = &Word::asSigned;
constexpr Reading kAsUnsigned = &Word::asUnsigned;

Kernel unary(Exact (*function)(Word)) {
  return [function](const Tensor& x) { return mapWords(x, x.type(), [&](Word a) { return Outcome{function(a)}; }); };
}

Kernel binary(std::function<Outcome(Word, Word)> function) {
  return
      [function = std::move(function)](const Tensor& x, const Tensor& y) { return mapWords(x, y, x.type(), function); };
}

// `function` is called on one reading of each operand.
Kernel binary(Reading reading, Exact (*function)(Exact, Exact)) {
  return binary([=](Word x, Word y) { return Outcome{function(x.*reading, y.*reading)}; });
}

// The promises of an op's `overflow` flags.
struct NoWrap {
  explicit NoWrap(OpView& op)
      : asSigned(upstream::hasFlag(op, "overflowFlags", "nsw")),
        asUnsigned(upstream::hasFlag(op, "overflowFlags", "nuw")) {}

  // From the exact results on the signed and on the unsigned readings.
  Outcome wrap(Exact ofSigned, Exact ofUnsigned, int bits) const {
    const Word word(ofSigned, bits);
    return {ofSigned, (asSigned && word.asSigned != ofSigned) || (asUnsigned && word.asUnsigned != ofUnsigned)};
  }

  bool asSigned;
  bool asUnsigned;
};

template <class Operation>
Kernel wrapping(OpView& op) {
  return binary([flags = NoWrap(op)](Word x, Word y) {
    return flags.wrap(Operation()(x.asSigned, y.asSigned), Operation()(x.asUnsigned, y.asUnsigned), x.bits);
  });
}

Kernel shiftLeft(OpView& op) {
  return binary([flags = NoWrap(op)](Word x, Word y) -> Outcome {
    if (y.asUnsigned >= x.bits) return {.poison = true};
    return flags.wrap(x.asSigned << y.asUnsigned, x.asUnsigned << y.asUnsigned, x.bits);
  });
}

template <Reading Read>
Kernel shiftRight(OpView& op) {
  return binary([exact = op.attr("isExact", false)](Word x, Word y) -> Outcome {
    if (y.asUnsigned >= x.bits) return {.poison = true};
    const Exact shifted = x.*Read >> y.asUnsigned;
    return {shifted, exact && shifted << y.asUnsigned != x.*Read};
  });
}

enum class Toward : int8_t { floor = -1, zero = 0, ceiling = 1 };

template <Reading Read, Toward Rounding>
Kernel divide(OpView& op) {
  return binary([exact = Rounding == Toward::zero && op.attr("isExact", false)](Word x, Word y) {
    requireDefined(y.*Read != 0, "integer division by zero");
    Exact quotient = x.*Read / y.*Read;
    requireDefined(Word(quotient, x.bits).*Read == quotient, "the lowest integer divided by -1 overflows");
    const bool inexact = x.*Read % y.*Read != 0;
    const int sign = (x.*Read < 0) == (y.*Read < 0) ? 1 : -1;
    if (inexact && sign == static_cast<int>(Rounding)) quotient += sign;
    return Outcome{quotient, exact && inexact};
  });
}

Exact remainder(Exact x, Exact y) {
  requireDefined(y != 0, "integer division by zero");
  return x % y;
}

// A negative power is the reciprocal, rounded toward zero.
Exact power(Exact base, Exact exponent) {
  requireDefined(base != 0 || exponent >= 0, "zero cannot be raised to a negative power");
  if (exponent < 0 && base != 1 && base != -1) return 0;
  return math::integerPower(static_cast<int64_t>(base), static_cast<uint64_t>(exponent));
}

Exact maximum(Exact x, Exact y) { return std::max(x, y); }
Exact minimum(Exact x, Exact y) { return std::min(x, y); }

Tensors addWithCarry(const Tensor& x, const Tensor& y) {
  return {mapWords(x, y, x.type(), [](Word a, Word b) { return Outcome{a.asUnsigned + b.asUnsigned}; }),
          mapWords(x, y, dtype::i1, [](Word a, Word b) { return Outcome{(a.asUnsigned + b.asUnsigned) >> a.bits}; })};
}

// The low and the high half of the product.
template <Reading Read>
Tensors multiplyExtended(const Tensor& x, const Tensor& y) {
  return {mapWords(x, y, x.type(), [](Word a, Word b) { return Outcome{a.*Read * b.*Read}; }),
          mapWords(x, y, x.type(), [](Word a, Word b) { return Outcome{a.*Read * b.*Read >> a.bits}; })};
}

// The predicates are eq, ne, then lt, le, gt and ge for signed and again for unsigned.
Kernel compare(OpView& op) {
  const auto predicate = op.attr<int64_t>("predicate");
  verify(predicate >= 0 && predicate < 10, "there is no predicate ", predicate);
  const Reading reading = predicate < 6 ? kAsSigned : kAsUnsigned;
  return [reading, relation = predicate < 6 ? predicate : predicate - 4](const Tensor& x, const Tensor& y) {
    return mapWords(x, y, dtype::i1, [&](Word first, Word second) {
      const Exact a = first.*reading;
      const Exact b = second.*reading;
      return Outcome{std::array{a == b, a != b, (a < b), a <= b, (a > b), a >= b}[relation] ? 1 : 0};
    });
  };
}

template <Reading Read>
Kernel resize(OpView& op) {
  return [type = upstream::resultElement(op, kSignless)](const Tensor& x) {
    return mapWords(x, type, [](Word word) { return Outcome{word.*Read}; });
  };
}

Kernel truncate(OpView& op) {
  return [type = upstream::resultElement(op, kSignless), flags = NoWrap(op)](const Tensor& x) {
    return mapWords(x, type, [&](Word word) { return flags.wrap(word.asSigned, word.asUnsigned, type.bits()); });
  };
}

Tensor select(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
  if (condition.rank() > 0) return math::select(condition, onTrue, onFalse);
  return scalarBoolean(condition) ? onTrue : onFalse;
}

uint64_t bitsOf(Word word) { return static_cast<uint64_t>(word.asUnsigned); }

}  // namespace

void addUpstreamIntegers(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  ops.add("arith.addi", wrapping<std::plus<>>, kOnWords, Fact::sum);
  ops.add("arith.addui_extended", addWithCarry, kOnWords);
  ops.add("arith.andi", binary(kAsSigned, [](Exact x, Exact y) { return x & y; }), kOnWords);
  ops.add("arith.ceildivsi", divide<kAsSigned, Toward::ceiling>, kOnWords, dividesBy({1}));
  ops.add("arith.ceildivui", divide<kAsUnsigned, Toward::ceiling>, kOnWords, dividesBy({1}));
  ops.add("arith.cmpi", compare, kOnWords, Fact::comparison);
  ops.add("arith.divsi", divide<kAsSigned, Toward::zero>, kOnWords, dividesBy({1}));
  ops.add("arith.divui", divide<kAsUnsigned, Toward::zero>, kOnWords, dividesBy({1}));
  ops.add("arith.extsi", resize<kAsSigned>, kOnWords, Fact::conversion);
  ops.add("arith.extui", resize<kAsUnsigned>, kOnWords, Fact::conversion);
  ops.add("arith.floordivsi", divide<kAsSigned, Toward::floor>, kOnWords, dividesBy({1}));
  ops.add("arith.index_cast", resize<kAsSigned>, kOnWords, Fact::conversion);
  ops.add("arith.index_castui", resize<kAsUnsigned>, kOnWords, Fact::conversion);
  ops.add("arith.maxsi", binary(kAsSigned, maximum), kOnWords, Fact::extremum);
  ops.add("arith.maxui", binary(kAsUnsigned, maximum), kOnWords, Fact::extremum);
  ops.add("arith.minsi", binary(kAsSigned, minimum), kOnWords, Fact::extremum);
  ops.add("arith.minui", binary(kAsUnsigned, minimum), kOnWords, Fact::extremum);
  ops.add("arith.muli", wrapping<std::multiplies<>>, kOnWords);
  ops.add("arith.mulsi_extended", multiplyExtended<kAsSigned>, kOnWords);
  ops.add("arith.mului_extended", multiplyExtended<kAsUnsigned>, kOnWords);
  ops.add("arith.ori", binary(kAsSigned, [](Exact x, Exact y) { return x | y; }), kOnWords);
  ops.add("arith.remsi", binary(kAsSigned, remainder), kOnWords, dividesBy({1}));
  ops.add("arith.remui", binary(kAsUnsigned, remainder), kOnWords, dividesBy({1}));
  ops.add("arith.select", select, {.types = kBoolean}, Flow::select);
  ops.add("arith.shli", shiftLeft, kOnWords);
  ops.add("arith.shrsi", shiftRight<kAsSigned>, kOnWords);
  ops.add("arith.shrui", shiftRight<kAsUnsigned>, kOnWords);
  ops.add("arith.subi", wrapping<std::minus<>>, kOnWords, Fact::sum);
  ops.add("arith.trunci", truncate, kOnWords, Fact::conversion);
  ops.add("arith.xori", binary(kAsSigned, [](Exact x, Exact y) { return x ^ y; }), kOnWords);
  ops.add("math.absi", unary([](Word x) { return std::max(x.asSigned, -x.asSigned); }), kOnWords, bendsAt({0}));
  ops.add("math.ctlz", unary([](Word x) -> Exact { return x.bits - std::bit_width(bitsOf(x)); }), kOnWords);
  ops.add("math.ctpop", unary([](Word x) -> Exact { return std::popcount(bitsOf(x)); }), kOnWords);
  ops.add("math.cttz", unary([](Word x) -> Exact { return std::min(std::countr_zero(bitsOf(x)), x.bits); }), kOnWords);
  ops.add("math.ipowi", binary(kAsSigned, power), kOnWords);
}

}  // namespace assay
