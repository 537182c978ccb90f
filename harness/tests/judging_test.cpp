// What excuses a difference between two programs, and what does not.
#include <gtest/gtest.h>

#include "harness/diff/compare.h"
#include "harness/engines/interpreter.h"
#include "harness/inputs/entry.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

using reports::Conclusion;
using reports::Doubt;
using reports::Status;

constexpr Leeway kFinite{.ieee = false};

// @main of %x and %y, which returns %r and %s. All are of type !t, and %s is %y unless the body defines it.
std::string program(const std::string& body, std::string_view type = "tensor<4xf32>") {
  return concat("!t = ", type, "\n!p = tensor<4xi1>\nfunc.func @main(%x: !t, %y: !t) -> (!t, !t) {\n", body,
                body.find("%s =") == std::string::npos ? "\nreturn %r, %y" : "\nreturn %r, %s", " : !t, !t\n}\n");
}

std::string constant(std::string_view name, std::string_view value) {
  return concat("%", name, " = stablehlo.constant dense<", value, "> : !t\n");
}

Tensors given(std::string_view x, std::string_view y = "1.0", std::string_view type = "tensor<4xf32>") {
  return {ir::parseLiteral(concat("dense<", x, "> : ", type)), ir::parseLiteral(concat("dense<", y, "> : ", type))};
}

Conclusion compare(const std::string& before, const std::string& after, const CompareOptions& options = {}) {
  const ir::Module first = ir::load({"before", before});
  const ir::Module second = ir::load({"after", after});
  ModuleCache cache;
  return compareFunctions(findEntry(first, ""), findEntry(second, ""), options, cache).conclusion;
}

// Runs its own program, whatever it is asked to run.
class Substitute : public Engine {
 public:
  explicit Substitute(const std::string& text) : module_(ir::load({"engine", text})) {}

  std::string name() const override { return "substitute"; }
  Tensors run(ir::Function /*entry*/, const Tensors& inputs, const RunOptions& options) override {
    return Interpreter().run(findEntry(module_, ""), inputs, options);
  }

 private:
  ir::Module module_;
};

Conclusion compareAsBackend(const std::string& before, const std::string& after, CompareOptions options = {}) {
  Substitute engine(after);
  options.engine = &engine;
  return compare(before, before, options);
}

testing::AssertionResult holds(bool condition, const Conclusion& conclusion) {
  return testing::AssertionResult(condition) << reasonOf(conclusion) << "\n"
                                             << (conclusion.example ? exampleText(*conclusion.example) : "");
}
testing::AssertionResult isEquivalent(const Conclusion& is) { return holds(is.status == Status::pass, is); }
testing::AssertionResult isWrong(const Conclusion& is) {
  return holds(is.status == Status::fail && !is.example->finding.needsSpecial, is);
}
testing::AssertionResult isWrongOnSpecials(const Conclusion& is) {
  return holds(is.status == Status::fail && is.example->finding.needsSpecial, is);
}
testing::AssertionResult isInDoubt(const Conclusion& is, Doubt doubt) { return holds(is.doubt == doubt, is); }

// Even in f64, tanh(-40) is -1.
TEST(Judging, AFunctionThatHasSettledAtOneWasRounded) {
  const auto byTanh = [](std::string_view offset) {
    return program(constant("half", "0.5") + constant("offset", offset) + R"(
      %a = stablehlo.multiply %x, %half : !t
      %b = stablehlo.tanh %a : !t
      %c = stablehlo.multiply %b, %half : !t
      %r = stablehlo.add %c, %offset : !t)");
  };
  const std::string logistic = program("%r = stablehlo.logistic %x : !t");
  EXPECT_EQ(compare(logistic, byTanh("0.5"), {.inputs = given("-80.0")}).status, Status::pass);
  EXPECT_EQ(compare(logistic, byTanh("0.5001"), {.inputs = given("-80.0")}).status, Status::fail);
}

TEST(Judging, ANaNInADiscardedLaneOrAnotherResultExcusesNothing) {
  const auto guarded = [](std::string_view filler) {
    return program(constant("zero", "0.0") + constant("c", filler) + R"(%s = stablehlo.sqrt %x : !t
      %p = stablehlo.compare GE, %x, %zero : (!t, !t) -> !p
      %r = stablehlo.select %p, %s, %c : !p, !t)");
  };
  for (const char* filler : {"0.0", "0xFF800000"})
    EXPECT_TRUE(isWrong(compare(guarded(filler), guarded("1000.0"), {.leeway = kFinite}))) << filler;
}

TEST(Judging, ASpecialInputSpeaksOnlyForWhatDependsOnIt) {
  const std::string before = program(constant("zero", "0.0") + "%r = stablehlo.multiply %x, %zero : !t");
  const Tensors inputs = given("[0x7FC00000, 1.0, 2.0, 3.0]");
  const std::string folded = program(constant("r", "0.0"));
  EXPECT_TRUE(isWrongOnSpecials(compare(before, folded, {.inputs = inputs})));
  EXPECT_TRUE(isEquivalent(compare(before, folded, {.leeway = kFinite, .inputs = inputs})));
  EXPECT_TRUE(
      isInDoubt(compare(before, folded, {.leeway = kFinite, .inputs = given("0x7FC00000")}), Doubt::specialOnly));
  const std::string wrong = program(constant("r", "[0.0, 0.0, 0.0, 1.0]"));
  EXPECT_TRUE(isWrong(compare(before, wrong, {.leeway = kFinite, .inputs = inputs})));
}

TEST(Judging, AnOverflowFromOrdinaryInputsIsAlwaysAFinding) {
  const std::string before = program("%d = stablehlo.subtract %x, %y : !t\n%r = stablehlo.exponential %d : !t");
  const std::string after = program(R"(%a = stablehlo.exponential %x : !t
    %b = stablehlo.exponential %y : !t
    %r = stablehlo.divide %a, %b : !t)");
  EXPECT_TRUE(isWrong(compare(before, after, {.leeway = kFinite, .inputs = given("100.0", "99.0")})));
}

TEST(Judging, AZerosSignCountsUnlessSomethingGrantsIt) {
  const auto difference = [](const std::string& flags) {
    return program(concat("%d = arith.subf %x, %y ", flags, " : !t\n%r = arith.negf %d : !t"));
  };
  const std::string swapped = program("%r = arith.subf %y, %x : !t");
  const Tensors equal = given("1.0");
  EXPECT_TRUE(isWrongOnSpecials(compare(difference(""), swapped, {.inputs = equal})));
  EXPECT_TRUE(isEquivalent(compare(difference("fastmath<nsz>"), swapped, {.inputs = equal})));
  EXPECT_TRUE(isEquivalent(compare(difference(""), swapped, {.leeway = kFinite, .inputs = equal})));
  EXPECT_TRUE(isEquivalent(compareAsBackend(difference(""), swapped, {.inputs = equal})));
}

TEST(Judging, AnotherOrderMayOverflowElsewhereOnExtremeInputs) {
  for (const std::string op : {"stablehlo.add", "stablehlo.multiply"}) {
    const std::string before = program(concat("%a = ", op, " %x, %x : !t\n%r = ", op, " %a, %y : !t"));
    const std::string after = program(concat("%a = ", op, " %x, %y : !t\n%r = ", op, " %a, %x : !t"));
    const Tensors inputs = given("[3.0e38, 3.0e38, 1.0, 1.0]", "[-3.0e38, 2.0e-38, 1.0, 1.0]");
    EXPECT_TRUE(isEquivalent(compare(before, after, {.inputs = inputs}))) << op;
    EXPECT_TRUE(isEquivalent(compare(before, after))) << op;
  }
}

TEST(Judging, AMaximumHasNoneOfASumsLicence) {
  const auto greatest = [](std::string_view body) {
    return program(concat(R"(%least = stablehlo.constant dense<-3.4e38> : tensor<f32>
      %m = stablehlo.reduce(%x init: %least) across dimensions = [0] : (!t, tensor<f32>) -> tensor<f32>
      reducer(%a: tensor<f32>, %b: tensor<f32>) {
      )",
                          body, R"(
        stablehlo.return %c : tensor<f32>
      }
      %r = stablehlo.broadcast_in_dim %m, dims = [] : (tensor<f32>) -> !t)"));
  };
  const std::string choosing = greatest(R"(%p = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %c = stablehlo.select %p, %a, %b : tensor<i1>, tensor<f32>)");
  for (const char* input : {"[5.0, 0x7FC00000, 1.0, 2.0]", "[5.0, 1.0, 2.0, 0x7FC00000]"}) {
    EXPECT_TRUE(isWrongOnSpecials(
        compare(greatest("%c = stablehlo.maximum %a, %b : tensor<f32>"), choosing, {.inputs = given(input)})))
        << input;
  }
}

TEST(Judging, ProductsThatOverflowBothWaysMayGiveAnInfinity) {
  const char* type = "tensor<2x2xf32>";
  const std::string product = program(R"(%s = stablehlo.multiply %x, %y : !t
    %r = stablehlo.dot_general %s, %s, contracting_dims = [1] x [0] : (!t, !t) -> !t)",
                                      type);
  const auto giving = [&](std::string_view value) {
    return program("%s = stablehlo.multiply %x, %y : !t\n" + constant("r", value), type);
  };
  const CompareOptions options{.inputs = given("[[1.0e15, 1.0e15], [-1.0e15, -1.0e15]]", "1.0e15", type)};
  EXPECT_TRUE(isInDoubt(compareAsBackend(product, giving("0x7F800000"), options), Doubt::unstable));
  EXPECT_TRUE(isWrong(compareAsBackend(product, giving("1.0"), options)));
}

TEST(Judging, TfLitePromisesNothingForInputsThatAreNotFinite) {
  const std::string before = program(R"(%r = "tf.AddV2"(%x, %y) : (!t, !t) -> !t)");
  const std::string after = program(R"(%r = tfl.add %x, %y {fused_activation_function = "NONE"} : !t)");
  const Conclusion conclusion = compare(before, after, {.inputs = given("[0x7F800000, 1.0, 2.0, 3.0]")});
  EXPECT_TRUE(isEquivalent(conclusion));
  EXPECT_EQ(conclusion.coverage.special, 1);
}

TEST(Judging, OnlyEnginesThatFlushSubnormalsMay) {
  const Tensors inputs = given("[1.0e-40, 1.0, 2.0, 3.0]");
  const std::string flushing = program(R"(%r = "tf.Log"(%x) : (!t) -> !t)");
  EXPECT_NE(compare(flushing, program("%r = stablehlo.log %x : !t"), {.inputs = inputs}).status, Status::fail);
  EXPECT_TRUE(isWrongOnSpecials(compare(flushing, program("%r = math.log %x : !t"), {.inputs = inputs})));
}

TEST(Judging, AResultThatIsNeverComparedIsNotEquivalent) {
  const auto noisy = [](std::string_view op) {
    return program(concat(R"(%shape = "tf.Shape"(%x) : (!t) -> tensor<1xi32>
      %n = "tf.RandomUniform"(%shape) : (tensor<1xi32>) -> !t
      %r = ")",
                          op, "\"(%x, %n) : (!t, !t) -> !t"));
  };
  EXPECT_TRUE(isInDoubt(compare(noisy("tf.AddV2"), noisy("tf.Mul")), Doubt::unspecified));
  const auto undefined = [](std::string_view op) {
    return program(concat(constant("m", "-1.0"), "%c = stablehlo.sqrt %m : !t\n%r = ", op, " %x, %c : !t"));
  };
  EXPECT_TRUE(isInDoubt(compare(undefined("stablehlo.add"), undefined("stablehlo.divide")), Doubt::onlyNaN));
  EXPECT_EQ(compare(undefined("stablehlo.add"), undefined("stablehlo.add")).evidence, reports::Evidence::proved);
}

TEST(Judging, EmptyInputsAreNoEvidence) {
  const auto noisy = [](std::string_view op) {
    return program(concat(R"(%shape = "tf.Shape"(%x) : (!t) -> tensor<2xi32>
      %n = "tf.RandomUniform"(%shape) : (tensor<2xi32>) -> !t
      %r = ")",
                          op, "\"(%x, %n) : (!t, !t) -> !t"),
                   "tensor<?x?xf32>");
  };
  EXPECT_TRUE(isInDoubt(compare(noisy("tf.AddV2"), noisy("tf.Mul")), Doubt::unspecified));
}

TEST(Judging, AnInputCountsOnce) {
  const auto checked = [](std::string_view type) {
    return program(R"(%p = arith.cmpi eq, %x, %y : !t
      %one = arith.constant 1 : !t
      %q = arith.cmpi eq, %x, %one : !t
      cf.assert %p, "equal"
      cf.assert %q, "one"
      %r = arith.addi %x, %y : !t)",
                   type);
  };
  EXPECT_EQ(compare(checked("i32"), checked("i32")).status, Status::inconclusive);
  const Conclusion ofFlags = compare(checked("i1"), checked("i1"));
  EXPECT_TRUE(isEquivalent(ofFlags));
  EXPECT_EQ(ofFlags.coverage.compared, 1);
}

TEST(Judging, ACoinIsTossedAnewForEachInput) {
  const auto tossing = [](std::string_view odds) {
    return program(constant("odds", odds) + R"(%shape = "tf.Shape"(%x) : (!t) -> tensor<1xi32>
      %n = "tf.RandomUniform"(%shape) : (tensor<1xi32>) -> !t
      %p = "tf.Less"(%n, %odds) : (!t, !t) -> tensor<1xi1>
      %r = "tf.SelectV2"(%p, %x, %y) : (tensor<1xi1>, !t, !t) -> !t)",
                   "tensor<1xf32>");
  };
  EXPECT_TRUE(isEquivalent(compare(tossing("0.5"), tossing("0.5"))));
  EXPECT_TRUE(isInDoubt(compare(tossing("0.5"), tossing("0.6")), Doubt::unspecified));
}

TEST(Judging, AnAfterThatDoesNotEndOnARareInputIsNotEquivalent) {
  const auto counting = [](std::string_view predicate) {
    return program(concat(R"(%zero = arith.constant 0 : !t
      %one = arith.constant 1 : !t
      %r = scf.while (%i = %zero) : (!t) -> !t {
        %p = arith.cmpi )",
                          predicate, R"(, %i, %x : !t
        scf.condition(%p) %i : !t
      } do {
      ^bb0(%i: !t):
        %n = arith.addi %i, %one : !t
        scf.yield %n : !t
      })"),
                   "i64");
  };
  const Conclusion conclusion = compare(counting("slt"), counting("ne"), {.run = {.maxSteps = 300'000}});
  ASSERT_EQ(conclusion.status, Status::limit) << reasonOf(conclusion);
  EXPECT_LT(elementAt<int64_t>(conclusion.example->inputs[0], 0), 0);
}

TEST(Judging, AnOpenIndexExcusesOnlyWhatItGathers) {
  const auto gathering = [](std::string_view table) {
    return program(constant("table", table) + R"(%i = "tf.Cast"(%x) : (!t) -> tensor<4xi32>
      %r = "stablehlo.torch_index_select"(%table, %i) {dim = 0, batch_dims = 0} : (!t, tensor<4xi32>) -> !t)");
  };
  const CompareOptions options{.inputs = given("[1.0e12, 1.0, 2.0, 1.0]")};
  const std::string before = gathering("[1.0, 2.0, 3.0, 4.0]");
  EXPECT_TRUE(isWrong(compare(before, gathering("[1.0, 2.0, 9.0, 4.0]"), options)));
  EXPECT_TRUE(isEquivalent(compare(before, gathering("[9.0, 2.0, 3.0, 9.0]"), options)));
}

TEST(Judging, AFindingAgainstABackendNamesItsSides) {
  const Conclusion conclusion = compareAsBackend(program(constant("r", "1.0")), program(constant("r", "2.0")));
  EXPECT_EQ(reasonOf(conclusion), "wrong value: result 0 at [0] is 2.0, should be 1.0 (4 of 4 elements differ)");
  EXPECT_NE(exampleText(*conclusion.example).find("  backend: dense<[2.0"), std::string::npos);
}

TEST(Judging, AnOpenElementExcusesNoOther) {
  const auto half = [](std::string_view base, std::string_view op) {
    return program(concat(base, "\n%v = ", op, R"( %x, %y : !t
      %h = tensor.extract_slice %v[0] [2] [1] : !t to tensor<2xf32>
      %r = tensor.insert_slice %h into %e[0] [2] [1] : tensor<2xf32> into !t)"));
  };
  const std::string before = half("%e = tensor.empty() : !t", "arith.addf");
  const std::string filled = half(constant("e", "7.0"), "arith.addf");
  const Conclusion refined = compare(before, filled);
  EXPECT_TRUE(isEquivalent(refined));
  EXPECT_EQ(refined.coverage.open.size(), 1);
  EXPECT_TRUE(isWrong(compare(filled, before)));
  EXPECT_TRUE(isWrong(compare(before, half(constant("e", "7.0"), "arith.subf"))));
}

TEST(Judging, FreedomThatCancelsOutIsComparedThrough) {
  const char* type = "tensor<2x2xf32>";
  const std::string factors = R"(%q, %u = "tf.Qr"(%x) {full_matrices = false} : (!t) -> (!t, !t)
  )";
  const std::string product = program(factors + R"(%r = "tf.MatMul"(%q, %u) : (!t, !t) -> !t)", type);
  const std::string identity = program("%r = stablehlo.convert %x : !t", type);
  const std::string negation = program("%r = stablehlo.negate %x : !t", type);
  EXPECT_TRUE(isEquivalent(compare(product, identity, {.leeway = kFinite})));
  EXPECT_TRUE(isEquivalent(compare(identity, product, {.leeway = kFinite})));
  EXPECT_TRUE(isWrong(compare(product, negation, {.leeway = kFinite})));
  const std::string basis = program(factors + "%r = stablehlo.convert %q : !t", type);
  EXPECT_TRUE(isInDoubt(compare(basis, program(factors + "%r = stablehlo.negate %q : !t", type), {.leeway = kFinite}),
                        Doubt::unspecified));
}

TEST(Judging, StateThatAfterDropsIsMissing) {
  const std::string inserting = program(R"(%t = "tf.MutableHashTableV2"() {container = "", shared_name = "t",
        key_dtype = i32, value_dtype = i32} : () -> tensor<!tf_type.resource>
      "tf.LookupTableInsertV2"(%t, %x, %y) : (tensor<!tf_type.resource>, !t, !t) -> ()
      %r = stablehlo.convert %x : !t)",
                                        "tensor<i32>");
  const Conclusion conclusion = compare(inserting, program("%r = stablehlo.convert %x : !t", "tensor<i32>"));
  ASSERT_TRUE(isWrong(conclusion));
  EXPECT_EQ(conclusion.example->finding.kind, FindingKind::missingValue);
}

TEST(Judging, AFlipOnOneInputIsOutweighedByTheOthers) {
  const auto floored = [](std::string_view quotient) {
    return concat("!t = tensor<f32>\nfunc.func @main(%x: !t {assay.input = dense<41.0> : !t}) -> !t {\n",
                  constant("c", "41.0"), constant("i", "0.024390243"), quotient,
                  "\n%r = stablehlo.floor %q : !t\nreturn %r : !t\n}");
  };
  const Conclusion conclusion =
      compare(floored("%q = stablehlo.divide %x, %c : !t"), floored("%q = stablehlo.multiply %x, %i : !t"));
  EXPECT_TRUE(isEquivalent(conclusion));
  EXPECT_GT(conclusion.coverage.unstable, 0);
}

TEST(Judging, ADecisionOnTheSameNumbersIsNotRounding) {
  const auto rounded = [](std::string_view op) {
    return program(concat(constant("c", "20.0"), "%m = stablehlo.multiply %x, %c : !t\n%r = ", op, " %m : !t"));
  };
  // 0.025 has no short form in binary, but its product with 20 rounds to exactly 0.5.
  EXPECT_TRUE(isWrong(compare(rounded("stablehlo.round_nearest_even"), rounded("stablehlo.round_nearest_afz"),
                              {.inputs = given("0.025")})));
}

TEST(Judging, NorIsAnotherSpellingOfADecisionOnTheSameNumbers) {
  const std::string scaled = constant("c", "20.0") + constant("half", "0.5") + "%m = stablehlo.multiply %x, %c : !t\n";
  const std::string even = program(scaled + "%r = stablehlo.round_nearest_even %m : !t");
  const std::string upward = program(scaled + "%u = stablehlo.add %m, %half : !t\n%r = stablehlo.floor %u : !t");
  EXPECT_TRUE(isWrong(compare(even, upward, {.inputs = given("0.025")})));
  EXPECT_TRUE(isWrong(compare(upward, even, {.inputs = given("0.025")})));
}

TEST(Judging, LostPrecisionIsAFindingUnlessItIsAccepted) {
  const std::string before = program("%r = stablehlo.multiply %x, %y : !t");
  const std::string after = program(R"(%m = stablehlo.multiply %x, %y : !t
    %n = stablehlo.convert %m : (!t) -> tensor<4xbf16>
    %r = stablehlo.convert %n : (tensor<4xbf16>) -> !t)");
  EXPECT_TRUE(isWrong(compare(before, after)));
  EXPECT_TRUE(isEquivalent(compare(before, after, {.leeway = {.ieee = false, .rtol = 0.004}})));
  EXPECT_TRUE(isWrong(compare(before, after, {.leeway = {.ieee = false, .rtol = 0.001}})));
}

TEST(Judging, AnIntegerThatPassesThroughFloatsIsWrong) {
  const char* type = "tensor<4xi32>";
  const std::string after = program(R"(%f = stablehlo.convert %x : (!t) -> tensor<4xf32>
    %r = stablehlo.convert %f : (tensor<4xf32>) -> !t)",
                                    type);
  EXPECT_TRUE(isWrong(
      compare(program("%r = stablehlo.convert %x : !t", type), after, {.inputs = given("16777217", "0", type)})));
}

TEST(Judging, WithoutInputsAnIntegerIsExact) {
  const auto returning = [](const std::string& body) {
    return "!t = tensor<f32>\nfunc.func @main() -> tensor<i32> {\n" + body +
           "%r = stablehlo.convert %m : (!t) -> tensor<i32>\nreturn %r : tensor<i32>\n}";
  };
  const std::string product = constant("a", "0.1") + constant("b", "30.0") + "%m = stablehlo.multiply %a, %b : !t\n";
  EXPECT_TRUE(isWrong(compare(returning(product), returning(constant("m", "2.0")))));
}

TEST(Judging, AMatmulPrecisionCoversOnlyTheFactors) {
  const char* type = "tensor<8x8xf32>";
  const auto layer = [&](std::string_view factor, std::string_view residual, std::string_view precision = "DEFAULT") {
    return program(
        concat("%n = stablehlo.reduce_precision %x, format = e8m7 : !t\n%m = stablehlo.dot_general ", factor,
               ", %y, contracting_dims = [1] x [0], precision = [", precision, ", ", precision,
               "] : (!t, !t) -> !t\n%r = stablehlo.convert %m : !t\n%s = stablehlo.negate ", residual, " : !t"),
        type);
  };
  const CompareOptions bf16{.leeway = {.ieee = false, .matmulBits = 8}};
  EXPECT_TRUE(isWrong(compareAsBackend(layer("%x", "%x"), layer("%n", "%x"), {.leeway = kFinite})));
  EXPECT_TRUE(isEquivalent(compareAsBackend(layer("%x", "%x"), layer("%n", "%x"), bf16)));
  EXPECT_TRUE(isWrong(compareAsBackend(layer("%x", "%x"), layer("%n", "%n"), bf16)));
  EXPECT_TRUE(isWrong(compareAsBackend(layer("%x", "%x", "HIGHEST"), layer("%n", "%x"), bf16)));
}

TEST(Judging, ABackendMaySumShortTermsInAnotherOrder) {
  const auto summing = [](std::string_view terms) {
    return program(concat("%zero = stablehlo.constant dense<0.0> : tensor<f32>\n%terms = ", terms, R"(
      %m = stablehlo.reduce(%terms init: %zero) applies stablehlo.add across dimensions = [0] : (!t, tensor<f32>) -> tensor<f32>
      %r = stablehlo.broadcast_in_dim %m, dims = [] : (tensor<f32>) -> !t)"));
  };
  const std::string forward = summing("stablehlo.convert %x : !t");
  const std::string backward = summing("stablehlo.reverse %x, dims = [0] : !t");
  // BEFORE's order is exact, and the other loses the 1.
  const CompareOptions options{.inputs = given("[1073741824.0, -1073741824.0, 0.0, 1.0]")};
  EXPECT_NE(compareAsBackend(forward, backward, options).status, Status::fail);
}

TEST(Judging, ABackendHasTheRoomOfASecondProgram) {
  const std::string before = program("%d = stablehlo.add %x, %y : !t\n%r = stablehlo.multiply %d, %x : !t");
  const std::string after = program(R"(%a = stablehlo.multiply %x, %x : !t
    %b = stablehlo.multiply %y, %x : !t
    %r = stablehlo.add %a, %b : !t)");
  for (const CompareOptions& options : {CompareOptions{.leeway = kFinite}, {.inputs = given("1025.5", "-1025.0")}}) {
    EXPECT_TRUE(isEquivalent(compare(before, after, options)));
    EXPECT_TRUE(isEquivalent(compareAsBackend(before, after, options)));
  }
}

}  // namespace
}  // namespace assay
