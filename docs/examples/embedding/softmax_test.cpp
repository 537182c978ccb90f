// Two ways to hold a kernel against assay: on the values that a model gives its op, and in that op's place.
#include "softmax.h"

#include <assay/assay.h>
#include <gtest/gtest.h>

namespace {

using Tensors = std::vector<assay::Tensor>;

const assay::Tolerance kTolerance{/*rtol=*/1e-6, /*atol=*/1e-30};

assay::Tensor softmax(const assay::Tensor& x) { return {x.shape(), softmaxRows(x.values<float>(), x.shape().back())}; }

// The last row overflows a softmax that does not subtract its largest element.
assay::Tensor batch() { return {{3, 3}, std::vector<float>{1, 2, 3, 0, 0, 0, 50, 50, -50}}; }

TEST(Softmax, AgreesWithEachSoftmaxOfTheModel) {
  assay::Interpreter interpreter;
  int checked = 0;
  interpreter.onOp([&](const assay::Op& op, const Tensors& operands, const Tensors& results) {
    if (op.name() != "tf.Softmax") return;
    const assay::Comparison comparison = assay::compare(softmax(operands[0]), results[0], kTolerance);
    EXPECT_TRUE(comparison) << "line " << op.location().line << ": " << comparison.text;
    ++checked;
  });
  interpreter.run(assay::Program::load("classifier.mlir"), {batch()}, "reference");
  EXPECT_EQ(checked, 1);
}

TEST(Softmax, KeepsTheResultOfTheLoweredModel) {
  assay::Interpreter interpreter;
  interpreter.defineCustomCall("softmax_rows",
                               [](const assay::Op&, const Tensors& operands) { return Tensors{softmax(operands[0])}; });
  const assay::Program model = assay::Program::load("classifier.mlir");
  const assay::Tensor got = interpreter.run(model, {batch()}, "lowered")[0];
  const assay::Tensor want = interpreter.run(model, {batch()}, "reference")[0];
  const assay::Comparison comparison = assay::compare(got, want, kTolerance);
  EXPECT_TRUE(comparison) << comparison.text;
}

}  // namespace
