#include "harness/tests/workspace.h"

namespace assay {
namespace {

// A function that applies one op to its arguments.
std::string applying(std::string_view op, const std::vector<std::string>& arguments, std::string_view result,
                     std::string_view attributes = "") {
  std::string signature;
  std::string operands;
  std::string types;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const char* comma = i == 0 ? "" : ", ";
    signature += concat(comma, "%a", i, ": ", arguments[i]);
    operands += concat(comma, "%a", i);
    types += comma + arguments[i];
  }
  return concat("func.func @f(", signature, ") -> ", result, " {\n  %0 = \"", op, "\"(", operands, ") {", attributes,
                "} : (", types, ") -> ", result, "\n  return %0 : ", result, "\n}\n");
}

// A function that runs `rare`, which must define %r from %x, only when its argument is 4242.
std::string branching(std::string_view rare) {
  return concat(R"(func.func @f(%n: tensor<i32>, %x: tensor<2xf32>) {
  %magic = arith.constant dense<4242> : tensor<i32>
  %is = "tf.Equal"(%n, %magic) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  "tf.IfRegion"(%is) ({ )",
                rare, R"(
    "tf.Yield"() : () -> ()
  }, { "tf.Yield"() : () -> () }) : (tensor<i1>) -> ()
  return
})");
}

class Survey : public Workspace {
 protected:
  CaseResult surveyOne(const std::string& text) {
    write("a.mlir", text);
    const int code = assay("survey a.mlir --report report.json");
    const CaseResult result = report().cases.at(0);
    EXPECT_EQ(code, result.status == Status::pass ? 0 : 1) << out << err;
    return result;
  }
};

TEST_F(Survey, FindsTheOperandsThatAnOpNeeds) {
  for (const std::string& text : {
           applying("tf.Reshape", {"tensor<6x35xf32>", "tensor<3xi32>"}, "tensor<5x2x21xf32>"),
           applying("tf.Transpose", {"tensor<2x3x5x7xf32>", "tensor<4xi32>"}, "tensor<5x2x7x3xf32>"),
           applying("tf.Sum", {"tensor<2x3x5xf32>", "tensor<2xi64>"}, "tensor<3xf32>"),
           applying("tf.Pad", {"tensor<2x3xf32>", "tensor<2x2xi32>"}, "tensor<19x8xf32>"),
           applying("tf.MatMul", {"tensor<?x?xf32>", "tensor<37x11xf32>"}, "tensor<13x11xf32>"),
           applying("tf.GatherNd", {"tensor<2x2xf32>", "tensor<9x2xi32>"}, "tensor<9xf32>"),
           applying("tf.StringToNumber", {"tensor<4x!tf_type.string>"}, "tensor<4xf32>"),
       }) {
    EXPECT_EQ(surveyOne(text).status, Status::pass) << text << out;
  }
}

TEST_F(Survey, MakesHandlesThatFitTheirConsumers) {
  for (const std::string& text : {
           applying("tf.ReadVariableOp", {"tensor<*x!tf_type.resource>"}, "tensor<3x2xi64>"),
           applying("tf.TensorListGetItem", {"tensor<!tf_type.variant>", "tensor<i32>", "tensor<1xi32>"},
                    "tensor<5xf64>"),
           applying("tf.IteratorGetNext", {"tensor<!tf_type.resource>"}, "tensor<4x!tf_type.string>"),
           applying("tf.OptionalGetValue", {"tensor<!tf_type.variant>"}, "tensor<2xi1>"),
           applying("tf.LookupTableFindV2", {"tensor<!tf_type.resource>", "tensor<3xi64>", "tensor<f32>"},
                    "tensor<3xf32>"),
       }) {
    EXPECT_EQ(surveyOne(text).status, Status::pass) << text << out;
  }
}

TEST_F(Survey, PresetsAVariableThatTheFunctionNames) {
  const CaseResult result = surveyOne(R"(!handle = tensor<!tf_type.resource<tensor<3xf32>>>
func.func @f() -> tensor<3xf32> {
  %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !handle
  %0 = "tf.ReadVariableOp"(%v) : (!handle) -> tensor<3xf32>
  return %0 : tensor<3xf32>
})");
  EXPECT_EQ(result.status, Status::pass) << out;
  EXPECT_EQ(assay("run a.mlir"), 1);
}

TEST_F(Survey, FailsATypeThatNoInputCouldHave) {
  for (const std::string& text : {
           applying("tf.AddV2", {"tensor<2xi32>", "tensor<2xi32>"}, "tensor<3xi32>"),
           applying("tf.Neg", {"tensor<?xf32>"}, "tensor<2x3xf32>"),
           applying("tf.Neg", {"tensor<*xf32>"}, "tensor<*xf64>"),
           branching(R"(%r = "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<3xf32>)"),
       }) {
    EXPECT_EQ(surveyOne(text).status, Status::fail) << text << out;
  }
}

TEST_F(Survey, TakesATypeThatSomeInputHasAsAConstraint) {
  EXPECT_EQ(surveyOne(applying("tf.Neg", {"tensor<?xf32>"}, "tensor<977xf32>")).status, Status::pass);
}

TEST_F(Survey, IsInconclusiveWhenNothingRuns) {
  const CaseResult result = surveyOne(applying("tf.MatMul", {"tensor<2x3xf32>", "tensor<4x5xf32>"}, "tensor<*xf32>"));
  EXPECT_EQ(result.status, Status::inconclusive);
  EXPECT_CONTAINS(result.reason, "tf.MatMul");
}

TEST_F(Survey, NamesAnUnknownOpEvenInARareBranch) {
  const CaseResult result = surveyOne(branching(R"(%r = "tf.Unheard"(%x) : (tensor<2xf32>) -> tensor<2xf32>)"));
  EXPECT_EQ(result.status, Status::unsupported);
  EXPECT_EQ(result.op, "tf.Unheard");
  EXPECT_CONTAINS(out, "Missing ops:\n       1  tf.Unheard");
}

TEST_F(Survey, SkipsAModuleThatExpectsAnError) {
  const std::string text = applying("tf.Neg", {"tensor<2xf32>"}, "tensor<3xf32>");
  EXPECT_EQ(surveyOne("// expected-error @+1 {{anything}}\n" + text).status, Status::skipped);
}

TEST_F(Survey, GeneratedInputsFollowTheSeed) {
  write("a.mlir", applying("tf.Neg", {"tensor<8xf32>"}, "tensor<8xf32>"));
  ASSERT_EQ(assay("run a.mlir --seed 1"), 0);
  EXPECT_CONTAINS(err, "generated from seed 1");
  const std::string first = out;
  ASSERT_EQ(assay("run a.mlir --seed 1"), 0);
  EXPECT_EQ(out, first);
  ASSERT_EQ(assay("run a.mlir --seed 2"), 0);
  EXPECT_NE(out, first);
}

}  // namespace
}  // namespace assay
