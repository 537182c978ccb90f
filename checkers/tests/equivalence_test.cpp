#include "checkers/equivalence.h"

#include <cmath>

#include <gtest/gtest.h>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

Tensor floats(const std::vector<double>& values) { return fromVector(dtype::f32, values); }
Tensor doubles(const std::vector<double>& values) { return fromVector(dtype::f64, values); }
Tensor ints(const Ints& values) { return fromVector(dtype::i64, values); }

TEST(Equivalence, TheWideResultSetsTheTolerance) {
  const Roundings rounded{.wide = doubles({1.00001})};
  EXPECT_EQ(judgeResult(floats({1}), floats({1.00005}), rounded).agreement, Agreement::rounding);
  EXPECT_EQ(judgeResult(floats({1}), floats({1.0002}), rounded).agreement, Agreement::wrong);
  EXPECT_EQ(judgeResult(floats({1}), floats({1.00005}), {.wide = doubles({1})}).agreement, Agreement::wrong);
}

TEST(Equivalence, SmallValuesGetNoAbsoluteTolerance) {
  EXPECT_EQ(judgeResult(floats({1e-20}), floats({1.001e-20}), {}).agreement, Agreement::wrong);
}

TEST(Equivalence, SpecialValuesExcuseOnlyTheirOwnElements) {
  EXPECT_EQ(judgeResult(floats({NAN, 0.0}), floats({NAN, 0.0}), {}).agreement, Agreement::identical);
  EXPECT_EQ(judgeResult(floats({NAN, 0.0}), floats({1, -0.0}), {}).agreement, Agreement::special);
  EXPECT_EQ(judgeResult(floats({1}), floats({NAN}), {}).agreement, Agreement::wrong);
  const Judgement judgement = judgeResult(floats({NAN, 2}), floats({1, 3}), {});
  EXPECT_EQ(judgement.agreement, Agreement::wrong);
  EXPECT_EQ(judgement.difference.index, Ints{1});
  EXPECT_EQ(judgement.difference.got, "3.0");
  EXPECT_EQ(judgement.difference.want, "2.0");
}

TEST(Equivalence, AnIntegerIsUnstableOnlyWhereRoundingMovesIt) {
  const Roundings moving{.jittered = {ints({1, 5})}};
  EXPECT_EQ(judgeResult(ints({0, 5}), ints({1, 5}), moving).agreement, Agreement::unstable);
  EXPECT_EQ(judgeResult(ints({0, 5}), ints({0, 6}), moving).agreement, Agreement::wrong);
  EXPECT_EQ(judgeResult(ints({INT64_MAX}), ints({INT64_MAX - 1}), {}).agreement, Agreement::wrong);
}

TEST(Equivalence, QuantizedResultsGetTwoSteps) {
  const ElementType type = ElementType::quantized({dtype::i8, dtype::f32, -128, 127, std::nullopt, {0.5}, {0}});
  EXPECT_EQ(judgeResult(floats({4.1}), fromVector(type, Ints{10}), {}).agreement, Agreement::quantization);
  EXPECT_EQ(judgeResult(floats({4.1}), fromVector(type, Ints{11}), {}).agreement, Agreement::wrong);
}

TEST(Equivalence, ShapesAndTypesMustAgree) {
  EXPECT_EQ(judgeResult(floats({1}), floats({1, 1}), {}).difference.got, "tensor<2xf32>");
  EXPECT_EQ(judgeResult(floats({1}), doubles({1}), {}).agreement, Agreement::wrong);
}

}  // namespace
}  // namespace assay
