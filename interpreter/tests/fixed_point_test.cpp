// Holds the fixed-point functions against the real functions that they stand for. The corpus pins their exact bits.
#include "interpreter/math/fixed_point.h"

#include <cmath>

#include <gtest/gtest.h>

namespace assay::math {
namespace {

double real(Multiplier multiplier) { return std::ldexp(multiplier.significand, multiplier.exponent - 31); }

TEST(FixedPoint, ProductsRoundTiesUpAndSaturate) {
  EXPECT_EQ(fixedProduct<int16_t>(3, 1 << 14), 2);
  EXPECT_EQ(fixedProduct<int16_t>(-3, 1 << 14), -1);
  EXPECT_EQ(fixedProduct<int32_t>(INT32_MIN, INT32_MIN), INT32_MAX);
}

TEST(FixedPoint, ShiftsRoundTiesAwayFromZeroAndSaturate) {
  for (int32_t x = -64; x <= 64; ++x) EXPECT_EQ(timesPowerOfTwo(x, -3), std::lround(x / 8.0)) << x;
  EXPECT_EQ(timesPowerOfTwo<int16_t>(-20000, 1), INT16_MIN);
  EXPECT_EQ(timesPowerOfTwo<int32_t>(1, 100), INT32_MAX);
  EXPECT_EQ(timesPowerOfTwo<int32_t>(INT32_MIN, -100), 0);
}

TEST(FixedPoint, AMultiplierRoundsTwiceAndItsWideFormOnce) {
  // 5 / 4 goes to 3 / 2 and then to 2.
  EXPECT_EQ(Multiplier::of(0.25)(5), 2);
  EXPECT_EQ(Multiplier::of(0.25).wide(5), 1);
}

TEST(FixedPoint, AMultiplierIsTheNearestOne) {
  for (const double factor : {1e-9, 0.3, 1 - 1e-12, 1.0, 12345.678}) {
    EXPECT_NEAR(real(Multiplier::of(factor)), factor, std::ldexp(factor, -31));
  }
  EXPECT_EQ(Multiplier::of(1e-11).significand, 0);
}

TEST(FixedPoint, FunctionsOfEveryInt16AreClose) {
  for (int32_t stored = INT16_MIN; stored <= INT16_MAX; ++stored) {
    const auto x = static_cast<int16_t>(stored);
    const double logistic = 32768 / (1 + std::exp(-x / 4096.0));
    const double tanh = 32768 * std::tanh(x / 4096.0);
    ASSERT_NEAR(fixedLogistic(x, 3), logistic, 8) << x;
    ASSERT_NEAR(fixedTanh(x, 3), tanh, 16) << x;
    ASSERT_NEAR(tabulatedLogistic(3 * x), logistic, 2) << x;
    ASSERT_NEAR(tabulatedTanh(3 * x), tanh, 2) << x;
  }
}

TEST(FixedPoint, FunctionsOfInt32AreClose) {
  for (int64_t stored = 2; stored <= INT32_MAX; stored += stored / 16 + 1) {
    const auto x = static_cast<int32_t>(stored);
    ASSERT_NEAR(std::ldexp(fixedExp(-x, 5), -31), std::exp(-std::ldexp(x, -26)), 1e-6) << x;
    ASSERT_NEAR(real(fixedReciprocal(x, 31)) * x, 1, 1e-8) << x;
    ASSERT_NEAR(real(fixedInverseRoot(x)) * std::sqrt(x), 1, 1e-5) << x;
    if (x >= 1 << 19) {
      ASSERT_NEAR(std::ldexp(fixedLog(x, 12, 5), -26), std::log(std::ldexp(x, -19)), 1e-6) << x;
    }
  }
}

TEST(FixedPoint, StraightPiecesFollowASmoothFunction) {
  const PiecewiseLinear table(std::function([](double x) { return std::sin(x); }), -2.0, 2.0, 4.0);
  for (int32_t x = INT16_MIN; x <= INT16_MAX; ++x) {
    ASSERT_NEAR(table(static_cast<int16_t>(x)), 16384 * std::sin(x / 16384.0), 1.5) << x;
  }
}

}  // namespace
}  // namespace assay::math
