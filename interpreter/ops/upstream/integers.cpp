// The `arith`, `math` and `index` ops on integers of any width.
#include <algorithm>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/ops/constant.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/wide_integer.h"

namespace assay {
namespace {

using llvm::APInt;
using math::Elementwise;
using upstream::kSignless;

constexpr OpTraits kOnWords{.types = kSignless};

struct Outcome {
  Outcome(APInt value, bool isPoison = false) : value(std::move(value)), isPoison(isPoison) {}

  APInt value;
  bool isPoison;
};
using Function = std::function<Outcome(const APInt&, const APInt&)>;

Tensor mapIntegers(const Tensor& x, const Tensor& y, ElementType type, const Function& function) {
  math::verifySameType(x, y);
  math::requireSameShape(x, y);
  verify(x.type().bits() > 0, "does not take ", x);
  Tensor result = Tensor::uninitialized(type, x.shape());
  void* const out = result.mutableData();
  MarkBuffer marks(result.size());
  for (int64_t at = 0; at < result.size(); ++at) {
    const Outcome outcome = function(loadBits(x.type(), x.data(), at), loadBits(y.type(), y.data(), at));
    storeBits(outcome.value, type, out, at);
    if (outcome.isPoison) marks.set(at, Mark::poison);
  }
  marks.moveTo(result);
  return result;
}

Kernel unary(const OpView& op, std::function<Outcome(const APInt&)> function) {
  const Function ofFirst = [function = std::move(function)](const APInt& x, const APInt&) { return function(x); };
  return [ofFirst, type = op.resultType().element](const Tensor& x) { return mapIntegers(x, x, type, ofFirst); };
}

Kernel binary(const OpView& op, Function function) {
  return [function = std::move(function), type = op.resultType().element](const Tensor& x, const Tensor& y) {
    return mapIntegers(x, y, type, function);
  };
}

// `fast` gives the same as `function` from integers that are sign-extended to 64 bits.
template <class Fast>
Kernel binary(const OpView& op, Function function, Fast fast) {
  const ElementType type = op.operandType(0).element;
  if (!type.is(kSigned) || isWide(type)) return binary(op, std::move(function));
  const auto loops = Elementwise::binary([fast]<std::same_as<int64_t> T>(T x, T y) { return fast(x, y); });
  declareElementwise(op, loops);
  return upstream::onOneShape(elementwiseKernel(loops));
}

template <class Operation>
Kernel plain(OpView& op) {
  return binary(op, Operation(), Operation());
}

// The promises of an op's `overflow` flags.
struct NoWrap {
  explicit NoWrap(OpView& op)
      : asSigned(upstream::hasFlag(op, "overflowFlags", "nsw")),
        asUnsigned(upstream::hasFlag(op, "overflowFlags", "nuw")) {}

  bool isBroken(bool wrapsSigned, bool wrapsUnsigned) const {
    return (asSigned && wrapsSigned) || (asUnsigned && wrapsUnsigned);
  }

  bool asSigned;
  bool asUnsigned;
};

using Overflowing = APInt (APInt::*)(const APInt&, bool&) const;

template <Overflowing Signed, Overflowing Unsigned>
Function wrapping(NoWrap flags) {
  return [flags](const APInt& x, const APInt& y) {
    bool wrapsSigned = false;
    bool wrapsUnsigned = false;
    APInt value = (x.*Unsigned)(y, wrapsUnsigned);
    if (flags.asSigned) value = (x.*Signed)(y, wrapsSigned);
    return Outcome(std::move(value), flags.isBroken(wrapsSigned, wrapsUnsigned));
  };
}

template <class Operation, Overflowing Signed, Overflowing Unsigned>
Kernel arithmetic(OpView& op) {
  const NoWrap flags(op);
  return flags.asSigned || flags.asUnsigned ? binary(op, wrapping<Signed, Unsigned>(flags)) : plain<Operation>(op);
}

// A shift by the width or more is poison.
Kernel shifting(const OpView& op, Function shift) {
  return binary(op, [shift = std::move(shift)](const APInt& x, const APInt& y) {
    return y.uge(x.getBitWidth()) ? Outcome(APInt::getZero(x.getBitWidth()), true) : shift(x, y);
  });
}

Kernel shiftLeft(OpView& op) { return shifting(op, wrapping<&APInt::sshl_ov, &APInt::ushl_ov>(NoWrap(op))); }

template <bool IsSigned>
Kernel shiftRight(OpView& op) {
  return shifting(op, [exact = op.attr("isExact", false)](const APInt& x, const APInt& y) {
    return Outcome(IsSigned ? x.ashr(y) : x.lshr(y), exact && y.ugt(x.countr_zero()));
  });
}

template <bool IsSigned>
APInt remainderOf(const APInt& x, const APInt& y) {
  requireDefined(!y.isZero(), "integer division by zero");
  return IsSigned ? x.srem(y) : x.urem(y);
}

template <bool IsSigned>
Kernel remainder(OpView& op) {
  return binary(op, remainderOf<IsSigned>);
}

enum class Toward : int8_t { floor = -1, zero = 0, ceiling = 1 };

template <bool IsSigned, Toward Rounding>
Kernel divide(OpView& op) {
  return binary(op, [exact = Rounding == Toward::zero && op.attr("isExact", false)](const APInt& x, const APInt& y) {
    const bool inexact = !remainderOf<IsSigned>(x, y).isZero();
    requireDefined(!IsSigned || !x.isMinSignedValue() || !y.isAllOnes(), "the lowest integer divided by -1 overflows");
    APInt quotient = IsSigned ? x.sdiv(y) : x.udiv(y);
    const bool isNegative = IsSigned && x.isNegative() != y.isNegative();
    if (inexact && isNegative && Rounding == Toward::floor) --quotient;
    if (inexact && !isNegative && Rounding == Toward::ceiling) ++quotient;
    return Outcome(std::move(quotient), exact && inexact);
  });
}

// A negative power is the reciprocal, rounded toward zero.
APInt power(const APInt& base, const APInt& exponent) {
  requireDefined(!base.isZero() || !exponent.isNegative(), "zero cannot be raised to a negative power");
  if (exponent.isNegative() && !base.isOne() && !base.isAllOnes()) return APInt::getZero(base.getBitWidth());
  APInt result(base.getBitWidth(), 1);
  for (unsigned bit = exponent.getActiveBits(); bit-- > 0;) {
    result = result * result;
    if (exponent[bit]) result *= base;
  }
  return result;
}

// Sign extension keeps the order of unsigned numbers too.
template <class Reading, class Relation>
bool holds(int64_t x, int64_t y) {
  return Relation()(static_cast<Reading>(x), static_cast<Reading>(y));
}

template <class Reading, class Relation>
bool holdsOfBits(const APInt& x, const APInt& y) {
  return Relation()(x == y ? 0 : (std::is_signed_v<Reading> ? x.slt(y) : x.ult(y)) ? -1 : 1, 0);
}

template <class Reading, class Relation>
Kernel extremum(OpView& op) {
  return binary(
      op, [](const APInt& x, const APInt& y) { return holdsOfBits<Reading, Relation>(x, y) ? x : y; },
      [](int64_t x, int64_t y) { return holds<Reading, Relation>(x, y) ? x : y; });
}

template <class Reading, class Relation>
Kernel comparing(const OpView& op) {
  return binary(
      op, [](const APInt& x, const APInt& y) { return APInt(1, holdsOfBits<Reading, Relation>(x, y) ? 1 : 0); },
      [](int64_t x, int64_t y) { return holds<Reading, Relation>(x, y); });
}

// In the order of arith's enum.
constexpr std::array<std::pair<std::string_view, Kernel (*)(const OpView&)>, 10> kPredicates{{
    {"eq", comparing<int64_t, std::equal_to<>>},
    {"ne", comparing<int64_t, std::not_equal_to<>>},
    {"slt", comparing<int64_t, std::less<>>},
    {"sle", comparing<int64_t, std::less_equal<>>},
    {"sgt", comparing<int64_t, std::greater<>>},
    {"sge", comparing<int64_t, std::greater_equal<>>},
    {"ult", comparing<uint64_t, std::less<>>},
    {"ule", comparing<uint64_t, std::less_equal<>>},
    {"ugt", comparing<uint64_t, std::greater<>>},
    {"uge", comparing<uint64_t, std::greater_equal<>>},
}};

Kernel compare(OpView& op) {
  const auto predicate = op.attr<int64_t>("predicate");
  verify(predicate >= 0 && predicate < std::ssize(kPredicates), "there is no predicate ", predicate);
  return kPredicates[predicate].second(op);
}

Kernel compareIndices(OpView& op) {
  for (const auto& [name, bind] : kPredicates) {
    if (upstream::hasFlag(op, "pred", name)) return bind(op);
  }
  invalid("needs a predicate");
}

Tensors addWithCarry(const Tensor& x, const Tensor& y) {
  return {mapIntegers(x, y, x.type(), std::plus()), mapIntegers(x, y, dtype::i1, [](const APInt& a, const APInt& b) {
            return APInt(1, (a + b).ult(a) ? 1 : 0);
          })};
}

// The low and the high half of the product.
template <bool IsSigned>
Tensors multiplyExtended(const Tensor& x, const Tensor& y) {
  return {mapIntegers(x, y, x.type(), std::multiplies()),
          mapIntegers(x, y, x.type(), IsSigned ? llvm::APIntOps::mulhs : llvm::APIntOps::mulhu)};
}

template <bool IsSigned>
Kernel resize(OpView& op) {
  const ElementType type = upstream::resultElement(op, kBoolean | kInteger);
  if (type.is(kInteger) && type.isPlain() && op.operandType(0).element.isPlain())
    return [type](const Tensor& x) { return convert(upstream::readAs(x, IsSigned), type); };
  return unary(op,
               [bits = type.bits()](const APInt& x) { return IsSigned ? x.sextOrTrunc(bits) : x.zextOrTrunc(bits); });
}

Kernel truncate(OpView& op) {
  const NoWrap flags(op);
  if (!flags.asSigned && !flags.asUnsigned) return resize<true>(op);
  return unary(op, [flags, bits = upstream::resultElement(op, kSignless).bits()](const APInt& x) {
    return Outcome(x.trunc(bits), flags.isBroken(!x.isSignedIntN(bits), !x.isIntN(bits)));
  });
}

template <unsigned (APInt::*Count)() const>
Kernel counting(OpView& op) {
  return unary(op, [](const APInt& x) { return APInt(x.getBitWidth(), (x.*Count)()); });
}

Kernel select(OpView& op) {
  declareChoice(op);
  return [](const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
    if (condition.rank() > 0) return math::select(condition, onTrue, onFalse);
    return scalarBoolean(condition) ? onTrue : onFalse;
  };
}

// The ops that `arith` and `index` both have.
void addShared(Registry& ops) {
  const auto add = [&](const char* inArith, const char* inIndex, Kernel (*bind)(OpView&), const OpFacts& facts = {}) {
    ops.add(concat("arith.", inArith), bind, kOnWords, facts);
    ops.add(concat("index.", inIndex), bind, kOnWords, facts);
  };
  const OpFacts divides = dividesBy({1});
  add("addi", "add", arithmetic<std::plus<>, &APInt::sadd_ov, &APInt::uadd_ov>, Fact::sum);
  add("andi", "and", plain<std::bit_and<>>);
  add("ceildivsi", "ceildivs", divide<true, Toward::ceiling>, divides);
  add("ceildivui", "ceildivu", divide<false, Toward::ceiling>, divides);
  add("divsi", "divs", divide<true, Toward::zero>, divides);
  add("divui", "divu", divide<false, Toward::zero>, divides);
  add("floordivsi", "floordivs", divide<true, Toward::floor>, divides);
  add("maxsi", "maxs", extremum<int64_t, std::greater<>>, Fact::extremum);
  add("maxui", "maxu", extremum<uint64_t, std::greater<>>, Fact::extremum);
  add("minsi", "mins", extremum<int64_t, std::less<>>, Fact::extremum);
  add("minui", "minu", extremum<uint64_t, std::less<>>, Fact::extremum);
  add("muli", "mul", arithmetic<std::multiplies<>, &APInt::smul_ov, &APInt::umul_ov>);
  add("ori", "or", plain<std::bit_or<>>);
  add("remsi", "rems", remainder<true>, divides);
  add("remui", "remu", remainder<false>, divides);
  add("shli", "shl", shiftLeft);
  add("shrsi", "shrs", shiftRight<true>);
  add("shrui", "shru", shiftRight<false>);
  add("subi", "sub", arithmetic<std::minus<>, &APInt::ssub_ov, &APInt::usub_ov>, Fact::sum);
  add("xori", "xor", plain<std::bit_xor<>>);
}

}  // namespace

void addUpstreamIntegers(Registry& ops) {
  ops.add("index.bool.constant", constantOp, Fact::constant);
  ops.add("index.constant", constantOp, Fact::constant);
  ops.add("index.sizeof", [] { return fromScalar(dtype::index, dtype::index.bits()); });
  const Registry::Shared all(ops, Flow::elementwise);
  addShared(ops);
  ops.add("arith.addui_extended", addWithCarry, kOnWords);
  ops.add("arith.cmpi", compare, kOnWords, Fact::comparison);
  ops.add("arith.extsi", resize<true>, kOnWords, Fact::conversion);
  ops.add("arith.extui", resize<false>, kOnWords, Fact::conversion);
  ops.add("arith.index_cast", resize<true>, kOnWords, Fact::conversion);
  ops.add("arith.index_castui", resize<false>, kOnWords, Fact::conversion);
  ops.add("arith.mulsi_extended", multiplyExtended<true>, kOnWords);
  ops.add("arith.mului_extended", multiplyExtended<false>, kOnWords);
  ops.add("arith.select", select, {.types = kBoolean}, Flow::select);
  ops.add("arith.trunci", truncate, kOnWords, Fact::conversion);
  ops.add("index.casts", resize<true>, Fact::conversion);
  ops.add("index.castu", resize<false>, Fact::conversion);
  ops.add("index.cmp", compareIndices, Fact::comparison);
  ops.add("math.absi", [](OpView& op) { return unary(op, &APInt::abs); }, kOnWords, bendsAt({0}));
  ops.add("math.ctlz", counting<&APInt::countl_zero>, kOnWords);
  ops.add("math.ctpop", counting<&APInt::popcount>, kOnWords);
  ops.add("math.cttz", counting<&APInt::countr_zero>, kOnWords);
  ops.add("math.ipowi", [](OpView& op) { return binary(op, power); }, kOnWords);
}

}  // namespace assay
