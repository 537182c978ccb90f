// The facts of ops in a program, and that each row's facts fit together.
#include <gtest/gtest.h>

#include "interpreter/ops/builtin.h"
#include "interpreter/ops/families.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

TEST(Registry, FindsEachRowThatWaitsForItsDialect) {
  const Registry whole = makeBuiltinOps();
  for (const OpRow& row : whole.rows()) EXPECT_NE(builtinOps().find(row.name), nullptr) << row.name;
  EXPECT_EQ(builtinOps().rows().size(), whole.rows().size());
  EXPECT_EQ(builtinOps().hooks().size(), whole.hooks().size());
}

TEST(Facts, FollowAttributesAndTargets) {
  const ir::Module module = ir::load({"test.mlir", R"(!x = tensor<2x2xf32>
    func.func @main(%x: !x, %bias: tensor<2xf32>) {
      %0 = "tfl.add"(%x, %x) {fused_activation_function = "RELU6"} : (!x, !x) -> !x
      %1 = "tf.BiasAdd"(%x, %bias) {data_format = "NCHW"} : (!x, tensor<2xf32>) -> !x
      %2 = stablehlo.custom_call @mhlo.erf(%x) : (!x) -> !x
      stablehlo.custom_call @check.expect_eq(%x, %x) : (!x, !x) -> ()
      %3 = stablehlo.custom_call @unheard(%x) : (!x) -> !x
      "check.expect_eq_const"(%x) {value = dense<0.0> : !x} : (!x) -> ()
      "tf.PartitionedCall"(%x, %bias) {f = @main} : (!x, tensor<2xf32>) -> ()
      "my.constant"() : () -> ()
      return
    })"});
  const std::vector<ir::Op> ops = module.functions()[0].nestedOps();
  const OpFacts fused = factsOf(ops[0]);
  EXPECT_TRUE(fused.is(Fact::sum) && fused.is(Fact::clampsResult));
  EXPECT_EQ(std::vector(fused.bends.begin(), fused.bends.end()), (std::vector<float>{0, 6}));
  EXPECT_EQ(factsOf(ops[1]).vectorAxis, 1);
  EXPECT_EQ(factsOf(ops[2]).flow, Flow::elementwise);
  EXPECT_FALSE(factsOf(ops[2]).is(Fact::readsBits));
  EXPECT_TRUE(factsOf(ops[3]).is(Fact::check));
  EXPECT_TRUE(factsOf(ops[4]).is(Fact::readsBits));
  EXPECT_TRUE(factsOf(ops[5]).is(Fact::check) && !factsOf(ops[5]).is(Fact::constant));
  EXPECT_EQ(calleeOf(ops[6]), module.functions()[0]);
  EXPECT_EQ(factsOf(ops[7]).flags, 0);
}

TEST(Facts, OfEachRowFitTogether) {
  for (const OpRow& row : builtinOps().rows()) {
    const OpFacts& facts = row.facts;
    SCOPED_TRACE(row.name);
    // Copies and choices are exact, and the executor hides marks from any kernel that does not forward them.
    EXPECT_TRUE(facts.accuracy == Accuracy::exact || (facts.flow != Flow::movement && facts.flow != Flow::select));
    const bool runsCode =
        facts.is(Fact::call) || facts.is(Fact::branch) || facts.is(Fact::loop) || facts.is(Fact::wrapper);
    EXPECT_TRUE(!runsCode || facts.flow == Flow::forwarding);
    EXPECT_TRUE(facts.flow != Flow::contraction || facts.weights);
    EXPECT_TRUE(row.bind || facts.is(Fact::terminator));
    EXPECT_FALSE(facts.is(Fact::constant) && (facts.hasEffects() || facts.is(Fact::random)));
  }
}

}  // namespace
}  // namespace assay
