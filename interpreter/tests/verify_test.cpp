// What is refused before a run, and what is not.
#include "interpreter/exec/verify.h"

#include <gtest/gtest.h>

#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

// "line: summary" of the first function's fault; empty if it has none.
std::string faultIn(const std::string& text) {
  const ir::Module module = ir::load({"a.mlir", text});
  const std::optional<Error> fault = Verifier(builtinOps()).faultOf(module.functions()[0]);
  return fault ? concat(fault->location.line, ": ", fault->summary()) : "";
}

#define EXPECT_FAULT(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, faultIn(text))

// A function whose ops, from line 5 on, never run.
std::string unreached(const std::string& ops, const std::string& name = "main") {
  return concat("func.func @", name, "() {\n%no = arith.constant false\n%x = arith.constant dense<1> : tensor<2xi32>\n",
                "scf.if %no {\n", ops, "\n}\nreturn\n}\n");
}

constexpr const char* kBadTranspose = "%0 = stablehlo.transpose %x, dims = [1] : (tensor<2xi32>) -> tensor<2xi32>";

TEST(Verify, AnOpOfAnUpstreamDialectIsHeldToItsVerifier) {
  EXPECT_FAULT(unreached(R"(%0 = "arith.extsi"(%x) : (tensor<2xi32>) -> tensor<2xi8>)"), "5: 'arith.extsi': ");
  EXPECT_FAULT("func.func @f(%x: tensor<2xi32>) -> tensor<?xi32> {\nreturn %x : tensor<2xi32>\n}",
               "2: 'func.return': ");
}

TEST(Verify, AnOpOfALightDialectIsHeldToItsBinder) {
  EXPECT_FAULT(unreached(kBadTranspose), "5: 'stablehlo.transpose': ");
  EXPECT_FAULT(unreached(R"(%0 = "tf.Neg"(%x, %x) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>)"),
               "takes 1 operand");
}

TEST(Verify, ADefinitionMustDominateItsUses) {
  EXPECT_FAULT(R"(func.func @f(%c: i1) -> i32 {
    cf.cond_br %c, ^a, ^b
  ^a:
    %0 = arith.constant 1 : i32
    cf.br ^b
  ^b:
    return %0 : i32
  })",
               "7: 'func.return': uses a value before it is defined");
}

TEST(Verify, ABlockEndsWithATerminatorThatMayEndIt) {
  EXPECT_FAULT(R"(func.func @f() { "tf.Yield"() : () -> () })", "cannot end a block of func.func");
  EXPECT_FAULT(R"(func.func @f() { "tf.NoOp"() : () -> () })", "a terminator is missing");
  EXPECT_FAULT(R"(func.func @f() { %0 = arith.constant true })", "a terminator is missing");
  EXPECT_FAULT(unreached(R"("stablehlo.return"() : () -> ())"
                         "\n\"tf.NoOp\"() : () -> ()"),
               "must be the last op");
}

TEST(Verify, ALightDialectSaysWhatEndsTheBlocksOfItsOps) {
  const auto cluster = [](const char* body) {
    return unreached(concat("\"tf_device.cluster\"() ({", body, "}) : () -> ()"));
  };
  EXPECT_EQ(faultIn(cluster("tf_device.return")), "");
  EXPECT_FAULT(cluster("stablehlo.return"), "must end its blocks with tf_device.return");
  EXPECT_FAULT(cluster("tf_device.return\n^other:\ntf_device.return"), "has a region of several blocks");
}

TEST(Verify, ACallHasTheTypeOfItsCallee) {
  const std::string call = unreached("func.call @g(%x) : (tensor<2xi32>) -> ()");
  EXPECT_FAULT(call + "func.func private @g(tensor<*xi32>)", "5: 'func.call': needs @g to be (tensor<2xi32>) -> ()");
  EXPECT_FAULT(call, "has no function @g");
  EXPECT_EQ(faultIn(call + "func.func private @g(tensor<2xi32>)"), "");
}

TEST(Verify, ACallThatForgetsAShapeRunsButIsNotWhatAPassMayGive) {
  const std::string text =
      unreached("%0 = func.call @g() : () -> tensor<*xi32>") + "func.func private @g() -> tensor<2xi32>";
  const ir::Module module = ir::load({"a.mlir", text});
  EXPECT_NO_THROW(Program(builtinOps()).run(module.functions()[0], {}, {}));
  EXPECT_TRUE(Verifier(builtinOps()).faultOf(module.functions()[0]));
}

TEST(Verify, WhatTheEntryCanCallCountsAndItsNeighboursDoNot) {
  const std::string text = unreached("func.call @bad() : () -> ()") + unreached(kBadTranspose, "bad") +
                           unreached("func.call @good() : () -> ()", "good");
  const ir::Module module = ir::load({"a.mlir", text});
  Program program(builtinOps());
  for (int time = 0; time < 2; ++time) {
    EXPECT_THROW(program.run(module.functions()[0], {}, {}), Error);
    EXPECT_NO_THROW(program.run(module.functions()[2], {}, {}));
  }
  EXPECT_FAULT(text, "13: 'stablehlo.transpose': ");
  EXPECT_FALSE(program.usage().contains("func.call"));
}

TEST(Verify, WhatWeDoNotKnowIsNoFault) {
  for (const char* op : {
           R"("tf.Nothing"() : () -> ())",
           R"("arith.of_a_later_release"() : () -> ())",
           R"(%0 = "tf.Neg"(%x) {unheard_of} : (tensor<2xi32>) -> tensor<2xi32>)",
           R"("other.region"() ({ func.call @main() : () -> () }) : () -> ())",
           R"("other.region"() ({ "tf.NoOp"() : () -> () }) : () -> ())",
           R"(%0 = arith.constant dense_resource<__elided__> : tensor<2xi32>)",
           R"(%0 = arith.constant dense<0> : tensor<1000000x1000000xi32>)",
       }) {
    SCOPED_TRACE(op);
    const std::string text = unreached(op);
    const ir::Module module = ir::load({"a.mlir", text});
    EXPECT_NO_THROW(Program(builtinOps()).run(module.functions()[0], {}, {}));
  }
}

TEST(Verify, AFalseDeclaredTypeIsFoundByTheRunAndNamesItsSubject) {
  const ir::Module module = ir::load({"a.mlir", R"(func.func @f() {
    %x = arith.constant dense<1> : tensor<2xi32>
    %0 = "tf.Neg"(%x) : (tensor<2xi32>) -> tensor<3xi32>
    return
  })"});
  try {
    Program(builtinOps()).run(module.functions()[0], {}, {});
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind, ErrorKind::contradiction);
    EXPECT_EQ(error.subject, "result 0");
  }
}

TEST(Verify, ARewriteIsBlamedOnlyForWhatItBroke) {
  const auto introduced = [](const std::string& before, const std::string& after) {
    const ir::Module original = ir::load({"before.mlir", before});
    const ir::Module rewritten = ir::load({"after.mlir", after});
    std::string names;
    for (const IllFormed& one : Verifier(builtinOps()).introducedFaults(original, rewritten))
      names += one.function.symbol();
    return names;
  };
  const auto good = [](const char* name) { return unreached("", name); };
  const auto bad = [](const char* name) { return unreached(kBadTranspose, name); };
  EXPECT_EQ(introduced(good("a") + good("b"), good("a") + bad("b") + bad("c")), "bc");
  EXPECT_EQ(introduced(good("a") + bad("b"), bad("a") + bad("b") + bad("c")), "a");
}

}  // namespace
}  // namespace assay
