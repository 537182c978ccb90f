// Holds the short ways through elementwise ops, bodies and steps to the long ones, bit for bit.
#include <algorithm>
#include <cstring>
#include <random>

#include <gtest/gtest.h>

#include "interpreter/exec/program.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/ops/families.h"
#include "interpreter/read/load.h"
#include "interpreter/tests/cpu_uses.h"

namespace assay {
namespace {

// Fractions that round in every sum, ties, and both zeros.
Tensor drawn(ElementType type, const Shape& shape, uint32_t seed) {
  std::mt19937 random(seed);
  const auto draw = [&] {
    const double value = (static_cast<double>(random() % 4001) - 2000) / (type.is(kInexact) ? 977 : 1);
    return random() % 8 == 0 ? std::copysign(0, value) : value;
  };
  std::vector<Complex128> values(elementCount(shape));
  for (Complex128& value : values) value = {draw(), draw()};
  return fromVector(type, shape, values);
}

bool sameBits(const Tensor& a, const Tensor& b) {
  return a.type() == b.type() && a.shape() == b.shape() && std::memcmp(a.data(), b.data(), a.byteSize()) == 0;
}

Tensors run(const std::string& text, Tensors inputs, RunOptions options = {}) {
  const ir::Module module = ir::load({"test.mlir", text});
  return Program(builtinOps()).run(module.functions()[0], std::move(inputs), std::move(options));
}

constexpr auto kUneven = []<Numeric T>(T x, T y) { return x * x * x - y; };

Tensor plainUneven(const Tensor& x, const Tensor& y) {
  const Shape shape = math::broadcastShape(x.shape(), y.shape());
  return withComputeType(x.type(), [&]<class T>() {
    std::vector<T> values = toVector<T>(math::broadcastTo(x, shape));
    std::ranges::transform(values, toVector<T>(math::broadcastTo(y, shape)), values.begin(), kUneven);
    return fromVector(x.type(), shape, values);
  });
}

TEST(Elementwise, EqualsThePlainLoopOnScalarsOnBroadcastsAndInPlace) {
  const auto uneven = math::Elementwise::binary(kUneven);
  const std::vector<Shape> shapes{{}, {1}, {7}, {1, 1, 7}, {41, 1}, {41, 7}, {3, 1, 7}, {3, 41, 7}, {0, 1, 1}};
  uint32_t seed = 0;
  for (const ElementType type : {ElementType::integer(4, true), dtype::i8, dtype::u16, dtype::i32, dtype::u64,
                                 dtype::f16, dtype::bf16, dtype::f32, dtype::f64, dtype::c64, dtype::c128}) {
    for (const Shape& left : shapes) {
      for (const Shape& right : shapes) {
        if (left.size() == 3 && right.size() == 3 && left[0] + right[0] == 3) continue;  // 0 against 3
        const Tensor x = drawn(type, left, ++seed);
        const Tensor y = drawn(type, right, seed + 100000);
        const Tensor expected = plainUneven(x, y);
        SCOPED_TRACE(concat(x, " and ", y));
        EXPECT_TRUE(sameBits(uneven(x, y), expected));
        EXPECT_TRUE(sameBits(uneven(drawn(type, left, seed), y), expected));
        EXPECT_TRUE(sameBits(uneven(Tensor(x), y), expected));
        EXPECT_TRUE(sameBits(x, drawn(type, left, seed)));
      }
    }
  }
}

// The corpus has few tensors of several blocks. Here the periods are shorter and longer than one, and divide none.
TEST(Chains, GiveWhatTheirOpsDoOneByOneAcrossBlocks) {
  const Shape whole{5, 37, 41};
  for (const ElementType type : {dtype::f32, dtype::f64}) {
    for (const Shape& part : {Shape{}, Shape{41}, Shape{37, 1}, Shape{37, 41}, Shape{5, 1, 1}, Shape{5, 37, 1}}) {
      const Tensors inputs{drawn(type, whole, 1), drawn(type, part, 2)};
      const std::string text = concat("!x = ", inputs[0], "\n!y = ", inputs[1], R"(
        !p = tensor<5x37x41xi1>
        func.func @main(%x: !x, %y: !y) -> (!x, !x) {
          %sum = "tf.AddV2"(%x, %y) : (!x, !y) -> !x
          %bent = "tf.Tanh"(%sum) : (!x) -> !x
          %less = "tf.Less"(%bent, %y) : (!x, !y) -> !p
          %product = "tf.Mul"(%y, %bent) : (!y, !x) -> !x
          %chosen = "tf.SelectV2"(%less, %product, %x) : (!p, !x, !x) -> !x
          return %chosen, %sum : !x, !x
        })");
      Tensors plain;
      math::forEachCpuUse([&] {
        const Tensors results = run(text, inputs);
        if (plain.empty()) plain = results;
        EXPECT_TRUE(std::ranges::equal(results, plain, sameBits)) << text;
      });
    }
  }
}

// In each program BODY defines %c of %a and %b. A barrier hides it from recognition.
void expectSameWhenHidden(ElementType type, std::string_view op, std::string_view body) {
  const auto result = [&](std::string_view barrier) {
    std::string text = concat("!e = tensor<", type, ">\n!x = tensor<19x33x", type, ">\n!row = tensor<33x", type,
                              ">\n!column = tensor<19x", type, ">\n", R"(
      func.func @main(%x: !x, %y: !x, %first: !e) -> tensor<*x)",
                              type, R"(> {
        %rows = stablehlo.constant dense<[[3], [0], [3], [29], [0], [1], [2], [18], [7], [7], [4], [5], [6], [9], [8],
                                          [11], [12], [3], [17]]> : tensor<19x1xi32>
        )",
                              op, "\n return %result : tensor<*x", type, ">\n}");
    text.replace(text.find("BODY"), 4, concat("({ ^bb0(%a: !e, %b: !e): ", barrier, "\n", body, " })"));
    return run(text, {drawn(type, {19, 33}, 1), drawn(type, {19, 33}, 2), drawn(type, {}, 3)})[0];
  };
  EXPECT_TRUE(sameBits(result(""), result("%kept = stablehlo.optimization_barrier %a : !e"))) << concat(type, op, body);
}

TEST(Bodies, ARecognisedOneGivesWhatCallingItDoes) {
  const std::array<std::pair<std::string_view, std::string_view>, 4> ops{{
      {R"("stablehlo.reduce"(%x, %first) BODY {dimensions = array<i64: 0>} : (!x, !e))", "!row"},
      {R"("stablehlo.reduce"(%x, %first) BODY {dimensions = array<i64: 1>} : (!x, !e))", "!column"},
      {R"("stablehlo.reduce_window"(%x, %first) BODY
          {window_dimensions = array<i64: 3, 3>, padding = dense<1> : tensor<2x2xi64>} : (!x, !e))",
       "!x"},
      {R"("stablehlo.scatter"(%x, %rows, %y) BODY {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
          inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
          : (!x, tensor<19x1xi32>, !x))",
       "!x"},
  }};
  for (const ElementType type :
       {dtype::i1, dtype::i8, dtype::i32, dtype::u16, dtype::bf16, dtype::f32, dtype::f64, dtype::c64}) {
    std::vector<std::string> bodies{"stablehlo.return %b : !e"};
    for (const std::string_view name : {"add", "multiply", "maximum", "minimum", "and", "or", "xor"}) {
      const bool onBits = name == "and" || name.ends_with("or");
      if (!onBits || !type.is(kInexact))
        bodies.push_back(concat("%c = stablehlo.", name, " %a, %b : !e stablehlo.return %c : !e"));
    }
    for (const auto& [op, result] : ops) {
      const std::string ranked =
          concat("%0 = ", op, " -> ", result, "\n%result = tensor.cast %0 : ", result, " to tensor<*x", type, ">");
      for (const std::string& body : bodies) expectSameWhenHidden(type, ranked, body);
    }
  }
}

TEST(Bodies, OneThatComparesAndChoosesGivesWhatCallingItDoes) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const auto compared = [&](std::string_view name, std::string_view left, std::string_view right,
                            std::string_view type) {
    return concat(name, " = stablehlo.compare ", pick(std::array{"EQ", "NE", "GE", "GT", "LE", "LT"}), ", ", left, ", ",
                  right, " : (", type, ", ", type, ") -> tensor<i1>\n");
  };
  for (int round = 0; round < 200; ++round) {
    const ElementType type = pick(std::array{dtype::i1, dtype::i8, dtype::u32, dtype::i64, dtype::bf16, dtype::f32});
    std::string body = compared("%p", "%a", "%b", "!e");
    body += compared("%q", pick(std::array{"%a", "%b"}), "%b", "!e");
    body += compared("%r", "%i", "%j", "!n");
    body += R"(%s = stablehlo.and %q, %r : tensor<i1>
      %t = stablehlo.or %p, %s : tensor<i1>
      %c = stablehlo.select %p, %a, %b : tensor<i1>, !e
      %m = stablehlo.)";
    body += concat(pick(std::array{"minimum", "maximum"}),
                   " %i, %j : !n\n%k = stablehlo.select %t, %m, %j : tensor<i1>, !n\n");
    const auto elements = [&](const Shape& shape) {
      std::vector<double> values(elementCount(shape));
      for (double& x : values)
        x = pick(std::array{0.0, -0.0, 1.0, 2.0, type.is(kSigned | kReal) ? -1.0 : 3, type.is(kReal) ? NAN : 1.0});
      return fromVector(type, shape, values);
    };
    const Tensors inputs{elements({9, 9}), drawn(dtype::i32, {9, 9}, round), elements({}),
                         drawn(dtype::i32, {}, round)};
    const auto results = [&](std::string_view barrier) {
      return run(
          concat("!e = tensor<", type, ">\n!n = tensor<i32>\n!x = tensor<9x9x", type, ">\n!r = tensor<9x", type, R"(>
        func.func @main(%x: !x, %y: tensor<9x9xi32>, %u: !e, %v: !n) -> (!r, tensor<9xi32>) {
          %0:2 = "stablehlo.reduce"(%x, %y, %u, %v) ({ ^bb0(%a: !e, %i: !n, %b: !e, %j: !n):
          )",
                 barrier, body, "stablehlo.return %c, %k : !e, !n }) {dimensions = array<i64: ", round % 2, R"(>}
            : (!x, tensor<9x9xi32>, !e, !n) -> (!r, tensor<9xi32>)
          return %0#0, %0#1 : !r, tensor<9xi32> })"),
          inputs);
    };
    const Tensors called = results("%kept = stablehlo.optimization_barrier %a : !e\n");
    EXPECT_TRUE(std::ranges::equal(results(""), called, sameBits)) << concat(type, body);
  }
}

TEST(Bodies, ARecognisedComparatorGivesWhatCallingItDoes) {
  for (const ElementType type : {dtype::i1, dtype::i8, dtype::u64, dtype::f16, dtype::f32}) {
    for (const std::string_view direction : {"LT", "GT"}) {
      for (const std::string_view order : {"", type.is(kReal) ? ", TOTALORDER" : ""}) {
        expectSameWhenHidden(
            type,
            concat(R"(%0 = "stablehlo.sort"(%x) BODY : (!x) -> !x %result = tensor.cast %0 : !x to tensor<*x)", type,
                   ">"),
            concat("%c = stablehlo.compare ", direction, ", %a, %b", order,
                   " : (!e, !e) -> tensor<i1> stablehlo.return %c : tensor<i1>"));
      }
    }
  }
}

// A first run binds the op and calls its kernel. A second finds the same frame, and may take a shortcut.
bool runsAlikeTwice(std::string_view op, std::string_view attributes, size_t arity, ElementType type,
                    ElementType result) {
  const std::string text =
      concat("!t = tensor<", type, ">\n!r = tensor<", result,
             ">\nfunc.func @main(%x: !t, %y: !t) -> !r {\n%0 = ", quoted(op), arity == 1 ? "(%x) {" : "(%x, %y) {",
             attributes, arity == 1 ? "} : (!t)" : "} : (!t, !t)", " -> !r\nreturn %0 : !r }");
  const Tensors inputs{fromScalar(type, -100.5), fromScalar(type, 3.25)};
  try {
    const ir::Module module = ir::load({"test.mlir", text});
    const Tensor expected = Program(builtinOps()).run(module.functions()[0], inputs, {})[0];
    Program program(builtinOps());
    program.run(module.functions()[0], {inputs[1], inputs[1]}, {});
    EXPECT_TRUE(sameBits(program.run(module.functions()[0], inputs, {})[0], expected)) << text;
    return true;
  } catch (const Error&) {
    return false;
  }
}

TEST(Shortcuts, GiveWhatTheKernelOfEveryOpOnScalarsDoes) {
  int ran = 0;
  for (const OpRow& row : builtinOps().rows()) {
    for (const ElementType type : {dtype::i8, dtype::f32}) {
      ran += runsAlikeTwice(row.name, "", 1, type, type) + runsAlikeTwice(row.name, "", 2, type, type) +
             runsAlikeTwice(row.name, "", 2, type, dtype::i1);
    }
  }
  EXPECT_GT(ran, 400);
  EXPECT_TRUE(
      runsAlikeTwice("tf._UnaryOpsComposition", R"(op_names = ["Floor", "Square"])", 1, dtype::f32, dtype::f32));
  EXPECT_TRUE(runsAlikeTwice("stablehlo.compare", "comparison_direction = #stablehlo<comparison_direction LT>", 2,
                             dtype::i8, dtype::i1));
}

// The first call binds each step, and the others take the short way, in the first one's frame.
constexpr std::string_view kThreeCalls = R"(
  !n = tensor<i32>
  !any = tensor<*xi32>
  func.func @main(%x: !any, %y: !any) -> (!n, !n, !n) {
    %0 = call @next(%x) : (!any) -> !n
    %1 = call @next(%y) : (!any) -> !n
    %2 = call @next(%x) : (!any) -> !n
    return %0, %1, %2 : !n, !n, !n
  }
  func.func @next(%x: !any) -> !n {
    %one = "tf.Const"() {value = dense<1> : !n} : () -> !n
    %same = "tf.Identity"(%x) : (!any) -> !n
    %sum = "tf.AddV2"(%same, %one) : (!n, !n) -> !n
    return %sum : !n
  })";

TEST(Shortcuts, KeepValuesMarksAndShapeTracking) {
  const std::string text(kThreeCalls);
  Tensor marked = Tensor::scalar(20);
  marked.markUnspecified();
  for (const Tensor& second : {Tensor::scalar(20), marked}) {
    const Tensors results = run(text, {Tensor::scalar(10), second});
    EXPECT_EQ((Ints{scalarInteger(results[0]), scalarInteger(results[1]), scalarInteger(results[2])}),
              (Ints{11, 21, 11}));
    EXPECT_EQ(results[1].unspecified(), second.unspecified());
    EXPECT_FALSE(results[2].unspecified());
  }
  std::vector<std::string> contradicted;
  run(text, {Tensor::scalar(10), Tensor(dtype::i32, {1})},
      {.onContradiction = [&](const Error& error) { contradicted.push_back(error.op); }});
  EXPECT_EQ(contradicted, (std::vector<std::string>{"tf.Identity", "tf.AddV2", "func.call"}));
}

// A copy in each round would make a loop that fills a tensor or a list quadratic.
TEST(Shortcuts, LeaveTheBodyOfALoopTheSoleOwnerOfItsState) {
  const ir::Module module = ir::load({"test.mlir", R"(
    !n = tensor<i32>
    !x = tensor<100xf32>
    func.func @main(%x: !x) -> !x {
      %zero = stablehlo.constant dense<0> : !n
      %three = stablehlo.constant dense<3> : !n
      %one = stablehlo.constant dense<1> : !n
      %0:2 = stablehlo.while(%i = %zero, %state = %x) : !n, !x cond {
        %more = stablehlo.compare LT, %i, %three : (!n, !n) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %j = stablehlo.add %i, %one : !n
        %next = "test.note_owner"(%state) : (!x) -> !x
        stablehlo.return %j, %next : !n, !x
      }
      return %0#1 : !x
    })"});
  std::vector<bool> owned;
  Registry ops = makeBuiltinOps();
  ops.add("test.note_owner", [&](Tensor state) {
    owned.push_back(state.ownsElements());
    return state;
  });
  Tensors inputs;
  inputs.emplace_back(dtype::f32, Shape{100});
  Program(ops).run(module.functions()[0], std::move(inputs), {});
  EXPECT_EQ(owned, std::vector<bool>(3, true));
}

}  // namespace
}  // namespace assay
