// What the corpus cannot say of TensorFlow's stateful ops: limits, contradictions, marks and refusals.
#include <gtest/gtest.h>

#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"
#include "interpreter/value/tensor_list.h"

namespace assay {
namespace {

// `ops` follow some constants and a dataset of 0, 1, 2, and define %result.
Tensor run(std::string_view ops, std::string_view functions = "", RunOptions options = {}) {
  const std::string text = concat(R"(
    !n = tensor<i64>
    !v = tensor<!tf_type.variant>
    !r = tensor<!tf_type.resource>
    func.func @main() -> !n {
      %zero = arith.constant dense<0> : !n
      %one = arith.constant dense<1> : !n
      %three = arith.constant dense<3> : !n
      %all = arith.constant dense<-1> : !n
      %true = arith.constant dense<true> : tensor<i1>
      %range = "tf.RangeDataset"(%zero, %three, %one) : (!n, !n, !n) -> !v
      )",
                                  ops, R"(
      return %result : !n
    }
    func.func @last(%state: !n, %element: tensor<*xi64>) -> !n {
      %0 = "tf.Size"(%element) : (tensor<*xi64>) -> !n
      return %0 : !n
    })",
                                  functions);
  const ir::Module module = ir::load({"test.mlir", text});
  return Program(builtinOps()).run(module.functions()[0], {}, std::move(options))[0];
}

Error errorOf(std::string_view ops, std::string_view functions = "", RunOptions options = {}) {
  try {
    run(ops, functions, std::move(options));
  } catch (const Error& error) {
    return error;
  }
  return {ErrorKind::internal, "no error"};
}

// Goes through the dataset that `ops` define as %d.
std::string reducing(std::string_view ops) {
  return concat(ops, "\n", R"(%result = "tf.ReduceDataset"(%d, %zero) {f = @last} : (!v, !n) -> !n)");
}

// Makes %next of %d, again and again.
std::string forEver(std::string_view ops) {
  return concat(R"(
    %0 = "tf.WhileRegion"(%range) ({
    ^bb0(%d: !v):
      "tf.Yield"(%true) : (tensor<i1>) -> ()
    }, {
    ^bb0(%d: !v):
    )",
                ops, R"(
      "tf.Yield"(%next) : (!v) -> ()
    }) : (!v) -> !v
    %result = arith.constant dense<0> : !n)");
}

TEST(Datasets, AnEndlessOneSpendsTheStepsEvenIfErrorsAreIgnored) {
  const Error error = errorOf(reducing(R"(
    %endless = "tf.RepeatDataset"(%range, %all) : (!v, !n) -> !v
    %far = arith.constant dense<0x7000000000000000> : !n
    %late = "tf.SkipDataset"(%endless, %far) : (!v, !n) -> !v
    %d = "tf.IgnoreErrorsDataset"(%late) : (!v) -> !v)"),
                              "", {.maxSteps = 10'000});
  EXPECT_EQ(error.kind, ErrorKind::limit);
  EXPECT_NE(error.message.find("steps"), std::string::npos);
}

TEST(Datasets, ChainsEndAtALimit) {
  for (const char* ops :
       {R"(%next = "tf.SkipDataset"(%d, %zero) : (!v, !n) -> !v)",
        R"(%next = "tf.ZipDataset"(%d, %d) : (!v, !v) -> !v)", R"(%next = "tf.OptionalFromValue"(%d) : (!v) -> !v)"}) {
    const Error error = errorOf(forEver(ops));
    EXPECT_EQ(error.kind, ErrorKind::limit) << ops;
    EXPECT_EQ(error.message.find("steps"), std::string::npos) << ops;
  }
}

TEST(Datasets, RecursionThroughFlatMapEndsAtALimit) {
  const Error error = errorOf(reducing(R"(%d = func.call @again(%zero) : (!n) -> !v)"), R"(
    func.func @again(%x: !n) -> !v {
      %0 = "tf.TensorDataset"(%x) : (!n) -> !v
      %1 = "tf.FlatMapDataset"(%0) {f = @again} : (!v) -> !v
      return %1 : !v
    })",
                              {.maxCallDepth = 500});
  EXPECT_EQ(error.kind, ErrorKind::limit);
}

TEST(Datasets, AnIteratorCannotReadItself) {
  const Error error = errorOf(R"(
    %it = "tf.AnonymousIteratorV3"() : () -> !r
    %d = "tf.MapDataset"(%range, %it) {f = @draw} : (!v, !r) -> !v
    "tf.MakeIterator"(%d, %it) : (!v, !r) -> ()
    %result = "tf.IteratorGetNext"(%it) : (!r) -> !n)",
                              R"(
    func.func @draw(%x: !n, %it: !r) -> !n {
      %0 = "tf.IteratorGetNext"(%it) : (!r) -> !n
      return %0 : !n
    })");
  EXPECT_EQ(error.message, "the iterator is read by its own dataset");
}

TEST(Datasets, ElementsAreHeldAgainstOutputShapes) {
  const std::string ops = reducing(R"(
    %two = arith.constant dense<2> : !n
    %d = "tf.BatchDataset"(%range, %two) {output_shapes = [#tf_type.shape<2>], output_types = [i64]} : (!v, !n) -> !v)");
  const Error error = errorOf(ops);
  EXPECT_EQ(error.kind, ErrorKind::contradiction);
  EXPECT_EQ(error.summary(), "'tf.BatchDataset': an element is (tensor<1xi64>), but the op declares (tensor<2xi64>)");

  int warnings = 0;
  EXPECT_EQ(scalarInteger(run(ops, "", {.onContradiction = [&](const Error&) { ++warnings; }})), 1);
  EXPECT_EQ(warnings, 1);
}

TEST(Datasets, OnlyAnUnseededShuffleIsUnspecified) {
  const auto shuffled = [](std::string_view seed) {
    return run(
        reducing(concat(R"(%d = "tf.ShuffleDataset"(%range, %three, %zero, )", seed, ") : (!v, !n, !n, !n) -> !v")));
  };
  EXPECT_TRUE(shuffled("%zero").unspecified());
  EXPECT_FALSE(shuffled("%one").unspecified());
}

TEST(Variables, AnAssignmentIsHeldAgainstTheSubtype) {
  const Error error = errorOf(R"(
    %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<2xi64>>>
    "tf.AssignVariableOp"(%v, %one) : (tensor<!tf_type.resource<tensor<2xi64>>>, !n) -> ()
    %result = arith.constant dense<0> : !n)");
  EXPECT_EQ(error.kind, ErrorKind::contradiction);
  EXPECT_EQ(error.op, "tf.AssignVariableOp");
}

TEST(Lists, FitTheShapesThatTheyHoldNow) {
  const auto fits = [](const TensorList& list, PartialShape shape) {
    return list.fits(std::array{Type{.element = dtype::f32, .shape = std::move(shape)}});
  };
  TensorList list(dtype::f32, std::nullopt);
  list.push(Tensor(dtype::f32, {2, 3}));
  list.push(Tensor(dtype::f32, {4, 3}));
  EXPECT_TRUE(fits(list, Shape{kDynamic, 3}));
  EXPECT_FALSE(fits(list, Shape{2, 3}));
  EXPECT_FALSE(fits(list, Shape{kDynamic}));
  list.resize(1);
  EXPECT_TRUE(fits(list, Shape{2, 3}));
  list.exchange(0, Tensor(dtype::f32));
  EXPECT_TRUE(fits(list, Shape{}));
}

TEST(Lists, AreCopiedOnlyWhenShared) {
  Tensor list = makeList(dtype::f32, std::nullopt, {});
  const Object* original = list.handle().get();
  EXPECT_EQ(&ownedObject<TensorList>(list, "a list"), original);
  const Tensor shared = list;
  EXPECT_NE(&ownedObject<TensorList>(list, "a list"), original);
  EXPECT_EQ(shared.handle().get(), original);
}

TEST(Replicas, AValueThatLeavesThemIsUnspecified) {
  EXPECT_TRUE(run(R"(%result = "tf.TPUReplicatedInput"(%one, %three) : (!n, !n) -> !n)").unspecified());
  EXPECT_FALSE(run(R"(%result = "tf.TPUReplicatedInput"(%one) : (!n) -> !n)").unspecified());
}

TEST(Replicas, ACollectiveWithoutItsPeersIsUnsupported) {
  const Error error = errorOf(R"(
    %groups = arith.constant dense<[[0, 1]]> : tensor<1x2xi32>
    %result = "tf.CrossReplicaSum"(%one, %groups) : (!n, tensor<1x2xi32>) -> !n)");
  EXPECT_EQ(error.kind, ErrorKind::unsupported);
}

TEST(BeyondHost, OpsSayWhyAndAreNotListed) {
  const std::pair<const char*, const char*> ops[] = {
      {"tf.ReadFile", "files"}, {"tf.SaveV2", "files"}, {"tf.TPUExecute", "TPU"}, {"tf_device.receive", "host"}};
  for (const auto& [name, reason] : ops) {
    const Error error = errorOf(concat("%result = \"", name, "\"() : () -> !n"));
    EXPECT_EQ(error.kind, ErrorKind::unsupported) << name;
    EXPECT_NE(error.message.find(reason), std::string::npos) << name;
    EXPECT_EQ(builtinOps().find(name), nullptr) << name;
  }
}

}  // namespace
}  // namespace assay
