#include <algorithm>

#include "harness/tests/workspace.h"

namespace assay {
namespace {

// `middle` makes %m of %h, amid layers that the two dialects spell differently. The second result is always right.
std::string layered(bool isLowered, std::string_view middle) {
  const auto layer = [&](int i, std::string_view from, std::string_view to) {
    if (isLowered)
      return concat("%p", i, " = stablehlo.multiply ", from, ", %w : !t\n", to, " = stablehlo.add %p", i,
                    ", %x : !t\n");
    return concat("%p", i, " = \"tf.Mul\"(", from, ", %w) : (!t, !t) -> !t\n", to, " = \"tf.AddV2\"(%x, %p", i,
                  ") : (!t, !t) -> !t\n");
  };
  std::string text = "!t = tensor<4x6xi32>\nfunc.func @main(%x: !t, %w: !t) -> (!t, !t) {\n" + layer(0, "%x", "%v0");
  for (int i = 1; i < 20; ++i) {
    text += layer(i, i == 10 ? "%m" : concat("%v", i - 1), i == 9 ? "%h" : concat("%v", i));
    if (i == 9) text += concat(middle, "\n");
  }
  return text + "return %v19, %v3 : !t, !t\n}\n";
}

constexpr const char* kFloors = R"(%k = stablehlo.constant dense<7> : !t
  %m = "tf.FloorDiv"(%h, %k) : (!t, !t) -> !t)";

class ReducePair : public Workspace {
 protected:
  int reduce(const std::string& before, const std::string& after, const std::string& flags = "--output small.mlir") {
    write("before.mlir", before);
    write("after.mlir", after);
    return assay("reduce before.mlir after.mlir " + flags);
  }

  void expectOnlyAfterFails() {
    EXPECT_EQ(assay("check small.mlir --report report.json"), 1) << out;
    std::vector<CaseResult> cases = report().cases;
    std::ranges::sort(cases, {}, &CaseResult::line);
    ASSERT_EQ(cases.size(), 2) << out;
    EXPECT_EQ(cases[0].status, Status::pass) << out;
    EXPECT_EQ(cases[1].status, Status::fail) << out;
  }
};

TEST_F(ReducePair, KeepsOnlyTheOpsAtWhichTheyPart) {
  const char* truncates = "%k = stablehlo.constant dense<7> : !t\n%m = stablehlo.divide %h, %k : !t";
  ASSERT_EQ(reduce(layered(false, kFloors), layered(true, truncates)), 0) << err;
  EXPECT_CONTAINS(out, "4 ops after");
  const std::string small = read("small.mlir");
  EXPECT_CONTAINS(small, "// Command: assay reduce before.mlir after.mlir");
  EXPECT_CONTAINS(small, "tf.FloorDiv");
  EXPECT_CONTAINS(small, "stablehlo.divide");
  EXPECT_CONTAINS(small, "tensor<1x1xi32>");
  expectOnlyAfterFails();
}

TEST_F(ReducePair, KeepsAnErrorThatAfterAdds) {
  const char* divides = R"(%z = stablehlo.subtract %h, %h : !t
    %m = "tf.FloorDiv"(%h, %z) : (!t, !t) -> !t)";
  ASSERT_EQ(reduce(layered(false, kFloors), layered(true, divides)), 0) << err;
  EXPECT_CONTAINS(out, "new error");
  expectOnlyAfterFails();
}

TEST_F(ReducePair, NeedsADifferenceAndSparesBothPrograms) {
  EXPECT_EQ(reduce(layered(false, kFloors), layered(true, kFloors)), 5) << err;
  EXPECT_FALSE(exists("small.mlir"));
  EXPECT_EQ(reduce(layered(false, kFloors), "kept", "--output after.mlir"), 2);
  EXPECT_EQ(read("after.mlir"), "kept");
  EXPECT_EQ(reduce(layered(false, kFloors), "", "--pass cat --output small.mlir"), 2);
}

}  // namespace
}  // namespace assay
