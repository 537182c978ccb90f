// Elementwise arithmetic, rounding and bit operations. Where the specification leaves a result open, it is XLA's.
#include <algorithm>
#include <bit>

#include "interpreter/ops/hlo/elementwise.h"
#include "interpreter/ops/hlo/scalar.h"

namespace assay {
namespace hlo {
namespace {

using math::wide;
using math::Width;

struct Divide {
  template <Real T>
  T operator()(T x, T y) const {
    return x / y;
  }
  template <Complex T>
  Complex128 operator()(T x, T y) const {
    return wide(x) / wide(y);
  }
  template <Integer T>
  T operator()(T x, T y) const {
    return y == 0 ? ~T{0} : math::truncatedQuotient(x, y);
  }
};

struct Remainder {
  template <Real T>
  T operator()(T x, T y) const {
    return std::fmod(x, y);
  }
  template <Complex T>
  T operator()(T /*x*/, T /*y*/) const {
    unsupported("the specification does not define the remainder of complex numbers");
  }
  template <Integer T>
  T operator()(T x, T y) const {
    return y == 0 ? x : math::truncatedRemainder(x, y);
  }
};

struct Abs {
  int64_t operator()(std::same_as<int64_t> auto x) const { return x < 0 ? 0 - x : x; }
  auto operator()(Real auto x) const { return std::abs(x); }
  double operator()(Complex auto x) const { return std::abs(wide(x)); }
};

struct Sign {
  int64_t operator()(std::same_as<int64_t> auto x) const { return std::clamp<int64_t>(x, -1, 1); }
  template <Real T>
  T operator()(T x) const {
    return std::isnan(x) || x == 0 ? x : std::copysign(T{1}, x);
  }
  Complex128 operator()(Complex auto x) const {
    if (std::isnan(x.real()) || std::isnan(x.imag())) return {NAN, NAN};
    const double length = std::abs(wide(x));
    return length == 0 ? Complex128() : wide(x) / length;
  }
};

// A negative amount counts as a very large one.
bool shiftsOut(uint64_t amount, Width width) { return amount >= static_cast<uint64_t>(width.bits); }

void addBitOps(Registry& ops) {
  addBinary(ops, "and", And());
  addBinary(ops, "or", Or());
  addBinary(ops, "xor", Xor());
  addUnary(ops, "not", math::Overloaded{[](Boolean auto x) { return !x; }, [](Integer auto x) { return ~x; }});
  addUnary(ops, "popcnt",
           [](Integer auto x, Width width) -> int64_t { return std::popcount(math::zeroExtended(x, width.bits)); });
  addUnary(ops, "count_leading_zeros", [](Integer auto x, Width width) -> int64_t {
    return std::countl_zero(math::zeroExtended(x, width.bits)) - (64 - width.bits);
  });
  addBinary(ops, "shift_left", []<Integer T>(T x, T amount, Width width) {
    return shiftsOut(amount, width) ? 0 : static_cast<uint64_t>(x) << amount;
  });
  addBinary(ops, "shift_right_logical", []<Integer T>(T x, T amount, Width width) {
    return shiftsOut(amount, width) ? 0 : math::zeroExtended(x, width.bits) >> amount;
  });
  addBinary(ops, "shift_right_arithmetic", []<Integer T>(T x, T amount, Width width) {
    return math::signExtended(x, width.bits) >> (shiftsOut(amount, width) ? 63 : amount);
  });
}

}  // namespace

}  // namespace hlo

void addHloArithmetic(Registry& ops) {
  using namespace hlo;
  using enum ElementwiseTraits::Result;
  addBinary(ops, "add", Add(), Fact::sum, {.finest = Granularity::perAxis});
  addBinary(ops, "subtract", []<Numeric T>(T x, T y) { return x - y; }, Fact::sum);
  addBinary(ops, "multiply", Multiply());
  addBinary(ops, "divide", Divide(), Accuracy::element | dividesBy({1}));
  addBinary(ops, "remainder", Remainder(), dividesBy({1}));
  addBinary(ops, "maximum", Maximum(), Fact::extremum);
  addBinary(ops, "minimum", Minimum(), Fact::extremum);
  addUnary(ops, "negate", [](Numeric auto x) { return -x; }, Fact::setsSign);
  addUnary(ops, "abs", Abs(), Accuracy::modulus | bendsAt({0}) | Fact::setsSign, {.result = component});
  addUnary(ops, "sign", Sign(), Accuracy::modulus | bendsAt({0}));
  addUnary(ops, "ceil", [](Real auto x) { return std::ceil(x); }, Fact::rounding);
  addUnary(ops, "floor", [](Real auto x) { return std::floor(x); }, Fact::rounding);
  addUnary(ops, "round_nearest_afz", [](Real auto x) { return std::round(x); }, Fact::rounding);
  addUnary(ops, "round_nearest_even", [](Real auto x) { return std::nearbyint(x); }, Fact::rounding);
  addUnary(ops, "is_finite", [](Real auto x) { return std::isfinite(x); }, {}, {.result = boolean});
  addUnary(ops, "real", [](Inexact auto x) { return std::real(x); }, {}, {.result = component});
  addUnary(ops, "imag", [](Inexact auto x) { return std::imag(x); }, {}, {.result = component});
  addBinary(ops, "complex", []<Real T>(T x, T y) { return std::complex<T>(x, y); }, {}, {.result = complex});
  addBitOps(ops);
}

}  // namespace assay
