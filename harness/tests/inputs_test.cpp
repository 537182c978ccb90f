// Which inputs diff tries: wrong rewrites that show on few inputs, domains and samples.
#include <gtest/gtest.h>

#include "harness/diff/compare.h"
#include "harness/inputs/breeder.h"
#include "harness/inputs/health.h"
#include "harness/inputs/root_search.h"
#include "harness/inputs/search.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

using reports::Status;

constexpr std::string_view kTypes = R"(!f = tensor<f32>
!i = tensor<i32>
!b = tensor<i1>
!v = tensor<16xf32>
!n = tensor<16xi32>
!m = tensor<16x16xf32>
!s = tensor<!tf_type.string>
)";

// In the text, <<A|B>> stands for A in BEFORE and for B in AFTER.
struct Rewrite {
  const char* name;
  std::string text;
};

std::string sideOf(std::string text, bool isAfter) {
  for (size_t open = text.find("<<"); open != std::string::npos; open = text.find("<<")) {
    while (text[open + 2] == '<') ++open;
    const size_t bar = text.find('|', open);
    const size_t close = text.find(">>", bar);
    const size_t first = isAfter ? bar + 1 : open + 2;
    text.replace(open, close + 2 - open, text.substr(first, (isAfter ? close : bar) - first));
  }
  return concat(kTypes, "func.func @main", text, "\n}\n");
}

reports::Conclusion compared(const std::string& text, const CompareOptions& options = {}) {
  const ir::Module before = ir::load({"before", sideOf(text, false)});
  const ir::Module after = ir::load({"after", sideOf(text, true)});
  ModuleCache cache;
  return compareFunctions(before.functions()[0], after.functions()[0], options, cache).conclusion;
}

const Rewrite kRewrites[] = {
    {"ThresholdBehindAFunction", R"((%x: !v) -> tensor<16xi1> {
      %e = stablehlo.exponential %x : !v
      %y = stablehlo.add %e, %x : !v
      %k = stablehlo.constant dense<<<5000.0|5001.0>>> : !v
      %r = stablehlo.compare GT, %y, %k : (!v, !v) -> tensor<16xi1>
      return %r : tensor<16xi1>)"},
    {"StrictnessBehindAProduct", R"((%x: !v, %y: !v) -> !b {
      %d = stablehlo.dot %x, %y : (!v, !v) -> !f
      %k = stablehlo.constant dense<77.25> : !f
      %r = stablehlo.compare <<GT|GE>>, %d, %k : (!f, !f) -> !b
      return %r : !b)"},
    {"ResidueOfAnIntegerSum", R"((%x: !n, %y: !f) -> !f {
      %zero = stablehlo.constant dense<0> : !i
      %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (!n, !i) -> !i
      %m = stablehlo.constant dense<100000> : !i
      %k = stablehlo.constant dense<31337> : !i
      %rest = stablehlo.remainder %sum, %m : !i
      %c = stablehlo.compare EQ, %rest, %k : (!i, !i) -> !b
      %z = stablehlo.<<sine|cosine>> %y : !f
      %r = stablehlo.select %c, %z, %y : !b, !f
      return %r : !f)"},
    {"ThreeConditionsAtOnce", R"((%x: !i, %y: !i, %z: !f) -> !f {
      %a = stablehlo.constant dense<1369> : !i
      %b = stablehlo.constant dense<-9000> : !i
      %k = stablehlo.constant dense<-300.0> : !f
      %square = stablehlo.multiply %x, %x : !i
      %twice = stablehlo.add %y, %y : !i
      %p = stablehlo.compare EQ, %square, %a : (!i, !i) -> !b
      %q = stablehlo.compare EQ, %twice, %b : (!i, !i) -> !b
      %s = stablehlo.compare LT, %z, %k : (!f, !f) -> !b
      %pq = stablehlo.and %p, %q : !b
      %c = stablehlo.and %pq, %s : !b
      %w = stablehlo.<<sine|cosine>> %z : !f
      %r = stablehlo.select %c, %w, %z : !b, !f
      return %r : !f)"},
    {"ThresholdHiddenByAnother", R"((%x: !i, %y: !f) -> !b {
      %a = stablehlo.constant dense<9002> : !i
      %k = stablehlo.constant dense<<<0.3|0.301>>> : !f
      %twice = stablehlo.add %x, %x : !i
      %t = stablehlo.tanh %y : !f
      %p = stablehlo.compare EQ, %twice, %a : (!i, !i) -> !b
      %q = stablehlo.compare GT, %t, %k : (!f, !f) -> !b
      %r = stablehlo.and %p, %q : !b
      return %r : !b)"},
    {"TwoElementsOfOneTensor", R"((%x: !v) -> tensor<1xf32> {
      %a = stablehlo.slice %x [3:4] : (!v) -> tensor<1xf32>
      %b = stablehlo.slice %x [11:12] : (!v) -> tensor<1xf32>
      %k = stablehlo.constant dense<123.0> : tensor<1xf32>
      %twice = stablehlo.add %a, %a : tensor<1xf32>
      %sum = stablehlo.add %b, %k : tensor<1xf32>
      %minus = stablehlo.negate %sum : tensor<1xf32>
      %p = stablehlo.compare EQ, %twice, %k : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
      %q = stablehlo.compare EQ, %minus, %k : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
      %c = stablehlo.and %p, %q : tensor<1xi1>
      %r = stablehlo.select %c, <<%k|%b>>, %a : tensor<1xi1>, tensor<1xf32>
      return %r : tensor<1xf32>)"},
    {"TieBehindConstantWeights", R"((%x: tensor<3xf32>) -> !i {
      %w = stablehlo.constant dense<[[0.31, -0.77, 0.53], [1.13, 0.29, -0.61], [-0.47, 0.83, 0.19]]> : tensor<3x3xf32>
      %b = stablehlo.constant dense<[10.37, -5.11, 0.93]> : tensor<3xf32>
      %h = stablehlo.dot %x, %w : (tensor<3xf32>, tensor<3x3xf32>) -> tensor<3xf32>
      %t = stablehlo.add %h, %b : tensor<3xf32>
      %axis = stablehlo.constant dense<0> : !i
      %two = stablehlo.constant dense<2> : !i
      %v = stablehlo.reverse %t, dims = [0] : tensor<3xf32>
      %k = "tf.ArgMax"(<<%t|%v>>, %axis) : (tensor<3xf32>, !i) -> !i
      %back = stablehlo.subtract %two, %k : !i
      return <<%k|%back>> : !i)"},
    {"EpsilonUnderARoot", R"((%x: !v) -> !f {
      %d = stablehlo.dot %x, %x : (!v, !v) -> !f
      %k = stablehlo.constant dense<<<1.0e-24|1.0e-22>>> : !f
      %s = stablehlo.add %d, %k : !f
      %n = stablehlo.rsqrt %s : !f
      %r = stablehlo.multiply %n, %d : !f
      return %r : !f)"},
    {"HalvesOfAnOddScale", R"((%x: !f) -> !f {
      %k = stablehlo.constant dense<0.7391> : !f
      %e = stablehlo.exponential %x : !f
      %y = stablehlo.multiply %e, %k : !f
      %r = stablehlo.round_nearest_<<even|afz>> %y : !f
      return %r : !f)"},
    {"ALateTripOfAComputedCount", R"((%n: !i, %x: !f) -> !f {
      %zero = stablehlo.constant dense<0> : !i
      %one = stablehlo.constant dense<1> : !i
      %far = stablehlo.constant dense<70001> : !i
      %late = stablehlo.constant dense<40> : !i
      %twice = stablehlo.add %n, %n : !i
      %over = stablehlo.subtract %twice, %far : !i
      %cap = stablehlo.constant dense<100> : !i
      %count = stablehlo.remainder %over, %cap : !i
      %w:2 = stablehlo.while(%i = %zero, %s = %x) : !i, !f
      cond {
        %c = stablehlo.compare LT, %i, %count : (!i, !i) -> !b
        stablehlo.return %c : !b
      } do {
        %is = stablehlo.compare EQ, %i, %late : (!i, !i) -> !b
        %t = stablehlo.<<negate|sine>> %s : !f
        %u = stablehlo.select %is, %t, %s : !b, !f
        %j = stablehlo.add %i, %one : !i
        stablehlo.return %j, %u : !i, !f
      }
      return %w#1 : !f)"},
    {"OneString", R"((%x: !s) -> !b {
      %k = "tf.Const"() {value = dense<"<<[UNK]|[unk]>>"> : !s} : () -> !s
      %r = "tf.Equal"(%x, %k) : (!s, !s) -> !b
      return %r : !b)"},
    {"OneSizeBehindArithmetic", R"((%x: tensor<?x4xf32>, %y: !f) -> !f {
      %size = "tf.Size"(%x) : (tensor<?x4xf32>) -> !i
      %k = stablehlo.constant dense<1236> : !i
      %c = stablehlo.compare EQ, %size, %k : (!i, !i) -> !b
      %z = stablehlo.<<sine|cosine>> %y : !f
      %r = stablehlo.select %c, %z, %y : !b, !f
      return %r : !f)"},
    {"TheLastRowOfATable", R"((%table: tensor<5000xf32>, %i: !i) -> tensor<1xf32> {
      %last = stablehlo.constant dense<4998> : !i
      %j = stablehlo.add %i, %i : !i
      %k = stablehlo.minimum %j, %last : !i
      %r = stablehlo.dynamic_slice %table, <<%j|%k>>, sizes = [1] : (tensor<5000xf32>, !i) -> tensor<1xf32>
      return %r : tensor<1xf32>)"},
    {"ABoundaryInAnAttribute", R"((%x: !f) -> !i {
      %e = stablehlo.exponential %x : !f
      %r = "tf.Bucketize"(%e) {boundaries = [2.0 : f32, <<999.9|1000.0>> : f32]} : (!f) -> !i
      return %r : !i)"},
    {"NoElementIsKept", R"((%labels: !n, %x: !f) -> !f {
      %zero = stablehlo.constant dense<0.0> : !f
      %one = stablehlo.constant dense<1.0> : !f
      %ignored = stablehlo.constant dense<-2468> : !n
      %twice = stablehlo.add %labels, %labels : !n
      %kept = stablehlo.compare NE, %twice, %ignored : (!n, !n) -> tensor<16xi1>
      %ones = stablehlo.convert %kept : (tensor<16xi1>) -> !v
      %count = stablehlo.reduce(%ones init: %zero) applies stablehlo.add across dimensions = [0] : (!v, !f) -> !f
      %some = stablehlo.maximum %count, %one : !f
      %r = stablehlo.divide %x, <<%some|%count>> : !f
      return %r : !f)"},
    {"ADifferenceThatMustPassThreeGates", R"((%x: !f, %p: !f, %q: !f, %s: !f) -> !f {
      %k = stablehlo.constant dense<<<70.0|71.0>>> : !f
      %a = stablehlo.constant dense<300.0> : !f
      %b = stablehlo.constant dense<-40.0> : !f
      %0 = stablehlo.multiply %x, %x : !f
      %1 = stablehlo.minimum %0, %k : !f
      %2 = stablehlo.add %1, %p : !f
      %3 = stablehlo.maximum %2, %a : !f
      %4 = stablehlo.add %3, %q : !f
      %5 = stablehlo.minimum %4, %b : !f
      %6 = stablehlo.add %5, %s : !f
      %7 = stablehlo.constant dense<302.0> : !f
      %r = stablehlo.clamp %a, %6, %7 : !f
      return %r : !f)"},
    {"AConditionDroppedFarFromItsComparisons", R"((%x: !f, %y: !f, %z: !f) -> tensor<1xi1> {
      %a = stablehlo.constant dense<50.0> : !f
      %b = stablehlo.constant dense<-3.0> : !f
      %0 = stablehlo.add %x, %y : !f
      %1 = stablehlo.subtract %x, %y : !f
      %2 = stablehlo.abs %1 : !f
      %3 = stablehlo.add %2, %b : !f
      %4 = stablehlo.multiply %x, %z : !f
      %p = stablehlo.compare GT, %0, %a : (!f, !f) -> !b
      %q = stablehlo.compare LT, %3, %z : (!f, !f) -> !b
      %s = stablehlo.compare GT, %4, %b : (!f, !f) -> !b
      %pq = stablehlo.and %p, %q : !b
      %held = stablehlo.reshape %pq : (!b) -> tensor<1xi1>
      %whole = stablehlo.reshape %s : (!b) -> tensor<1xi1>
      %r = stablehlo.and %held, <<%whole|%held>> : tensor<1xi1>
      return %r : tensor<1xi1>)"},
    {"NegativeZeroInTheMiddle", R"((%x: tensor<3xf32>) -> tensor<1xf32> {
      %zero = stablehlo.constant dense<0.0> : tensor<1xf32>
      %a = stablehlo.slice %x [0:1] : (tensor<3xf32>) -> tensor<1xf32>
      %b = stablehlo.slice %x [1:2] : (tensor<3xf32>) -> tensor<1xf32>
      %c = stablehlo.add %b, %zero : tensor<1xf32>
      %r = stablehlo.divide %a, <<%b|%c>> : tensor<1xf32>
      return %r : tensor<1xf32>)"},
};

class RareRewrite : public testing::TestWithParam<Rewrite> {};

TEST_P(RareRewrite, IsFoundUnderEachSeed) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const reports::Conclusion conclusion = compared(GetParam().text, {.run = {.seed = seed}});
    EXPECT_EQ(conclusion.status, Status::fail) << "seed " << seed << ": " << reasonOf(conclusion);
  }
}

INSTANTIATE_TEST_SUITE_P(Inputs, RareRewrite, testing::ValuesIn(kRewrites),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(Inputs, ChildrenStayWithinTheirParentsMagnitudes) {
  const auto strays = [](float child, float parent) {
    return hasStrayed({Tensor::scalar(child)}, {Tensor::scalar(parent)}, {Prior()});
  };
  EXPECT_FALSE(strays(-1000, 1));
  EXPECT_FALSE(strays(0, 1));
  EXPECT_FALSE(strays(1e9, -2e9));
  EXPECT_TRUE(strays(3e9, 2e9));
  EXPECT_TRUE(strays(1e-12, 1));
}

const std::string kDroppedClamp = R"((%x: !v) -> !v {
  %k = stablehlo.constant dense<6.0> : !v
  %r = stablehlo.minimum %x, %k : !v
  return <<%r|%x>> : !v)";

TEST(Inputs, KeepToTheirDomains) {
  EXPECT_EQ(compared(kDroppedClamp, {.domains = parseDomains({"0=-100:6"})}).status, Status::pass);
  EXPECT_EQ(compared(kDroppedClamp, {.domains = parseDomains({"0=:6", "floats=7:8"})}).status, Status::pass);
  const reports::Conclusion beyond = compared(kDroppedClamp, {.domains = parseDomains({"floats=5.5:6.25"})});
  ASSERT_EQ(beyond.status, Status::fail);
  for (const double x : toVector<double>(beyond.example->inputs[0])) EXPECT_TRUE(x >= 5.5 && x <= 6.25) << x;
}

TEST(Inputs, ADomainThatMeansNothingIsRefused) {
  for (const char* text : {"", "0", "0=", "x=0:1", "-1=0:1", "0=a:1", "0=2:1", "0=nan:1", "0=0:1:2"})
    EXPECT_THROW(parseDomains({text}), Error) << text;
  EXPECT_THROW(compared(kDroppedClamp, {.domains = parseDomains({"1=0:1"})}), Error);
  EXPECT_THROW(compared("(%x: !n, %y: !v) -> !n { return %x : !n", {.domains = parseDomains({"0=0.2:0.8"})}), Error);
}

TEST(Inputs, TheVerdictNamesTheSidesThatNoneWasOn) {
  const std::string reason = reasonOf(compared(kDroppedClamp, {.domains = parseDomains({"0=0:1"})}));
  EXPECT_NE(reason.find("never seen: operand 0 > operand 1 in stablehlo.minimum (BEFORE line 10)"), std::string::npos)
      << reason;
}

// The programs agree on the sample itself, and no search finds the key.
TEST(Inputs, AreSoughtAroundASample) {
  const std::string text = R"((%key: !s, %x: !f) -> !f {
    %hash = "tf.StringToHashBucketFast"(%key) {num_buckets = 1000000007 : i64} : (!s) -> tensor<i64>
    %a = "tf.Const"() {value = dense<["open ", "sesame"]> : tensor<2x!tf_type.string>} : () -> tensor<2x!tf_type.string>
    %axis = stablehlo.constant dense<0> : !i
    %known = "tf.ReduceJoin"(%a, %axis) : (tensor<2x!tf_type.string>, !i) -> !s
    %wanted = "tf.StringToHashBucketFast"(%known) {num_buckets = 1000000007 : i64} : (!s) -> tensor<i64>
    %c = stablehlo.compare EQ, %hash, %wanted : (tensor<i64>, tensor<i64>) -> !b
    %k = stablehlo.constant dense<<<6.0|7.0>>> : !f
    %y = stablehlo.minimum %x, %k : !f
    %r = stablehlo.select %c, %y, %x : !b, !f
    return %r : !f)";
  const Tensors sample{fromStrings({}, {"open sesame"}), Tensor::scalar(1.0F)};
  EXPECT_EQ(compared(text).status, Status::pass);
  EXPECT_EQ(compared(text, {.samples = {sample}}).status, Status::fail);
}

TEST(Inputs, AreHealthyForTheirRoles) {
  const ir::Module module = ir::load({"model", sideOf(R"((%table: tensor<50x1024xf32>, %rows: !n,
      %weights: tensor<16x1024xf16>, %variance: !m) -> !m {
    %axis = stablehlo.constant dense<0> : !i
    %x = "tf.GatherV2"(%table, %rows, %axis) : (tensor<50x1024xf32>, !n, !i) -> tensor<16x1024xf32>
    %wide = stablehlo.convert %weights : (tensor<16x1024xf16>) -> tensor<16x1024xf32>
    %w = stablehlo.transpose %wide, dims = [1, 0] : (tensor<16x1024xf32>) -> tensor<1024x16xf32>
    %y = stablehlo.dot %x, %w : (tensor<16x1024xf32>, tensor<1024x16xf32>) -> !m
    %root = stablehlo.rsqrt %variance : !m
    %r = stablehlo.multiply %y, %root : !m
    return %r : !m)",
                                                      false)});
  const ir::Function entry = module.functions()[0];
  InputSearch search(entry, {});
  ASSERT_TRUE(search.findFirst());
  Probe probe(entry, builtinOps(), {}, {0, 1, 2, 3}, std::identity());
  const std::vector<Prior> priors =
      healthyPriors(probe, search.best(), LeafRanges(4), Constants(probe.flow(), probe.flow()), 0);
  EXPECT_EQ(priors[0].scale, 1);
  EXPECT_EQ(priors[1].range->low, 0);
  EXPECT_EQ(priors[1].range->high, 49);
  EXPECT_EQ(priors[2].scale, 1.0 / 32);
  EXPECT_EQ(priors[3].support, Prior::Support::fractions);
}

TEST(Dataflow, AChangeThatComesRoundALoopIsAnEdit) {
  const auto looping = [](const char* op) {
    return ir::load({"loop.mlir", concat(R"(func.func @main(%x: i32, %n: i32) -> i32 {
      %r:2 = scf.for %i = %x to %n step %n iter_args(%state = %x, %sum = %x) -> (i32, i32) : i32 {
        %more = arith.addi %sum, %state : i32
        %next = arith.)",
                                         op, R"( %state, %i : i32
        scf.yield %next, %more : i32, i32
      }
      return %r#1 : i32
    })")});
  };
  const ir::Module before = looping("muli");
  const ir::Module after = looping("xori");
  const Dataflow flow(before.functions()[0], builtinOps(), {0, 1});
  const Dataflow edited(after.functions()[0], builtinOps(), {0, 1});
  EXPECT_TRUE(flow.isEditedIn(edited));
  EXPECT_FALSE(flow.twinsIn(edited).empty());
  EXPECT_FALSE(flow.isEditedIn(flow));
}

TEST(RootSearch, ArrivesThroughCurvesAndPlateaus) {
  const auto rootOf = [](ElementType type, double (*margin)(double)) {
    RootSearch search({type, everydayRange(type), 1}, 1, margin(1));
    int steps = 0;
    for (; const std::optional<double> at = search.next(); ++steps) search.add(*at, margin(*at));
    EXPECT_LE(steps, 40);
    return search.best();
  };
  EXPECT_EQ(rootOf(dtype::i32, [](double x) { return 3 * x + 7 - 3'000'007; }), 1'000'000);
  EXPECT_EQ(rootOf(dtype::i32, [](double x) { return x * x * x + 50'653; }), -37);
  EXPECT_EQ(std::floor(rootOf(dtype::i32, [](double x) { return std::floor(x / 100) - 77; }) / 100), 77);
  EXPECT_NEAR(rootOf(dtype::f32, [](double x) { return std::tanh(x) - 0.999; }), std::atanh(0.999), 1e-6);
  EXPECT_NEAR(rootOf(dtype::f32, [](double x) { return std::exp(x) - 5000; }), std::log(5000), 1e-5);
}

}  // namespace
}  // namespace assay
