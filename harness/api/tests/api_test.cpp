// The API as a host meets it: through the shared library and its installed header alone.
#include <barrier>
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <thread>

#include <assay/assay.h>
#include <gtest/gtest.h>
#include <pthread.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace assay {
namespace {

using Tensors = std::vector<Tensor>;
using Ints = std::vector<int32_t>;
using Floats = std::vector<float>;

Error errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  return {ErrorKind::internal, "nothing was thrown"};
}

// One op on line 2, from two elements to two.
Program unary(const std::string& op, const std::string& attributes = "", const std::string& element = "i32") {
  const std::string type = "tensor<2x" + element + ">";
  return Program::parse("func.func @main(%x: " + type + ") -> " + type + " {\n  %0 = \"" + op + "\"(%x) {" +
                            attributes + "} : (" + type + ") -> " + type + "\n  return %0 : " + type + "\n}",
                        "unary.mlir");
}

Tensor pair() { return {{2}, Ints{1, 2}}; }

Kernel giving(const Tensors& results) {
  return [results](const Op&, const Tensors&) { return results; };
}

constexpr const char* kEndless = R"(func.func @main() {
  call @main() : () -> ()
  return
})";

TEST(Tensor, KeepsItsValuesThroughLiteralsBytesAndFiles) {
  const Tensor tensor({1, 2}, Floats{1.5, -2});
  EXPECT_EQ(tensor.literal(), "dense<[[1.5, -2.0]]> : tensor<1x2xf32>");
  EXPECT_TRUE(compare(Tensor::parse(tensor.literal()), tensor));
  EXPECT_TRUE(compare(Tensor::fromBytes("f32", {1, 2}, tensor.data(), tensor.byteSize()), tensor));
  const Tensor half = tensor.converted("bf16");
  EXPECT_EQ(static_cast<const uint16_t*>(half.data())[0], 0x3FC0);
  const std::string path = testing::TempDir() + "assay-api-" + std::to_string(getpid()) + ".npy";
  half.save(path);
  const Tensor loaded = Tensor::load(path);
  std::remove(path.c_str());
  EXPECT_TRUE(compare(loaded, half));
  EXPECT_EQ(loaded.converted("bf16").values<double>(), (std::vector{1.5, -2.0}));
  EXPECT_EQ(Tensor({2}, std::vector{true, false}).literal(), "dense<[true, false]> : tensor<2xi1>");
  EXPECT_EQ(Tensor({}, std::vector<std::string>{"a"}).values<std::string>()[0], "a");
  EXPECT_EQ(Tensor::fromBytes("i4", {1}, "\xF8", 1).values<int32_t>(), Ints{-8});
  EXPECT_EQ(Tensor::parse("[1 : i32, 2 : i32]").members()[1].values<int32_t>(), Ints{2});
}

TEST(Tensor, RefusesWhatItCannotBe) {
  for (const std::function<void()>& misuse : std::initializer_list<std::function<void()>>{
           [] { Tensor({3}, Ints{1}); },
           [] { Tensor({-1, -1}, Ints{1}); },
           [] { Tensor::fromBytes("f32", {1}, "ab", 2); },
           [] { Tensor::fromBytes("float", {1}, "abcd", 4); },
           [] { Tensor::fromBytes("i1", {1}, "\2", 1); },
           [] { Tensor::fromBytes("f4E2M1FN", {1}, "\x10", 1); },
           [] { Tensor::parse("dense<1>"); },
           [] { Tensor::load("absent.npy"); },
           [] { Tensor::parse("dense<(1.0, 2.0)> : tensor<complex<f32>>").values<float>(); },
           [] { Tensor({}, std::vector<std::string>{"a"}).data(); },
           [] { Tensor().values<uint8_t>(); },
           [] { pair().values<std::string>(); },
           [] { pair().members(); },
           [] { compare(pair(), pair(), {NAN}); },
       }) {
    const Error error = errorOf(misuse);
    EXPECT_EQ(error.kind, ErrorKind::invalid) << error.what();
  }
}

TEST(Compare, HoldsValuesShapesAndTypes) {
  const Tensor want({2}, Floats{0, 100});
  const Comparison off = compare({{2}, Floats{0, 101}}, want, {0.009});
  EXPECT_FALSE(off);
  EXPECT_EQ(off.differing, 1);
  EXPECT_CONTAINS(off.text, "[1]: got 101.0, want 100.0");
  EXPECT_TRUE(compare({{2}, Floats{-0.0, 101}}, want, {0.011}));
  EXPECT_FALSE(compare({{2}, Floats{-0.0, 100}}, want, {0, 0, true}));
  EXPECT_FALSE(compare({{1, 2}, Floats{0, 100}}, want));
  EXPECT_FALSE(compare(want.converted("f64"), want));
}

TEST(Program, DescribesItsFunctions) {
  const Program program =
      Program::parse("func.func @f(%x: tensor<?x2xf16>) -> tensor<?x2xf16> {return %x : tensor<?x2xf16>}");
  EXPECT_EQ(program.functions(), std::vector<std::string>{"f"});
  EXPECT_EQ(program.inputTypes()[0].shape, (Shape{-1, 2}));
  EXPECT_EQ(program.resultTypes("f")[0].elementType, "f16");
  EXPECT_EQ(errorOf([] { Program::parse("\nfunc.func"); }).location.line, 2);
}

TEST(Run, RaisesLocatedErrorsOfEachKind) {
  Interpreter interpreter;
  EXPECT_EQ(interpreter.run(unary("tf.Neg"), {pair()})[0].values<int32_t>(), (Ints{-1, -2}));
  const Error unknown = errorOf([&] { interpreter.run(unary("tf.Negg"), {pair()}); });
  EXPECT_EQ(unknown.kind, ErrorKind::unsupported);
  EXPECT_EQ(unknown.op, "tf.Negg");
  EXPECT_CONTAINS(unknown.what(), "unary.mlir:2:8: error: ");
  EXPECT_EQ(errorOf([&] { interpreter.run(unary("tf.Neg")); }).kind, ErrorKind::invalid);
  EXPECT_EQ(errorOf([&] { interpreter.run(unary("tf.Neg"), {Tensor()}); }).kind, ErrorKind::invalid);
  EXPECT_EQ(errorOf([&] { interpreter.run(unary("tf.Shape"), {pair()}); }).kind, ErrorKind::contradiction);
  EXPECT_EQ(errorOf([&] { interpreter.run(unary("tf.InvertPermutation"), {pair()}); }).kind, ErrorKind::runtime);
  const Program byZero =
      Program::parse("func.func @main() { %0 = arith.constant 0 : i8\n arith.divsi %0, %0 : i8\n return }");
  EXPECT_EQ(errorOf([&] { interpreter.run(byZero); }).kind, ErrorKind::undefined);
  interpreter.setMaxSteps(100);
  EXPECT_CONTAINS(errorOf([&] { interpreter.run(Program::parse(kEndless)); }).message, "100 steps");
  EXPECT_EQ(errorOf([&] { interpreter.setMaxCallDepth(1'000'000); }).kind, ErrorKind::invalid);
  const int64_t bytes = setProcessLimit(ProcessLimit::tensorBytes, 4);
  EXPECT_EQ(errorOf(pair).kind, ErrorKind::limit);
  setProcessLimit(ProcessLimit::tensorBytes, bytes);
  EXPECT_EQ(setProcessLimit(ProcessLimit::threads, setProcessLimit(ProcessLimit::threads, 3)), 3);
}

TEST(Run, ResultsOutliveTheirProgramAndInputsStayAsTheyWere) {
  const char* text = R"(
    !variable = tensor<!tf_type.resource<tensor<2xi32>>>
    func.func @main(%v: !variable) -> (!variable, tensor<!tf_type.variant>) {
      %x = "tf.ReadVariableOp"(%v) : (!variable) -> tensor<2xi32>
      "tf.AssignAddVariableOp"(%v, %x) : (!variable, tensor<2xi32>) -> ()
      %d = "tf.TensorSliceDataset"(%x) {output_shapes = [#tf_type.shape<>]} : (tensor<2xi32>) -> tensor<!tf_type.variant>
      return %v, %d : !variable, tensor<!tf_type.variant>
    })";
  const Tensor input = pair();
  const Tensors results = Interpreter().run(Program::parse(text), {input});
  EXPECT_EQ(input.values<int32_t>(), (Ints{1, 2}));
  EXPECT_EQ(results[0].values<int32_t>(), (Ints{2, 4}));
  EXPECT_CONTAINS(results[1].literal(), "dataset");
  EXPECT_EQ(errorOf([&] { compare(results[1], results[1]); }).kind, ErrorKind::unsupported);
}

TEST(Observer, SeesEachOpAfterThoseInsideIt) {
  const Program program = Program::parse(R"(func.func @main(%x: tensor<2xi32>) {
      call @f(%x) : (tensor<2xi32>) -> ()
      return
    }
    func.func private @f(%x: tensor<2xi32>) {
      %0 = "tf.Neg"(%x) : (tensor<2xi32>) -> tensor<2xi32>
      %1 = "tf.Print"(%0, %0) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      return
    })");
  Interpreter interpreter;
  std::string seen;
  interpreter.onOp([&](const Op& op, const Tensors& operands, const Tensors& results) {
    seen += std::to_string(op.location().line) + " " + op.name();
    for (const Tensor& operand : operands) seen += " " + std::to_string(operand.values<int32_t>()[1]);
    for (const Tensor& result : results) seen += " -> " + std::to_string(result.values<int32_t>()[1]);
    seen += "; ";
  });
  interpreter.onPrint([&](std::string_view) { seen += "printed; "; });
  interpreter.run(program, {pair()});
  EXPECT_EQ(seen, "6 tf.Neg 2 -> -2; printed; 7 tf.Print -2 -2 -> -2; 2 func.call 2; ");
}

TEST(Observer, SeesAnOpEachTimeThatItRuns) {
  const Program program = Program::parse(R"(func.func @main() {
    %c = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %0 = "tf.Identity"(%c) : (tensor<i32>) -> tensor<i32>
    call @main() : () -> ()
    return
  })");
  Interpreter interpreter;
  int seen = 0;
  interpreter.onOp([&](const Op&, const Tensors&, const Tensors&) { ++seen; });
  interpreter.setMaxCallDepth(5);
  EXPECT_EQ(errorOf([&] { interpreter.run(program); }).kind, ErrorKind::limit);
  EXPECT_EQ(seen, 10);
}

TEST(Observer, SeesWhatIsUnspecified) {
  Interpreter interpreter;
  std::vector<bool> marks;
  interpreter.onOp(
      [&](const Op&, const Tensors&, const Tensors& results) { marks.push_back(results[0].isUnspecified()); });
  const Program program = Program::parse(R"(func.func @main(%x: tensor<2xi32>) -> tensor<1x2xf32> {
      %0 = "tf.RandomUniform"(%x) : (tensor<2xi32>) -> tensor<1x2xf32>
      %1 = "tf.Neg"(%0) : (tensor<1x2xf32>) -> tensor<1x2xf32>
      return %1 : tensor<1x2xf32>
    })");
  const Tensor first = interpreter.run(program, {pair()})[0];
  EXPECT_EQ(marks, (std::vector{true, true}));
  EXPECT_TRUE(first.isUnspecified());
  EXPECT_TRUE(compare(interpreter.run(program, {pair()})[0], first));
  interpreter.setSeed(1);
  EXPECT_FALSE(compare(interpreter.run(program, {pair()})[0], first));
}

TEST(CustomOp, ReadsAttributesAndServesEachKindOfCall) {
  const Kernel scale = [](const Op& op, const Tensors& operands) {
    EXPECT_FALSE(op.attribute<bool>("absent"));
    EXPECT_EQ(op.attributeText("options"), "{by = 3 : i64}");
    Ints values = operands[0].values<int32_t>();
    for (int32_t& value : values) value *= op.attribute<int64_t>("options", "by").value();
    return Tensors{{op.resultTypes()[0].shape.value(), values}};
  };
  Interpreter interpreter;
  interpreter.defineOp("my.scale", scale);
  interpreter.defineOp("tf.Neg", scale);
  interpreter.defineCustomCall("scale", scale);
  for (const auto& [op, target] : {std::pair("my.scale", ""),
                                   {"tf.Neg", ""},
                                   {"stablehlo.custom_call", R"(, call_target_name = "scale")"},
                                   {"mhlo.custom_call", R"(, call_target_name = "scale")"},
                                   {"tfl.custom", R"(, custom_code = "scale")"}}) {
    const Program program = unary(op, std::string("options = {by = 3}") + target);
    EXPECT_EQ(interpreter.run(program, {pair()})[0].values<int32_t>(), (Ints{3, 6})) << op;
  }
  EXPECT_EQ(Interpreter().run(unary("tf.Neg"), {pair()})[0].values<int32_t>(), (Ints{-1, -2}));
  const Program other = unary("stablehlo.custom_call", R"(call_target_name = "other")");
  EXPECT_EQ(errorOf([&] { interpreter.run(other, {pair()}); }).kind, ErrorKind::unsupported);
  EXPECT_EQ(errorOf([&] { interpreter.defineOp("func.return", scale); }).kind, ErrorKind::invalid);
}

TEST(CustomOp, IsHeldAgainstItsDeclaredTypes) {
  Interpreter interpreter;
  const auto kindWith = [&](const Tensors& results) {
    interpreter.defineOp("my.op", giving(results));
    return errorOf([&] { interpreter.run(unary("my.op"), {pair()}); }).kind;
  };
  EXPECT_EQ(kindWith({pair().converted("f32")}), ErrorKind::contradiction);
  EXPECT_EQ(kindWith({}), ErrorKind::invalid);
  EXPECT_EQ(kindWith({Tensor()}), ErrorKind::invalid);
  const Tensor stored = pair().converted("i8");
  interpreter.defineOp("my.op", giving({stored}));
  const Tensor result = interpreter.run(unary("my.op", "", "!quant.uniform<i8:f32, 0.5>"), {stored})[0];
  EXPECT_EQ(result.elementType(), "!quant.uniform<i8:f32, 0.5>");
}

TEST(Callbacks, MayThrowAndMayRunPrograms) {
  Interpreter interpreter;
  const Program program = unary("my.op");
  interpreter.defineOp("my.op", [](const Op&, const Tensors&) -> Tensors { throw Error(ErrorKind::runtime, "no"); });
  const Error error = errorOf([&] { interpreter.run(program, {pair()}); });
  EXPECT_CONTAINS(error.what(), "unary.mlir:2:8: error: 'my.op': no");
  interpreter.defineOp("my.op", [](const Op&, const Tensors&) -> Tensors { throw std::out_of_range("mine"); });
  EXPECT_THROW(interpreter.run(program, {pair()}), std::out_of_range);
  interpreter.defineOp("my.op", [&, caller = std::this_thread::get_id()](const Op&, const Tensors& operands) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(program.functions().size(), 1U);
    return interpreter.run(unary("tf.Neg"), operands);
  });
  EXPECT_EQ(interpreter.run(program, {pair()})[0].values<int32_t>(), (Ints{-1, -2}));
  interpreter.onOp([](const Op&, const Tensors&, const Tensors&) { throw std::domain_error("mine"); });
  EXPECT_THROW(interpreter.run(unary("tf.Neg"), {pair()}), std::domain_error);
}

TEST(Host, NeedsNoLargeStack) {
  const auto work = [](void*) -> void* {
    EXPECT_CONTAINS(errorOf([] { Interpreter().run(Program::parse(kEndless)); }).message, "calls nest deeper");
    std::string nested;
    for (int i = 0; i < 900; ++i) nested += "module {";
    EXPECT_TRUE(Program::parse(nested + std::string(900, '}')).functions().empty());
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{64} << 10);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, work, nullptr), 0);
  pthread_join(thread, nullptr);
}

TEST(Host, MayLoadAndRunInManyThreads) {
  const Interpreter interpreter;
  const Program shared = unary("tf.Neg");
  std::vector<std::jthread> threads;
  for (int32_t i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      for (int32_t j = 0; j < 100; ++j) {
        const Tensors negated = interpreter.run(shared, {Tensor({2}, Ints{i, j})});
        EXPECT_EQ(interpreter.run(unary("stablehlo.abs"), negated)[0].values<int32_t>(), (Ints{i, j}));
      }
    });
  }
}

TEST(Host, RunsOneProgramInManyThreadsAtOnce) {
  const Program program = unary("my.meet");
  constexpr int kThreads = 4;
  std::barrier meeting(kThreads);
  Interpreter interpreter;
  interpreter.defineOp("my.meet", [&](const Op&, const Tensors& operands) {
    meeting.arrive_and_wait();
    return operands;
  });
  std::vector<std::jthread> threads;
  for (int32_t n = 0; n < kThreads; ++n) {
    threads.emplace_back([&, n] {
      for (int32_t run = 0; run < 20; ++run)
        EXPECT_EQ(interpreter.run(program, {Tensor({2}, Ints{n, run})})[0].values<int32_t>(), (Ints{n, run}));
    });
  }
}

TEST(Run, NoPlanOutlivesTheOpsThatItWasBoundWith) {
  const Program program = unary("tf.Neg");
  Interpreter interpreter;
  for (const int32_t given : {5, 6}) {
    EXPECT_EQ(Interpreter().run(program, {pair()})[0].values<int32_t>(), (Ints{-1, -2}));
    interpreter.defineOp("tf.Neg", giving({Tensor({2}, Ints{given, 0})}));
    EXPECT_EQ(interpreter.run(program, {pair()})[0].values<int32_t>()[0], given);
  }
}

TEST(Poll, EndsARunAndAComparison) {
  const Poll poll = [] { throw std::domain_error("enough"); };
  Interpreter interpreter;
  interpreter.onPoll(poll);
  EXPECT_THROW(interpreter.run(unary("tf.Neg"), {pair()}), std::domain_error);
  EXPECT_THROW(diff(unary("tf.Neg"), unary("tf.Abs"), {.poll = poll}), std::domain_error);
}

TEST(Diff, TakesAProgramAPassOrABackend) {
  const Program negate = unary("tf.Neg");
  const auto wrongly = [](std::string text) {
    const size_t at = text.find("tf.Neg");
    return at == std::string::npos ? text : text.replace(at, 6, "tf.Abs");
  };
  const Backend backend{"mine", [&](const std::string& text, const Tensors& inputs) {
                          return Interpreter().run(Program::parse(wrongly(text)), inputs);
                        }};
  const std::vector<Pass> passes{{"mine", wrongly}};
  EXPECT_TRUE(diff(negate, unary("stablehlo.negate")).equivalent);
  for (const Diff& result : {diff(negate, unary("tf.Abs")), diff(negate, passes), diff(negate, backend)}) {
    EXPECT_FALSE(result.equivalent);
    const Verdict& verdict = result.functions.at(0);
    ASSERT_EQ(verdict.status, Status::fail);
    EXPECT_TRUE(compare(verdict.after, Interpreter().run(unary("tf.Abs"), verdict.inputs)[0]));
  }
  EXPECT_EQ(reduce(negate, passes).value().op, "tf.Neg");
  EXPECT_EQ(reduce(negate, backend).value().ops, 1);
  EXPECT_FALSE(reduce(negate, negate));
}

TEST(Check, JudgesCasesThroughTheProgram) {
  const Report report = check({"docs/examples/tests"});
  EXPECT_FALSE(report.isGreen);
  ASSERT_EQ(report.cases.size(), 2U);
  EXPECT_FALSE(report.cases[0].isRed);
  EXPECT_EQ(report.cases[1].status, Status::fail);
  EXPECT_TRUE(check({"docs/examples/tests"}, {{"--filter", "floors"}}).isGreen);
  EXPECT_EQ(errorOf([] { check({"absent"}); }).kind, ErrorKind::invalid);
}

#ifdef __x86_64__
TEST(Host, KeepsItsFloatModesToItself) {
  const Tensor input({2}, Floats{0x1p-140F, 2});
  const Tensor roots({2}, Floats{0x1p-70F, 0x1.6a09e6p0F});
  constexpr unsigned kFlushDenormals = 0x8040;
  _mm_setcsr(_mm_getcsr() | kFlushDenormals);
  std::fesetround(FE_UPWARD);
  EXPECT_TRUE(compare(Interpreter().run(unary("stablehlo.sqrt", "", "f32"), {input})[0], roots));
  EXPECT_FALSE(compare(input, {{2}, Floats{0, 2}}));
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(_mm_getcsr() & kFlushDenormals, kFlushDenormals);
  std::fesetenv(FE_DFL_ENV);
}
#endif

}  // namespace
}  // namespace assay
