// Structured ops: each quick way gives the bits and the marks of the body run point by point.
#include <random>

#include <gtest/gtest.h>

#include "interpreter/exec/lanes.h"
#include "interpreter/exec/perturber.h"
#include "interpreter/exec/program.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

struct Idle : Perturber {
  void perturbValue(ir::Value /*value*/, Tensor& /*tensor*/) override {}
  void perturbOperands(ir::Op /*op*/, std::span<Tensor* const> /*operands*/) override {}
};

template <class Base>
struct Counter : Base {
  void onOp(ir::Op /*op*/, std::span<const Tensor* const> /*operands*/) override { ++count; }

  int64_t count = 0;
};

std::string letters(const Tensor& x) {
  std::string text;
  for (const Mark mark : marksOf(x)) text += ".tTfps"[static_cast<size_t>(mark)];
  return text;
}

Tensor run(const std::string& text, Tensors inputs = {}, RunOptions options = {}) {
  const ir::Module module = ir::load({"test.mlir", text});
  return Program(builtinOps()).run(module.functions()[0], std::move(inputs), std::move(options))[0];
}

// A generic op of two inputs and an output. An operand is given by the loops that each of its axes adds up.
struct Generic {
  using Axes = std::vector<Ints>;

  Shape shapeOf(size_t operand) const {
    Shape shape;
    for (const Ints& loops : operands[operand]) {
      shape.push_back(1);
      for (const int64_t loop : loops) shape.back() += ranges[loop] - 1;
    }
    return shape;
  }

  std::string text(std::string_view kind) const {
    std::string loops;
    std::string iterators;
    for (int64_t loop = 0; loop < std::ssize(ranges); ++loop) {
      loops += concat(loop > 0 ? ", d" : "d", loop);
      iterators += concat(loop > 0 ? ", " : "",
                          std::ranges::count(operands[2], Ints{loop}) > 0 ? "\"parallel\"" : "\"reduction\"");
    }
    std::string maps;
    std::array<std::string, 3> types;
    for (size_t i = 0; i < operands.size(); ++i) {
      std::string indices;
      for (const Ints& axis : operands[i])
        indices += concat(indices.empty() ? "d" : ", d", axis[0], axis.size() > 1 ? concat(" + d", axis[1]) : "");
      maps += concat(i > 0 ? ", " : "", "affine_map<(", loops, ") -> (", indices, ")>");
      types[i] = concat(kind, tensorTypeText(shapeOf(i), type.name()).substr(6));
    }
    const bool gives = kind == "tensor";
    return concat("!e = ", type, "\nfunc.func @main(%a: ", types[0], ", %b: ", types[1], ", %c: ", types[2], ") -> ",
                  types[2], " {\n", gives ? "%r = " : "", "linalg.generic {indexing_maps = [", maps,
                  "], iterator_types = [", iterators, "]} ins(%a, %b : ", types[0], ", ", types[1],
                  ") outs(%c : ", types[2], ") {\n^bb0(%x: !e, %y: !e, %z: !e):\n", body, "\nlinalg.yield %s : !e\n}",
                  gives ? " -> " + types[2] : "", "\nreturn ", gives ? "%r" : "%c", " : ", types[2], "\n}");
  }

  Shape ranges;
  std::array<Axes, 3> operands;
  ElementType type;
  std::string body;
};

const std::vector<std::string> kFloatBodies{
    "%p = arith.mulf %x, %y : !e\n%s = arith.addf %z, %p : !e",
    "%d = arith.subf %x, %x : !e\n%p = arith.mulf %y, %d : !e\n%s = arith.addf %p, %z : !e",
    "%p = arith.divf %x, %y : !e\n%s = arith.addf %z, %p : !e",
    "%s = arith.maximumf %x, %z : !e",
    "%s = arith.mulf %z, %y : !e",
    "%p = arith.mulf %z, %y : !e\n%s = arith.subf %x, %p : !e",
    "%l = arith.cmpf olt, %x, %z : !e\n%s = arith.select %l, %y, %z : !e",
    "%i = linalg.index 0 : index\n%w = arith.index_cast %i : index to i32\n%s = arith.sitofp %w : i32 to !e"};
const std::vector<std::string> kIntegerBodies{"%p = arith.muli %x, %y : !e\n%s = arith.addi %z, %p : !e",
                                              "%p = arith.muli %x, %y : !e\n%s = arith.addi %z, %p overflow<nsw> : !e",
                                              "%p = arith.shli %x, %y : !e\n%s = arith.xori %z, %p : !e",
                                              "%s = arith.minsi %z, %x : !e"};

Generic drawGeneric(std::mt19937& random) {
  Generic op;
  op.type = std::array{dtype::f32, dtype::f32, dtype::f64, dtype::f16, dtype::i8, dtype::i64}[random() % 6];
  const std::vector<std::string>& bodies = op.type.is(kReal) ? kFloatBodies : kIntegerBodies;
  op.body = bodies[random() % 3 == 0 ? 0 : random() % bodies.size()];
  op.ranges.resize(1 + random() % 4);
  for (int64_t loop = 0; loop < std::ssize(op.ranges); ++loop) {
    op.ranges[loop] = 1 + random() % 5;
    const auto users = 1 + random() % 7;
    for (size_t i = 0; i < 3; ++i) {
      if ((users >> i & 1) != 0) op.operands[i].push_back({loop});
    }
    if (users % 2 == 0 && !op.operands[0].empty() && op.operands[0][0].size() == 1 && random() % 2 == 0 &&
        std::ranges::count(op.operands[2], op.operands[0][0]) > 0)
      op.operands[0][0].push_back(loop);
  }
  for (Generic::Axes& axes : op.operands) std::ranges::shuffle(axes, random);
  return op;
}

Tensors drawOperands(const Generic& op, std::mt19937& random) {
  Tensors operands;
  for (size_t i = 0; i < 3; ++i) {
    std::vector<double> values(elementCount(op.shapeOf(i)));
    if (i < 2 || random() % 2 == 0) {
      for (double& value : values) value = std::uniform_real_distribution(-12.0, 12.0)(random);
    }
    if (random() % 8 == 0) values[random() % values.size()] = std::array<double, 3>{NAN, -NAN, INFINITY}[random() % 3];
    Tensor& operand = operands.emplace_back(fromVector(op.type, op.shapeOf(i), values));
    if (random() % 4 == 0) markWhere(operand, Mark::free, [&](int64_t) { return random() % 8 == 0; });
  }
  return operands;
}

void expectAllWaysAgree(const Generic& op, const Tensors& operands, std::string_view kind) {
  const std::string text = op.text(kind);
  Idle idle;
  Counter<Observer> scalars;
  Counter<LaneObserver> lanes;
  const Tensor plain = run(text, operands, {.observer = &scalars, .perturber = &idle});
  EXPECT_GT(scalars.count, elementCount(op.ranges));
  for (const RunOptions& options : {RunOptions(), RunOptions{.observer = &lanes, .perturber = &idle}}) {
    const Tensor quick = run(text, operands, options);
    EXPECT_EQ(literalText(quick), literalText(plain)) << text;
    EXPECT_EQ(letters(quick), letters(plain)) << text;
  }
}

TEST(Linalg, AllWaysGiveTheSameBitsAndMarks) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 400; ++trial) {
    const Generic op = drawGeneric(random);
    expectAllWaysAgree(op, drawOperands(op, random), trial % 3 == 0 ? "memref" : "tensor");
  }
}

TEST(Linalg, AllWaysAgreeOnMorePointsThanFitTheLanes) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (const size_t body : {0, 2, 5}) {
    const Generic op{{2, 131, 63, 2}, {{{{0}, {1}, {3}}, {{3}, {2}}, {{0}, {2}, {1}}}}, dtype::f32, kFloatBodies[body]};
    expectAllWaysAgree(op, drawOperands(op, random), "tensor");
  }
}

TEST(Linalg, AProductGoesAroundItsBody) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const Generic op{{8, 8, 8}, {{{{0}, {2}}, {{2}, {1}}, {{0}, {1}}}}, dtype::i64, kIntegerBodies[0]};
  Counter<Observer> ops;
  run(op.text("tensor"), drawOperands(op, random), {.observer = &ops});
  EXPECT_EQ(ops.count, 1);
}

std::string marksAfter(std::string_view body) {
  return letters(run(concat(R"(
    !v = tensor<4xf32>
    func.func @main() -> !v {
      %one = arith.constant 1.0 : f32
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %ones = arith.constant dense<1.0> : !v
      %pair = arith.constant dense<1.0> : tensor<2xf32>
      %empty = tensor.empty() : !v
      %half = tensor.insert_slice %pair into %empty[0] [2] [2] : tensor<2xf32> into !v
      )",
                            body, "\nreturn %r : !v\n}")));
}

TEST(Linalg, OnlyWhatIsReadOfAnEmptyTensorStaysMarked) {
  EXPECT_EQ(marksAfter("%r = linalg.fill ins(%one : f32) outs(%empty : !v) -> !v"), "....");
  EXPECT_EQ(marksAfter("%r = linalg.add ins(%ones, %half : !v, !v) outs(%empty : !v) -> !v"), ".f.f");
  EXPECT_EQ(marksAfter("%m = arith.constant dense<1.0> : tensor<4x2xf32>\n"
                       "%r = linalg.matvec ins(%m, %pair : tensor<4x2xf32>, tensor<2xf32>) outs(%half : !v) -> !v"),
            ".f.f");
  EXPECT_EQ(marksAfter("%r = linalg.softmax dimension(0) ins(%ones : !v) outs(%empty : !v) -> !v"), "....");
  EXPECT_EQ(marksAfter("%r = linalg.softmax dimension(0) ins(%half : !v) outs(%ones : !v) -> !v"), "ffff");
}

TEST(Linalg, InsertingChangesTheMarksOfNoOtherValue) {
  const std::string one = "%x = tensor.insert %one into %half[%c1] : !v\n";
  EXPECT_EQ(marksAfter(one + "%r = tensor.cast %x : !v to !v"), "...f");
  EXPECT_EQ(marksAfter(one + "%r = tensor.cast %half : !v to !v"), ".f.f");
  EXPECT_EQ(marksAfter(one + "%r = tensor.insert %one into %x[%c3] : !v"), "....");
  EXPECT_EQ(marksAfter("%x = tensor.extract_slice %half[1] [2] [1] : !v to tensor<2xf32>\n"
                       "%r = tensor.insert_slice %x into %ones[2] [2] [1] : tensor<2xf32> into !v"),
            "..f.");
}

}  // namespace
}  // namespace assay
