#include "checkers/equivalence.h"

#include <cmath>

#include <gtest/gtest.h>

#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using Agreements = std::vector<Agreement>;
using enum Agreement;

Tensor floats(const std::vector<double>& values) { return fromVector(dtype::f32, values); }
Tensor doubles(const std::vector<double>& values) { return fromVector(dtype::f64, values); }
Tensor ints(const Ints& values) { return fromVector(dtype::i64, values); }

Tensor marked(Tensor x, const std::vector<Mark>& marks) {
  x.setMarks(marks);
  return x;
}

Agreement worst(const Tensor& before, const Tensor& after, const Room& room = {}) {
  return ResultJudge(before, after, room).judgement().agreement;
}

TEST(Equivalence, TheWideResultGivesRoomToItsOwnElementAlone) {
  ResultJudge judge(floats({1, 1, 1}), floats({1.00005, 1.0002, 1.00005}));
  judge.note(Party::before, Variation::wide, doubles({1.00001, 1.00001, 1}));
  EXPECT_EQ(judge.agreements(), (Agreements{rounding, wrong, wrong}));
}

TEST(Equivalence, SmallValuesGetNoAbsoluteTolerance) { EXPECT_EQ(worst(floats({1e-20}), floats({1.001e-20})), wrong); }

TEST(Equivalence, ANumberThatIsNotFiniteMustStay) {
  const ResultJudge judge(floats({NAN, NAN, 1, INFINITY, 0.0, 2}), floats({NAN, 1, NAN, -INFINITY, -0.0, 2}));
  EXPECT_EQ(judge.agreements(), (Agreements{identical, wrong, wrong, wrong, special, identical}));
  EXPECT_EQ(judge.judgement().difference->index, Ints{1});
  EXPECT_EQ(judge.judgement().difference->got, "1.0");
  EXPECT_EQ(worst(floats({0.0}), floats({-0.0}), {.signedZeros = false}), rounding);
}

TEST(Equivalence, ThatWiderFloatsWouldNotOverflowIsNoExcuse) {
  ResultJudge judge(floats({1}), floats({NAN}));
  judge.note(Party::after, Variation::wide, doubles({1}));
  EXPECT_EQ(judge.judgement().agreement, wrong);
}

TEST(Equivalence, AnEngineMayKeepNarrowFloatsFromOverflowing) {
  for (const int precision : {11, 24}) {
    ResultJudge judge(floats({INFINITY, INFINITY, 1}), floats({16376, 5, INFINITY}), {.engine = {{1, precision}}});
    judge.note(Party::before, Variation::wide, doubles({16376, 16376, 1}));
    EXPECT_EQ(judge.agreements(), (Agreements{precision == 11 ? unstable : wrong, wrong, wrong}));
  }
}

TEST(Equivalence, AnIntegerIsUnstableOnlyWhereRoundingMovesIt) {
  for (const bool exactIntegers : {false, true}) {
    ResultJudge judge(ints({0, 5}), ints({1, 6}), {.exactIntegers = exactIntegers});
    judge.note(Party::before, Variation::jittered, ints({1, 5}));
    EXPECT_EQ(judge.agreements(), (Agreements{exactIntegers ? wrong : unstable, wrong}));
  }
  EXPECT_EQ(worst(ints({INT64_MAX}), ints({INT64_MAX - 1})), wrong);
}

TEST(Equivalence, AftersOwnRoundingExplainsMuchOnlyWhereBeforeIsSensitive) {
  ResultJudge judge(floats({1, 1, 1}), floats({1.0001, 2, 2}));
  judge.note(Party::after, Variation::wide, doubles({1, 1, 1}));
  EXPECT_TRUE(judge.wantsLoose());
  judge.note(Party::before, Variation::loose, floats({1, 2, 1}));
  EXPECT_EQ(judge.agreements(), (Agreements{rounding, unstable, wrong}));
}

TEST(Equivalence, AfterMustRefineEachElement) {
  using enum Mark;
  const ResultJudge judge(marked(floats({1, 1, 1, 1, 1}), {free, poison, free, defined, defined}),
                          marked(floats({2, 2, 1, 1, 2}), {defined, free, poison, free, defined}));
  EXPECT_EQ(judge.agreements(), (Agreements{Agreement::open, Agreement::open, wrong, wrong, wrong}));
  EXPECT_EQ(judge.judgement().kind, FindingKind::unspecifiedValue);
}

TEST(Equivalence, AStatedToleranceHoldsForFloatsAlone) {
  const ResultJudge judge(floats({100, 100, 0}), floats({101.4, 101.6, 0.4}), {.rtol = 0.01, .atol = 0.5});
  EXPECT_EQ(judge.agreements(), (Agreements{rounding, wrong, rounding}));
  EXPECT_EQ(worst(ints({100}), ints({101}), {.rtol = 0.5}), wrong);
}

TEST(Equivalence, AnEnginesLargeElementsGiveItsSmallOnesNoRoom) {
  EXPECT_EQ(worst(floats({1e10, 1e10, 1}), floats({1e10, 1e10, 1.001}), {.engine = {{1, 24}}}), wrong);
}

TEST(Equivalence, LooseRunsExplainMuchOfAnEngineOnlyWhereRoundingDoesToo) {
  ResultJudge judge(floats({1, 1, 1}), floats({2, 2, 2}), {.engine = {{1, 24}}});
  judge.note(Party::before, Variation::jittered, floats({1.01, 1.01, 1.000001}));
  judge.note(Party::before, Variation::loose, floats({2, 1.01, 2}));
  EXPECT_EQ(judge.agreements(), (Agreements{unstable, wrong, wrong}));
}

TEST(Equivalence, WhatIsAllNoiseIsNotHeldAgainstAnEngine) {
  ResultJudge judge(floats({0.001, 1e-7, 0.5}), floats({2, 2, 2}), {.engine = {{1, 24}}});
  judge.note(Party::before, Variation::wide, doubles({0, 0, 0.499}));
  EXPECT_EQ(judge.agreements(), (Agreements{unstable, wrong, wrong}));
}

TEST(Equivalence, QuantizedResultsGetTwoSteps) {
  const ElementType type = ElementType::quantized({dtype::i8, dtype::f32, -128, 127, std::nullopt, {0.5}, {0}});
  EXPECT_EQ(worst(floats({4.1}), fromVector(type, Ints{10})), quantization);
  EXPECT_EQ(worst(floats({4.1}), fromVector(type, Ints{11})), wrong);
}

TEST(Equivalence, ShapesAndTypesMustAgree) {
  EXPECT_EQ(ResultJudge(floats({1}), floats({1, 1})).judgement().difference->got, "tensor<2xf32>");
  EXPECT_EQ(worst(floats({1}), doubles({1})), wrong);
}

}  // namespace
}  // namespace assay
