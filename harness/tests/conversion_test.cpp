// `assay diff` on a model and its conversion; such a pair as a case; and recording a case.
#include "harness/tests/small_network.h"
#include "harness/tests/workspace.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

using reports::LayerCause;

class ConversionTest : public Workspace {
 protected:
  ConversionTest() {
    write("float.mlir", network.inFloats());
    write("tf.mlir", network.inTensorFlow());
    write("data.npy", encodeNpy(network.dataset()));
  }

  int diff(const std::string& before, const std::string& after, const std::string& flags = "") {
    write("after.mlir", after);
    const int code = assay(concat("diff ", before, " after.mlir --report report.json ", flags));
    const auto reported = exists("report.json") ? report().cases.at(0).conversion : nullptr;
    conversion = reported ? *reported : reports::Conversion();
    return code;
  }

  // Against both forms of BEFORE.
  void expectFault(const std::string& after, int layer, LayerCause cause, const std::string& flags = "") {
    for (const char* before : {"float.mlir", "tf.mlir"}) {
      ASSERT_EQ(diff(before, after, flags), 1) << before << out << err;
      ASSERT_TRUE(conversion.fault) << out;
      EXPECT_EQ(conversion.layers.at(conversion.fault->layer.value()).name, concat("dense", layer)) << before << out;
      EXPECT_EQ(conversion.fault->cause, cause) << before << out;
    }
  }

  SmallNetwork network{5};
  reports::Conversion conversion;
};

TEST_F(ConversionTest, RightConversionsAreEquivalent) {
  for (const std::string& after : {network.inInt8(), network.inFloats(dtype::f16)}) {
    for (const char* before : {"float.mlir", "tf.mlir"}) {
      EXPECT_EQ(diff(before, after), 0) << out << err;
      EXPECT_GE(conversion.layers.size(), 5);
    }
  }
  write("int8.mlir", network.inInt8());
  EXPECT_EQ(diff("int8.mlir", network.inFloats()), 0) << out << err;
}

TEST_F(ConversionTest, FrozenVariablesAreNoFinding) { EXPECT_EQ(diff("tf.mlir", network.inFloats()), 0) << out << err; }

TEST_F(ConversionTest, NamesAWrongScaleAtAnyDepth) {
  for (const int layer : {0, 2, 4}) {
    SmallNetwork wrong = network;
    for (double& scale : wrong.layers[layer].scales) scale /= 2;
    expectFault(wrong.inInt8(), layer, LayerCause::scale);
    EXPECT_NEAR(conversion.fault->got, 0.5, 0.02);
  }
}

TEST_F(ConversionTest, NamesTheChannelOfAWrongScale) {
  network.layers[4].scales[3] *= 1.25;
  expectFault(network.inInt8(), 4, LayerCause::scale);
  EXPECT_EQ(conversion.fault->channels, Ints{3});
}

TEST_F(ConversionTest, NamesABiasScaleThatIsNotTheProduct) {
  network.layers[1].biasFactor = 2;
  expectFault(network.inInt8(), 1, LayerCause::biasScale);
}

TEST_F(ConversionTest, NamesAWrongBias) {
  network.layers[4].bias[5] += 0.1;
  expectFault(network.inFloats(dtype::f16), 4, LayerCause::bias);
  EXPECT_NEAR(conversion.fault->got, 0.1, 0.002);
}

TEST_F(ConversionTest, NamesParametersThatNoKernelTakes) {
  SmallNetwork other = network;
  network.layers[2].axis = 1;
  expectFault(network.inInt8(), 2, LayerCause::channelAxis);
  other.layers[3].weightsZero = 4;
  expectFault(other.inInt8(), 3, LayerCause::zeroPoint);
}

TEST_F(ConversionTest, BlamesADroppedActivationOnItsLayerAndNotTheNext) {
  network.layers[1].activation = "NONE";
  expectFault(network.inFloats(dtype::f16), 1, LayerCause::droppedActivation);
  expectFault(network.inFloats(), 1, LayerCause::droppedActivation);
  // A range that starts at zero does the activation's work.
  EXPECT_EQ(diff("tf.mlir", network.inInt8()), 0) << out;
  EXPECT_EQ(diff("float.mlir", network.inInt8()), 0) << out;
}

TEST_F(ConversionTest, AnotherRightWayToComputeIsNoFinding) {
  for (double& weight : network.layers[1].weights) weight *= 2;
  for (double& bias : network.layers[1].bias) bias *= 2;
  for (double& weight : network.layers[2].weights) weight /= 2;
  EXPECT_EQ(diff("float.mlir", network.inFloats(dtype::f16)), 0) << out;
}

TEST_F(ConversionTest, ALayerThatNothingChecksIsNotEquivalent) {
  for (double& bias : network.layers[2].bias) bias = -1e6;
  write("dead.mlir", network.inFloats());
  EXPECT_EQ(diff("dead.mlir", network.inFloats(dtype::f16)), 5) << out;
  EXPECT_EQ(conversion.fault.value().cause, LayerCause::unmatched);
}

TEST_F(ConversionTest, SaturationCountsOnTheUsersData) {
  EXPECT_EQ(diff("tf.mlir", network.inInt8(), "--samples data.npy"), 0) << out << err;
  EXPECT_EQ(conversion.samples, 64);
  EXPECT_GT(conversion.results.at(0).sqnr, 25);
  EXPECT_GT(conversion.results.at(0).top1, 0.9);
  network.layers[2].resultScale /= 4;
  expectFault(network.inInt8(), 2, LayerCause::saturation, "--samples data.npy");
  EXPECT_EQ(diff("tf.mlir", network.inInt8(), "--samples data.npy --max-saturation 1"), 0) << out << err;
}

TEST_F(ConversionTest, WithoutDataTheOtherRangesJudgeOne) {
  SmallNetwork changed = network;
  changed.layers[2].resultZero = 40;
  expectFault(changed.inInt8(), 2, LayerCause::shiftedRange);
  changed = network;
  changed.layers[4].resultScale /= 8;
  expectFault(changed.inInt8(), 4, LayerCause::saturation);
  changed = network;
  changed.layers[2].resultScale *= 32;
  EXPECT_EQ(diff("tf.mlir", changed.inInt8()), 5) << out;
  EXPECT_EQ(conversion.fault.value().cause, LayerCause::coarseRange);
}

TEST_F(ConversionTest, RangesForFainterDataAreNoFinding) {
  for (SmallNetwork::Dense& layer : network.layers) layer.resultScale /= 2;
  EXPECT_EQ(diff("tf.mlir", network.inInt8()), 0) << out;
}

TEST_F(ConversionTest, DoubtsABiasOfZerosThatWasQuantizedForAnotherScale) {
  std::ranges::fill(network.layers[4].bias, 0);
  network.layers[4].resultScale *= 1.2;
  write("float.mlir", network.inFloats());
  EXPECT_EQ(diff("float.mlir", network.inInt8()), 0) << out;
  network.layers[4].biasFactor = 1.25;
  EXPECT_EQ(diff("float.mlir", network.inInt8()), 5) << out;
  EXPECT_EQ(conversion.fault.value().cause, LayerCause::biasScale);
}

// An op of two operands, the second of them a constant.
struct Link {
  std::string op;
  std::string constant;  // its value and its type
  std::string element;   // of the result
};

std::string chainOf(std::string element, const std::vector<Link>& links) {
  const auto row = [](const std::string& each) { return concat("tensor<4x8x", each, ">"); };
  const bool isLite = element != "f32";
  std::string text = concat("func.func @main(%x0: ", row(element), ") -> ", row(links.back().element), " {\n");
  for (int i = 0; const Link& link : links) {
    text += concat("  %c", i, " = ", quoted(isLite ? "tfl.pseudo_qconst" : "tf.Const"), "() ", link.constant, "\n");
    text += concat("  %x", i + 1, " = \"", link.op, "\"(%x", i, ", %c", i, ") ",
                   isLite ? R"({fused_activation_function = "NONE"})" : "", " : (", row(element), ", ",
                   link.constant.substr(link.constant.rfind("tensor<")), ") -> ", row(link.element), "\n");
    element = link.element;
    ++i;
  }
  return concat(text, "  return %x", links.size(), " : ", row(element), "\n}\n");
}

std::string real(double x) {
  return concat("{value = dense<", SmallNetwork::number(x), "> : tensor<f32>} : () -> tensor<f32>");
}

// As the calibrator makes it.
std::string levelsFor(double low, double high) {
  const double scale = (high - low) / 255;
  return concat("!quant.uniform<i8:f32, ", SmallNetwork::number(scale), ":", std::lround(-128 - low / scale), ">");
}

std::string quantized(double x) {
  return concat("{value = dense<", x > 0 ? 127 : 0, "> : tensor<i8>} : () -> tensor<",
                x > 0 ? levelsFor(0, x) : levelsFor(-1e-6, 1.008e-6), ">");
}

// TensorFlow 2.19 converts Keras's Rescaling so.
TEST_F(ConversionTest, ARangeMayEndWhereThatOfItsSumDoes) {
  write("float.mlir", chainOf("f32", {{"tf.Mul", real(0.05), "f32"}, {"tf.AddV2", real(3), "f32"}}));
  const auto converted = [](double high) {
    return chainOf(levelsFor(-1, 1), {{"tfl.mul", quantized(0.05), levelsFor(-0.05, high)},
                                      {"tfl.add", quantized(3), levelsFor(0, 3.05)}});
  };
  EXPECT_EQ(diff("float.mlir", converted(3.05)), 0) << out << err;
  EXPECT_EQ(diff("float.mlir", converted(2)), 5) << out << err;
  EXPECT_EQ(conversion.fault.value().cause, LayerCause::coarseRange);
}

TEST_F(ConversionTest, AProductWithZerosIsChecked) {
  write("float.mlir", chainOf("f32", {{"tf.Mul", real(0), "f32"}, {"tf.AddV2", real(3), "f32"}}));
  const auto converted = [](double factor) {
    return chainOf(levelsFor(-1, 1),
                   {{"tfl.mul", quantized(factor), factor > 0 ? levelsFor(-1, 1) : levelsFor(-1e-6, 1e-6)},
                    {"tfl.add", quantized(3), levelsFor(0, 3)}});
  };
  EXPECT_EQ(diff("float.mlir", converted(0)), 0) << out << err;
  EXPECT_EQ(diff("float.mlir", converted(1)), 1) << out << err;
}

TEST_F(ConversionTest, ASymmetricRangeMayBeForDataWithoutASign) {
  write("float.mlir", chainOf("f32", std::vector<Link>(6, {"tf.Sub", real(0.125), "f32"})));
  const auto wide = [](double reach) {
    return concat("!quant.uniform<i16:f32, ", SmallNetwork::number(reach / 32767), ">");
  };
  std::vector<Link> links;
  for (int i = 1; i <= 6; ++i) {
    links.push_back({"tfl.sub", concat("{value = dense<32767> : tensor<i16>} : () -> tensor<", wide(0.125), ">"),
                     wide(std::max(1 - i / 8.0, i / 8.0))});
  }
  EXPECT_EQ(diff("float.mlir", chainOf(wide(1), links)), 0) << out << err;
  EXPECT_EQ(conversion.layers.size(), 7);
  for (const reports::Layer& layer : conversion.layers) EXPECT_EQ(layer.saturatedSamples, 0) << out;
}

TEST_F(ConversionTest, ThreadsChangeNoFigure) {
  SmallNetwork wrong = network;
  wrong.layers[3].bias[5] += 0.3;
  for (const std::string& after : {network.inInt8(), wrong.inInt8()}) {
    diff("tf.mlir", after, "--samples data.npy --threads 1");
    const std::string alone = out;
    EXPECT_CONTAINS(alone, "dense3");
    diff("tf.mlir", after, "--samples data.npy --threads 4");
    EXPECT_EQ(out, alone);
  }
}

TEST_F(ConversionTest, HoldsTheFiguresToTheUsersLimits) {
  const auto causeWith = [&](const std::string& flag) {
    EXPECT_EQ(diff("float.mlir", network.inInt8(), "--samples data.npy " + flag), 1) << out << err;
    return conversion.fault.value().cause;
  };
  EXPECT_EQ(causeWith("--min-sqnr 80"), LayerCause::sqnrLimit);
  EXPECT_EQ(causeWith("--max-error-steps 0.1"), LayerCause::stepsLimit);
  EXPECT_EQ(diff("float.mlir", network.inInt8(), "--samples data.npy --min-top1 0.5 --max-error-steps 4"), 0)
      << out << err;
  EXPECT_EQ(diff("float.mlir", network.inInt8(), "--min-top1 0.5"), 2);
  EXPECT_EQ(diff("float.mlir", network.inInt8(), "--samples data.npy --min-top1 95"), 2);
  EXPECT_EQ(diff("float.mlir", network.inFloats(dtype::f16), "--samples data.npy --max-error-steps 2"), 2);
}

TEST_F(ConversionTest, ReadsAFolderOfSamplesAndNamesOneThatDoesNotFit) {
  for (int i = 0; i < 3; ++i) write(concat("data/", i, ".npy"), encodeNpy(math::itemAlong(network.dataset(), 0, i)));
  EXPECT_EQ(diff("float.mlir", network.inInt8(), "--samples data"), 0) << out << err;
  EXPECT_EQ(conversion.samples, 3);
  write("data/odd.npy", encodeNpy(Tensor(dtype::f32, {5})));
  EXPECT_EQ(diff("float.mlir", network.inInt8(), "--samples data"), 2);
  EXPECT_CONTAINS(err, "data/odd.npy");
}

// Gives the sum of its inputs so far, of which it keeps this share.
std::string accumulator(const char* kept) {
  return concat(R"(func.func @main(%x: tensor<1x12xf32>) -> tensor<1x12xf32> {
  "tfl.call_once"() {session_init_function = "start"} : () -> ()
  %v = "tfl.var_handle"() {container = "", shared_name = "sum"} : () -> tensor<!tf_type.resource>
  %old = "tfl.read_variable"(%v) : (tensor<!tf_type.resource>) -> tensor<1x12xf32>
  %share = arith.constant dense<)",
                kept, R"(> : tensor<1x12xf32>
  %kept = tfl.mul %old, %share {fused_activation_function = "NONE"} : tensor<1x12xf32>
  %new = tfl.add %kept, %x {fused_activation_function = "NONE"} : tensor<1x12xf32>
  "tfl.assign_variable"(%v, %new) : (tensor<!tf_type.resource>, tensor<1x12xf32>) -> ()
  return %new : tensor<1x12xf32>
}
func.func private @start() {
  %v = "tfl.var_handle"() {container = "", shared_name = "sum"} : () -> tensor<!tf_type.resource>
  %zeros = arith.constant dense<0.0> : tensor<1x12xf32>
  "tfl.assign_variable"(%v, %zeros) : (tensor<!tf_type.resource>, tensor<1x12xf32>) -> ()
  return
})");
}

TEST_F(ConversionTest, AStreamKeepsItsState) {
  write("sum.mlir", accumulator("1.0"));
  EXPECT_EQ(diff("sum.mlir", accumulator("0.5"), "--samples data.npy --floats finite"), 0) << out << err;
  EXPECT_EQ(diff("sum.mlir", accumulator("1.0"), "--samples data.npy --stream"), 0) << out << err;
  EXPECT_EQ(diff("sum.mlir", accumulator("0.5"), "--samples data.npy --stream"), 1) << out << err;
  EXPECT_EQ(conversion.layers.at(conversion.fault.value().layer.value()).op, "tfl.mul");
}

TEST_F(ConversionTest, APairIsAGateCase) {
  write("int8.mlir", network.inInt8());
  network.layers[3].biasFactor = 3;
  write("tests/wrong/after.mlir", network.inInt8());
  write("tests/right/case.json",
        R"({"before": "../../float.mlir", "after": "../../int8.mlir", "samples": "../../data.npy", "min_top1": 0.5})");
  write("tests/wrong/case.json", R"({"before": "../../float.mlir", "after": "after.mlir"})");
  EXPECT_EQ(assay("check tests --report report.json --junit junit.xml --html page.html"), 1) << out << err;
  const std::vector<CaseResult> cases = report().cases;
  ASSERT_EQ(cases.size(), 2) << out;
  EXPECT_EQ(cases[0].status, Status::pass) << out;
  EXPECT_EQ(cases[1].op, "tfl.fully_connected");
  ASSERT_TRUE(cases[1].conversion);
  EXPECT_EQ(cases[1].conversion->fault.value().cause, LayerCause::biasScale);
  EXPECT_CONTAINS(read("junit.xml"), "dense3");
  EXPECT_CONTAINS(read("page.html"), "bias_scale");
  EXPECT_EQ(assay("check tests --baseline known.txt --update-baseline"), 0);
  EXPECT_EQ(assay("check tests --baseline known.txt"), 0) << out;

  write("tests/wrong/case.json", R"({"before": "../../float.mlir", "after": "after.mlir", "signed_zeros": true})");
  assay("check tests/wrong --report report.json");
  EXPECT_EQ(report().cases.at(0).status, Status::invalid);
}

TEST_F(ConversionTest, ACasesToleranceCountsStepsOfAQuantizedResult) {
  const auto status = [&](const char* tolerance) {
    return checkOne(concat("!q = tensor<2x!quant.uniform<i8:f32, 0.01:-100>>\n",
                           "func.func @f(%x: !q {assay.input = dense<[0, 50]> : tensor<2xi8>})\n",
                           "    -> (!q {assay.expect = dense<[2, 50]> : tensor<2xi8>}) attributes {", tolerance,
                           "} {\n  return %x : !q\n}\n"))
        .status;
  };
  for (const char* enough : {"assay.atol = 2.0", "assay.steps = 2.0", "assay.rtol = 0.02"})
    EXPECT_EQ(status(enough), Status::pass) << enough;
  for (const char* less : {"", "assay.atol = 1.0", "assay.atol = 9.0, assay.steps = 1.0", "assay.rtol = 0.01"})
    EXPECT_EQ(status(less), Status::fail) << less;
}

}  // namespace
}  // namespace assay
