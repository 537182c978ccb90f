#include "harness/diff/proof/proof.h"

#include "harness/diff/compare.h"
#include "harness/diff/proof/enumeration.h"
#include "harness/diff/proof/formula.h"
#include "harness/diff/proof/lanes.h"
#include "harness/inputs/random.h"
#include "harness/tests/workspace.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

using enum Proof;

// @main of %x and %y, all of type !t, which returns %r.
std::string program(std::string_view type, std::string_view body) {
  return concat("!t = ", type, "\nfunc.func @main(%x: !t, %y: !t) -> !t {\n", body, "\nreturn %r : !t\n}\n");
}

Proof proofOf(std::string_view type, std::string_view before, std::string_view after, bool finiteOnly = false) {
  const std::array texts{program(type, before), program(type, after)};
  const ir::Module first = ir::load({"before", texts[0]});
  const ir::Module second = ir::load({"after", texts[1]});
  ModuleCache cache;
  return prove(first.functions()[0], second.functions()[0], {.finiteOnly = finiteOnly}, [&](const Tensors& inputs) {
    return compareFunctions(first.functions()[0], second.functions()[0], {.inputs = inputs}, cache)
        .counterexample.has_value();
  });
}

constexpr const char* kSum = "%r = stablehlo.add %x, %y : !t";
constexpr const char* kSumByBits = R"(%a = stablehlo.or %x, %y : !t
  %b = stablehlo.and %x, %y : !t
  %r = stablehlo.add %a, %b : !t)";
constexpr const char* kKeepsX = "%r = stablehlo.optimization_barrier %x : !t";

// %x, but %y where %x is the number.
std::string spoiledAt(std::string_view number, std::string_view shape) {
  return concat("%k = stablehlo.constant dense<", number,
                "> : !t\n%c = stablehlo.compare EQ, %x, %k : (!t, !t) -> tensor<", shape,
                "i1>\n%n = stablehlo.negate %x : !t\n%r = stablehlo.select %c, %n, %x : tensor<", shape, "i1>, !t");
}

TEST(Proofs, HoldForEveryLaneOfALargeTensor) {
  for (const char* type : {"tensor<300x300xi8>", "tensor<300x300xi64>"})
    EXPECT_EQ(proofOf(type, kSum, kSumByBits), proved) << type;
  EXPECT_EQ(
      proofOf("tensor<9000xi32>", "%r = \"tf.Maximum\"(%x, %y) : (!t, !t) -> !t", "%r = stablehlo.maximum %y, %x : !t"),
      proved);
}

TEST(Proofs, FindTheOneValueThatDiffers) {
  EXPECT_EQ(proofOf("tensor<9000xi64>", kKeepsX, spoiledAt("81985529216486895", "9000x")), refuted);
  EXPECT_EQ(proofOf("tensor<9000xf16>", kKeepsX, spoiledAt("0x5A3D", "9000x")), refuted);
}

TEST(Proofs, OfFloatsNeedTheSameBits) {
  const auto scaled = [](const char* op, const char* by) {
    return concat("%k = stablehlo.constant dense<", by, "> : !t\n%r = stablehlo.", op, " %x, %k : !t");
  };
  EXPECT_EQ(proofOf("tensor<8xf16>", scaled("divide", "4.0"), scaled("multiply", "0.25")), proved);
  EXPECT_EQ(proofOf("tensor<8xf16>", scaled("divide", "3.0"), scaled("multiply", "0.33333")), unknown);
  EXPECT_EQ(proofOf("tensor<8xf32>", scaled("divide", "4.0"), scaled("multiply", "0.25")), unknown);
  EXPECT_EQ(proofOf("tensor<8xf32>", scaled("divide", "4.0"), scaled("divide", "4.0")), proved);
  EXPECT_NE(proofOf("tensor<8xf16>", scaled("add", "0.0"), kKeepsX), proved);
  const char* difference = "%r = stablehlo.subtract %x, %x : !t";
  const char* zero = "%r = stablehlo.constant dense<0.0> : !t";
  EXPECT_NE(proofOf("tensor<bf16>", difference, zero), proved);
  EXPECT_EQ(proofOf("tensor<bf16>", difference, zero, true), proved);
}

TEST(Proofs, LetPoisonAndErrorsGoButNotCome) {
  const char* plain = "%r = arith.addi %x, %y : !t";
  const char* promising = "%r = arith.addi %x, %y overflow<nsw> : !t";
  const std::string dividing = concat("%unused = arith.divsi %x, %y : !t\n", plain);
  for (const char* type : {"i8", "i32", "tensor<5xi64>"}) {
    EXPECT_EQ(proofOf(type, promising, plain), proved) << type;
    EXPECT_EQ(proofOf(type, plain, promising), refuted) << type;
    EXPECT_EQ(proofOf(type, dividing, plain), proved) << type;
    EXPECT_EQ(proofOf(type, plain, dividing), refuted) << type;
  }
}

TEST(Proofs, KnowWhichBranchGuardsADivision) {
  const char* head = "%z = arith.constant 0 : !t\n%c = arith.cmpi eq, %y, %z : !t\n";
  const std::string guarded = concat(head, R"(%r = scf.if %c -> !t { scf.yield %x : !t } else {
    %q = arith.divui %x, %y : !t
    scf.yield %q : !t })");
  const std::string hoisted = concat(head, "%q = arith.divui %x, %y : !t\n%r = arith.select %c, %x, %q : !t");
  const std::string jumping = concat(head, R"(cf.cond_br %c, ^end(%x : !t), ^divide
    ^divide: %q = arith.divui %x, %y : !t
    cf.br ^end(%q : !t)
    ^end(%r: !t):)");
  for (const char* type : {"i8", "i32"}) {
    EXPECT_EQ(proofOf(type, hoisted, guarded), proved) << type;
    EXPECT_EQ(proofOf(type, guarded, hoisted), refuted) << type;
    EXPECT_EQ(proofOf(type, guarded, jumping), proved) << type;
  }
}

TEST(Proofs, FollowElementsThatMove) {
  const char* turnedSum = "%s = stablehlo.add %x, %y : !t\n%r = stablehlo.transpose %s, dims = [1, 0] : (!t) -> !t";
  const char* turn = "%a = stablehlo.transpose %x, dims = [1, 0] : (!t) -> !t\n";
  EXPECT_EQ(
      proofOf("tensor<3x3xi32>", turnedSum,
              concat(turn, "%b = stablehlo.transpose %y, dims = [1, 0] : (!t) -> !t\n%r = stablehlo.add %b, %a : !t")),
      proved);
  EXPECT_EQ(proofOf("tensor<3x3xi32>", turnedSum, concat(turn, "%r = stablehlo.add %y, %a : !t")), refuted);
  // Too large to take apart, and no lane stays in its place.
  EXPECT_EQ(proofOf("tensor<99x99xi32>", turnedSum, kSum), unknown);
}

TEST(Proofs, SeeAnActivationThatIsFusedIntoAMove) {
  const auto joined = [](const char* fused) {
    return concat("%r = \"tfl.concatenation\"(%x) {axis = 0 : i32, fused_activation_function = \"", fused,
                  "\"} : (!t) -> !t");
  };
  EXPECT_EQ(proofOf("tensor<2xf32>", kKeepsX, joined("NONE")), proved);
  EXPECT_NE(proofOf("tensor<2xf32>", kKeepsX, joined("RELU")), proved);
}

TEST(Proofs, SplitOnAnIndex) {
  const auto lookUp = [](const char* table) {
    return concat("%t = arith.constant dense<", table,
                  "> : tensor<4xindex>\n%r = tensor.extract %t[%x] : tensor<4xindex>");
  };
  const char* squared = "%r = arith.muli %x, %x : !t";
  EXPECT_EQ(proofOf("index", lookUp("[0, 1, 4, 9]"), squared), proved);
  EXPECT_EQ(proofOf("index", lookUp("[0, 1, 5, 9]"), squared), refuted);
  EXPECT_EQ(proofOf("index", squared, lookUp("[0, 1, 4, 9]")), refuted);
}

// %r is the reduction of %x, spread over its shape again.
std::string reduced(std::string_view element, std::string_view op, std::string_view initial,
                    std::string_view of = "%x") {
  const std::string scalar = concat("tensor<", element, ">");
  return concat("%i = stablehlo.constant dense<", initial, "> : ", scalar, "\n%m = stablehlo.reduce(", of,
                " init: %i) across dimensions = [0] : (!t, ", scalar, ") -> ", scalar, "\nreducer(%a: ", scalar,
                ", %b: ", scalar, ") { %o = stablehlo.", op, " %a, %b : ", scalar, "\nstablehlo.return %o : ", scalar,
                " }", "\n%r = stablehlo.broadcast_in_dim %m, dims = [] : (", scalar, ") -> !t");
}

TEST(Proofs, FoldAsTheElementwiseOpDoes) {
  const std::vector<std::pair<const char*, const char*>> folds{
      {"add", "0"}, {"multiply", "1"}, {"minimum", "7"}, {"maximum", "0"}, {"and", "7"}, {"or", "0"}, {"xor", "0"}};
  // Lanes take the narrow type, and the solver the wide ones.
  for (const char* element : {"i4", "i32", "ui32"}) {
    for (const auto& [op, initial] : folds) {
      const std::string type = concat("tensor<2x", element, ">");
      const std::string paired =
          concat("%k = stablehlo.constant dense<", initial,
                 "> : !t\n%v = stablehlo.reverse %x, dims = [0] : !t\n%p = stablehlo.", op, " %v, %k : !t\n");
      const auto closed = [&](const char* with) {
        return concat(paired, "%r = stablehlo.", op, " %p, ", with, " : !t");
      };
      EXPECT_EQ(proofOf(type, reduced(element, op, initial), closed("%x")), proved) << type << op;
      EXPECT_EQ(proofOf(type, reduced(element, op, initial), closed("%v")), refuted) << type << op;
    }
  }
  // The specification leaves open how often an initial value counts, and in which order a body runs.
  EXPECT_EQ(proofOf("tensor<3xi32>", reduced("i32", "add", "1"), reduced("i32", "add", "1")), unknown);
  EXPECT_EQ(proofOf("tensor<3xi32>", reduced("i32", "subtract", "0"), reduced("i32", "subtract", "0")), unknown);
}

TEST(Proofs, FindTheOneValueThatSpoilsASum) {
  std::string spoiled = spoiledAt("123456789", "9x");
  spoiled.replace(spoiled.find("%r"), 2, "%s");
  EXPECT_EQ(proofOf("tensor<9xi32>", reduced("i32", "add", "0"), spoiled + "\n" + reduced("i32", "add", "0", "%s")),
            refuted);
}

TEST(Proofs, TakeOneOrderOfAnyReductionOnlyToRefute) {
  std::string spoiled = spoiledAt("123456789", "9x");
  spoiled.replace(spoiled.find("%r"), 2, "%s");
  const auto greatest = [](std::string_view of) {
    std::string text = reduced("i32", "maximum", "-2147483648", of);
    return text.replace(text.find("%o = stablehlo.maximum %a, %b"), 29, R"(
      %g = stablehlo.compare GT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %o = stablehlo.select %g, %a, %b : tensor<i1>, tensor<i32>
      %unused = stablehlo.add %a, %b)");
  };
  EXPECT_EQ(proofOf("tensor<9xi32>", greatest("%x"), spoiled + "\n" + greatest("%s")), refuted);
  EXPECT_EQ(proofOf("tensor<9xi32>", greatest("%x"), greatest("%x")), unknown);
}

TEST(Proofs, UnrollALoopOfFixedLength) {
  const auto looped = [](int trips) {
    return concat("%n = stablehlo.constant dense<", trips, R"(> : tensor<i32>
      %zero = stablehlo.constant dense<0> : tensor<i32>
      %one = stablehlo.constant dense<1> : tensor<i32>
      %last, %r = stablehlo.while(%i = %zero, %s = %x) : tensor<i32>, !t cond {
        %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %j = stablehlo.add %i, %one : tensor<i32>
        %t = stablehlo.add %s, %y : !t
        stablehlo.return %j, %t : tensor<i32>, !t
      })");
  };
  const char* closed = R"(%k = stablehlo.constant dense<3> : !t
    %p = stablehlo.multiply %y, %k : !t
    %r = stablehlo.add %x, %p : !t)";
  EXPECT_EQ(proofOf("tensor<500xi32>", looped(3), closed), proved);
  EXPECT_EQ(proofOf("tensor<500xi32>", looped(4), closed), refuted);
}

TEST(Proofs, MultiplyMatricesOfIntegers) {
  const char* product = "%r = \"tf.MatMul\"(%x, %y) : (!t, !t) -> !t";
  const auto turned = [](const char* axes) {
    return concat("%m = stablehlo.dot_general %y, %x, contracting_dims = ", axes,
                  " : (!t, !t) -> !t\n%r = stablehlo.transpose %m, dims = [1, 0] : (!t) -> !t");
  };
  EXPECT_EQ(proofOf("tensor<3x3xi32>", product, turned("[0] x [1]")), proved);
  EXPECT_EQ(proofOf("tensor<2x2xi32>", product, turned("[1] x [0]")), refuted);
}

TEST(Proofs, LetAnyNumberFillOnlyWhatWasNeverWritten) {
  const char* five = "%r = arith.constant dense<5> : !t";
  EXPECT_EQ(proofOf("tensor<2xi32>", "%r = tensor.empty() : !t", five), proved);
  EXPECT_NE(proofOf("tensor<2xi32>",
                    "%e = tensor.empty() : !t\n%z = arith.constant dense<0> : !t\n%r = arith.muli %e, %z : !t", five),
            proved);
}

TEST(Proofs, EnumerateLoopsOnFewInputs) {
  const auto repeated = [](const char* op) {
    return concat(R"(%zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %n = arith.index_castui %y : !t to index
      %z = arith.constant 0 : !t
      %r = scf.for %i = %zero to %n step %one iter_args(%s = %z) -> !t { %a = arith.)",
                  op, " %s, %x : !t\nscf.yield %a : !t }");
  };
  EXPECT_EQ(proofOf("i4", repeated("addi"), "%r = arith.muli %x, %y : !t"), proved);
  EXPECT_EQ(proofOf("i4", repeated("xori"), "%r = arith.muli %x, %y : !t"), refuted);
  EXPECT_EQ(proofOf("i32", repeated("addi"), "%r = arith.muli %x, %y : !t"), unknown);
}

TEST(Proofs, LeaveAloneWhatTheyDoNotCover) {
  EXPECT_EQ(proofOf("tensor<?xi32>", kSum, kSum), unknown);
  for (const char* more :
       {R"(%u = "stablehlo.add"(%x, %y) {saturates} : (!t, !t) -> !t)", R"(%u = "some.op"(%x) : (!t) -> !t)",
        R"("tf.PrintV2"(%x) : (!t) -> ())",
        R"(%s = stablehlo.constant dense<2> : tensor<1xi32>
                              %u = "tf.RandomUniform"(%s) {seed = 1, seed2 = 1} : (tensor<1xi32>) -> tensor<2xf32>)",
        R"(%v = "tf.VarHandleOp"() {shared_name = "v", container = ""} : () -> tensor<!tf_type.resource>
                              "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, !t) -> ())"}) {
    const std::string body = concat(more, "\n", kSum);
    EXPECT_EQ(proofOf("tensor<i4>", body, body), unknown) << more;
  }
}

TEST(Proofs, NeedTheInterpreterToConfirmACounterexample) {
  const ir::Module sum = ir::load({"before", program("tensor<i32>", kSum)});
  const ir::Module first = ir::load({"after", program("tensor<i32>", kKeepsX)});
  EXPECT_EQ(prove(sum.functions()[0], first.functions()[0], {}, [](const Tensors&) { return false; }), unknown);
}

// Lines of arith on i4, each of which defines %vN from those before it.
std::string randomLine(int number, Random& random) {
  const auto any = [&] { return concat("%v", random.between(0, number - 1)); };
  const auto operation = [&] {
    const std::string_view op = random.pick<std::string_view>(
        {"addi", "subi", "muli", "shli", "shrsi", "divsi", "remui", "andi", "ori", "xori", "maxsi", "minui"});
    const bool promises = (op == "addi" || op == "muli") && random.chance(0.5);
    return concat("arith.", op, " ", any(), ", ", any(), promises ? " overflow<nsw>" : "", " : !t");
  };
  const std::string test = concat("%c", number, " = arith.cmpi slt, ", any(), ", ", any(), " : !t\n%v", number, " = ");
  switch (random.between(0, 6)) {
    case 0:
      return concat("%v", number, " = arith.constant ", random.between(-2, 3), " : !t\n");
    case 1:
      return concat(test, "arith.select %c", number, ", ", any(), ", ", any(), " : !t\n");
    case 2:
      return concat(test, "scf.if %c", number, " -> !t { %in = ", operation(),
                    "\nscf.yield %in : !t } else { scf.yield ", any(), " : !t }\n");
    default:
      return concat("%v", number, " = ", operation(), "\n");
  }
}

TEST(Proofs, ByTermsAgreeWithRunningEveryInput) {
  using namespace proof;
  constexpr int kValues = 7;
  Random random(1);
  std::map<bool, int> seen;
  for (int round = 0; round < 60; ++round) {
    std::array<std::string, 2> texts;
    const int64_t changed = random.between(2, kValues - 1);
    for (int i = 2; i < kValues; ++i) {
      const std::string line = randomLine(i, random);
      texts[0] += line;
      texts[1] += i == changed ? randomLine(i, random) : line;
    }
    for (std::string& text : texts)
      text = concat("!t = i4\nfunc.func @main(%v0: !t, %v1: !t) -> !t {\n", text, "return %v", kValues - 1, " : !t\n}");
    SCOPED_TRACE(texts[0] + "\n" + texts[1]);
    const ir::Module before = ir::load({"before", texts[0]});
    const ir::Module after = ir::load({"after", texts[1]});
    StepRunner runner({});
    Terms terms(Grain::elements);
    std::optional<Claim> claim;
    std::optional<bool> holds;
    try {
      claim = claimOf(before.functions()[0], after.functions()[0], terms, runner);
      holds = enumerateWhole(before.functions()[0], after.functions()[0], {}).holds;
    } catch (const Error&) {
      continue;  // Constants alone divide by zero, or poison may.
    }
    ++seen[*holds];
    EXPECT_EQ(enumerateLanes(*claim, terms, runner, false).value().empty(), *holds);
    // The solver also allows for a dividend that is poison, and so might be the lowest integer.
    if (solve(*claim, terms, {}).value().empty()) EXPECT_TRUE(*holds);
  }
  EXPECT_GT(seen[true], 10);
  EXPECT_GT(seen[false], 10);
}

class KindOfEvidence : public Workspace {
 protected:
  std::string evidenceOf(std::string_view type, const std::string& flags = "") {
    write("before.mlir", program(type, kSum));
    write("after.mlir", program(type, kSumByBits));
    EXPECT_EQ(assay("diff before.mlir after.mlir --report report.json " + flags), 0) << out << err;
    const std::string evidence = report().cases.at(0).evidence;
    EXPECT_CONTAINS(out, evidence);
    return evidence;
  }
};

TEST_F(KindOfEvidence, IsInTheVerdictAndTheReport) {
  EXPECT_EQ(evidenceOf("tensor<4xi32>"), "proved");
  EXPECT_EQ(evidenceOf("tensor<4xi32>", "--domain 0=0:9"), "sampled");
  EXPECT_EQ(evidenceOf("tensor<i32>", "--input 'dense<1> : tensor<i32>' --input 'dense<2> : tensor<i32>'"), "sampled");
}

}  // namespace
}  // namespace assay
