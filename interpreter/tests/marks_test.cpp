// Where marks arise, how far each kind of op moves them, and what they make of errors.
#include "interpreter/value/marks.h"

#include <gtest/gtest.h>

#include "interpreter/exec/perturber.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

// `body` may use %x, which is [1, 2, 3, 4] with the second free, and %coin, which is true but free.
Tensor run(std::string_view type, std::string_view body, std::string_view functions = "", RunOptions options = {}) {
  const std::string text = concat(R"(
    !f = tensor<f32>
    !i = tensor<i32>
    !b = tensor<i1>
    !x = tensor<4xf32>
    !m = tensor<2x2xf32>
    !r = tensor<!tf_type.resource>
    !v = tensor<!tf_type.variant>
    func.func @main(%x: !x, %coin: !b) -> )",
                                  type, R"( {
      %zero = arith.constant dense<0.0> : !f
      %ones = arith.constant dense<1.0> : !x
      %i0 = arith.constant dense<0> : !i
      %i1 = arith.constant dense<1> : !i
      %m = stablehlo.reshape %x : (!x) -> !m
      )",
                                  body, "\n return %r : ", type, "\n}\n", functions);
  Tensors inputs{fromVector(dtype::f32, std::vector<float>{1, 2, 3, 4}), Tensor::scalar(true)};
  markWhere(inputs[0], Mark::free, [](int64_t at) { return at == 1; });
  inputs[1].setMarks(Mark::free);
  const ir::Module module = ir::load({"test.mlir", text});
  return Program(builtinOps()).run(module.functions()[0], inputs, std::move(options))[0];
}

// A letter for each element.
std::string letters(const Tensor& x) {
  std::string text;
  for (const Mark mark : marksOf(x)) text += ".tTfps"[static_cast<size_t>(mark)];
  return text;
}

std::string marks(std::string_view type, std::string_view body, std::string_view functions = "") {
  return letters(run(type, body, functions));
}

Error errorOf(std::string_view type, std::string_view body) {
  try {
    run(type, body);
  } catch (const Error& error) {
    return error;
  }
  return {ErrorKind::internal, "no error"};
}

std::string body(std::string_view op, std::string_view type = "!f") {
  const std::string value = op.empty() ? "" : concat("%c = stablehlo.", op, " %a, %b : ", type);
  return concat("({ ^bb0(%a: ", type, ", %b: ", type, "): ", value, "\n stablehlo.return ", op.empty() ? "%b" : "%c",
                " : ", type, " })");
}

std::string scatter(std::string_view indices, std::string_view updates, std::string_view op,
                    std::string_view promise = "") {
  return concat("%at = arith.constant dense<", indices, "> : tensor<3x1xi32>\n %u = arith.constant dense<", updates,
                "> : tensor<3xf32>\n %r = \"stablehlo.scatter\"(%ones, %at, %u) ", body(op),
                " {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], "
                "scatter_dims_to_operand_dims = [0], index_vector_dim = 1>",
                promise, "} : (!x, tensor<3x1xi32>, tensor<3xf32>) -> !x");
}

TEST(Marks, FollowEachFlow) {
  EXPECT_EQ(marks("!x", "%r = stablehlo.add %x, %ones : !x"), ".f..");
  EXPECT_EQ(marks("!m", "%r = stablehlo.transpose %m, dims = [1, 0] : (!m) -> !m"), "..f.");
  EXPECT_EQ(marks("tensor<6xf32>",
                  "%r = stablehlo.pad %x, %zero, low = [2], high = [0], interior = [0] : (!x, !f) -> tensor<6xf32>"),
            "...f..");
  EXPECT_EQ(marks("tensor<2xf32>", R"(%r = "tf.Min"(%m, %i0) : (!m, !i) -> tensor<2xf32>)"), ".f");
  EXPECT_EQ(marks("!m", R"(%r = "tf.Softmax"(%m) : (!m) -> !m)"), "ff..");
  EXPECT_EQ(marks("!x", R"(%r = "tf.Cumprod"(%x, %i0) : (!x, !i) -> !x)"), ".fff");
  const std::string square = "%w = stablehlo.reshape %ones : (!x) -> !m\n";
  EXPECT_EQ(marks("!m", square + R"(%r = "tf.MatMul"(%m, %w) : (!m, !m) -> !m)"), "ff..");
  EXPECT_EQ(marks("!m", square + R"(%r = "tf.MatMul"(%w, %m) : (!m, !m) -> !m)"), ".f.f");
  EXPECT_EQ(marks("tensor<3xf32>", concat("%r = \"stablehlo.reduce_window\"(%x, %zero) ", body("add"),
                                          " {window_dimensions = array<i64: 2>} : (!x, !f) -> tensor<3xf32>")),
            "ff.");
  EXPECT_EQ(marks("tensor<1x1x1x2xf32>", R"(%w = stablehlo.reshape %x : (!x) -> tensor<1x2x1x2xf32>
    %v = stablehlo.reverse %w, dims = [1] : tensor<1x2x1x2xf32>
    %image = arith.constant dense<1.0> : tensor<1x1x1x1xf32>
    %r = "tf.Conv2D"(%image, %v) {padding = "SAME", strides = [1, 1, 1, 1]}
        : (tensor<1x1x1x1xf32>, tensor<1x2x1x2xf32>) -> tensor<1x1x1x2xf32>)"),
            ".f");  // the weight meets only padding
  EXPECT_EQ(marks("!f", R"(%r = "tf.L2Loss"(%x) : (!x) -> !f)"), "f");
}

TEST(Marks, EndWhereAValueIsPassedOverOrOverwritten) {
  const auto select = [](std::string_view lanes) {
    return marks("!x", concat("%c = arith.constant dense<", lanes,
                              "> : tensor<4xi1>\n%r = arith.select %c, %x, %ones : tensor<4xi1>, !x"));
  };
  EXPECT_EQ(select("[true, false, true, true]"), "....");
  EXPECT_EQ(select("[false, true, false, false]"), ".f..");
  EXPECT_EQ(marks("!x", R"(%u = arith.constant dense<7.0> : tensor<1xf32>
    %r = stablehlo.dynamic_update_slice %x, %u, %i1 : (!x, tensor<1xf32>, !i) -> !x)"),
            "....");
  EXPECT_EQ(marks("!x", R"(%e = tensor.empty() : !x
    %k = arith.constant 2 : index
    %s = arith.constant 1.0 : f32
    %r = tensor.insert %s into %e[%k] : !x)"),
            "ff.f");
}

TEST(Marks, ReachAShapeOnlyIfAMarkedValueSetsIt) {
  EXPECT_EQ(marks("!i", R"(%r = "tf.Size"(%x) : (!x) -> !i)"), ".");
  const std::string where = R"(%w = "tf.Where"(%x) : (!x) -> tensor<?x1xi64>)";
  EXPECT_EQ(marks("!i", where + R"( %r = "tf.Size"(%w) : (tensor<?x1xi64>) -> !i)"), "f");
  EXPECT_EQ(marks("tensor<?x1xi64>", R"(%r = "tf.Where"(%x) : (!x) -> tensor<?x1xi64>)"), "ssss");
}

TEST(Marks, StayWithTheirElementsInVariablesListsAndTables) {
  const std::string variable = R"(%h = "tf.VarHandleOp"() {shared_name = "v"} : () -> !r
    "tf.AssignVariableOp"(%h, %x) : (!r, !x) -> ()
    "tf.AssignAddVariableOp"(%h, %ones) : (!r, !x) -> ())";
  const std::string read = R"( %r = "tf.ReadVariableOp"(%h) : (!r) -> !x)";
  EXPECT_EQ(marks("!x", variable + read), ".f..");
  EXPECT_EQ(marks("!x", variable + R"( "tf.ResourceScatterUpdate"(%h, %i1, %zero) : (!r, !i, !f) -> ())" + read),
            "....");
  EXPECT_EQ(marks("!x", variable + R"( "tf.AssignVariableOp"(%h, %ones) : (!r, !x) -> ())" + read), "....");
  EXPECT_EQ(marks("!x", R"(%any = arith.constant dense<-1> : !i
    %l = "tf.TensorListFromTensor"(%x, %any) : (!x, !i) -> !v
    %item = "tf.TensorListGetItem"(%l, %i1, %any) : (!v, !i, !i) -> !f
    %k = "tf.TensorListSetItem"(%l, %i0, %item) : (!v, !i, !f) -> !v
    %r = "tf.TensorListStack"(%k, %any) : (!v, !i) -> !x)"),
            "ff..");
  EXPECT_EQ(marks("!x", R"(%t = "tf.MutableHashTableV2"() {key_dtype = i64, value_dtype = f32} : () -> !r
    %keys = arith.constant dense<[0, 1, 2, 3]> : tensor<4xi64>
    %asked = arith.constant dense<[3, 9, 0, 1]> : tensor<4xi64>
    "tf.LookupTableInsertV2"(%t, %keys, %x) : (!r, tensor<4xi64>, !x) -> ()
    %r = "tf.LookupTableFindV2"(%t, %asked, %zero) : (!r, tensor<4xi64>, !f) -> !x)"),
            "...f");
}

TEST(Marks, CoverWhatEitherSideOfAMarkedBranchWrites) {
  const std::string functions = R"(
    func.func private @reads(%h: !r) {
      %0 = "tf.ReadVariableOp"(%h) : (!r) -> !f
      return
    }
    func.func private @passed(%h: !r) {
      %0 = arith.constant dense<2.0> : !f
      "tf.AssignVariableOp"(%h, %0) : (!r, !f) -> ()
      return
    }
    func.func private @named(%unused: !r) {
      %h = "tf.VarHandleOp"() {shared_name = "v"} : () -> !r
      func.call @passed(%h) : (!r) -> ()
      return
    })";
  const auto after = [&](std::string_view taken, std::string_view other) {
    return marks("!f",
                 concat(R"(%h = "tf.VarHandleOp"() {shared_name = "v"} : () -> !r
      "tf.AssignVariableOp"(%h, %zero) : (!r, !f) -> ()
      "tf.If"(%coin, %h) {then_branch = @)",
                        taken, ", else_branch = @", other, R"(} : (!b, !r) -> ()
      %r = "tf.ReadVariableOp"(%h) : (!r) -> !f)"),
                 functions);
  };
  EXPECT_EQ(after("reads", "reads"), ".");
  for (const char* writer : {"passed", "named"}) {
    EXPECT_EQ(after(writer, "reads"), "f");
    EXPECT_EQ(after("reads", writer), "f");
  }
}

TEST(Marks, CoverWhatAMarkedBranchBetweenBlocksGives) {
  EXPECT_EQ(marks("!f", R"(%c = tensor.extract %coin[] : !b
    cf.cond_br %c, ^yes, ^no
  ^yes:
    cf.br ^end(%zero : !f)
  ^no:
    %one = arith.constant dense<1.0> : !f
    cf.br ^end(%one : !f)
  ^end(%r: !f):)"),
            "f");
}

TEST(Marks, AriseOnlyInTheElementsThatAreOpen) {
  const std::string floats = "%a = arith.constant dense<[1.0e20, 2.0, 0x7FC00000, -0.0]> : !x\n";
  EXPECT_EQ(marks("tensor<4xi32>", floats + R"(%r = "tf.Cast"(%a) : (!x) -> tensor<4xi32>)"), "f.f.");
  EXPECT_EQ(marks("tensor<4xi32>", floats + "%r = stablehlo.convert %a : (!x) -> tensor<4xi32>"), "f.f.");
  EXPECT_EQ(marks("tensor<4xi32>", floats + "%r = arith.fptosi %a : !x to tensor<4xi32>"), "p.p.");
  EXPECT_EQ(marks("!x", floats + "%r = arith.mulf %a, %a fastmath<ninf> : !x"), "p...");
  EXPECT_EQ(marks("!x", floats + "%z = arith.constant dense<0.0> : !x\n%r = arith.maxnumf %a, %z : !x"), "...f");
  const std::string words = "%a = arith.constant dense<[1, 100]> : tensor<2xi8>\n";
  EXPECT_EQ(marks("tensor<2xi8>", words + "%r = arith.addi %a, %a overflow<nsw> : tensor<2xi8>"), ".p");
  EXPECT_EQ(marks("tensor<2xi8>", words + "%r = arith.shli %a, %a : tensor<2xi8>"), ".p");
}

TEST(Marks, AriseInAScatterOnlyWhereItsOrderMattersOrAPromiseIsBroken) {
  EXPECT_EQ(marks("!x", scatter("[[2], [2], [0]]", "[5.0, 6.0, 7.0]", "")), "..f.");
  EXPECT_EQ(marks("!x", scatter("2", "[5.0, 6.0, 5.0]", "")), "..f.");
  EXPECT_EQ(marks("!x", scatter("[[2], [2], [0]]", "[5.0, 5.0, 7.0]", "")), "....");
  EXPECT_EQ(marks("!x", scatter("2", "[0.1, 0.2, 0.3]", "add")), "....");
  EXPECT_EQ(marks("!x", scatter("2", "[0.1, 0.2, 0.3]", "subtract")), "....");
  EXPECT_EQ(marks("!x", scatter("2", "[0.1, 0.2, 0.3]", "atan2")), "..f.");
  EXPECT_EQ(marks("!x", scatter("[[2], [2], [0]]", "1.0", "add", ", unique_indices = true")), "..f.");
  EXPECT_EQ(marks("!x", scatter("[[2], [2], [0]]", "1.0", "add", ", indices_are_sorted = true")), "ffff");
  EXPECT_EQ(marks("!x", scatter("[[0], [1], [3]]", "1.0", "", ", indices_are_sorted = true, unique_indices = true")),
            "....");
  EXPECT_EQ(marks("!x", R"(%at = arith.constant dense<[[3], [3], [0], [0]]> : tensor<4x1xi32>
    %u = arith.constant dense<[5.0, 6.0, 7.0, 7.0]> : !x
    %r = "tf.TensorScatterUpdate"(%ones, %at, %u) : (!x, tensor<4x1xi32>, !x) -> !x)"),
            "...f");
}

TEST(Marks, AriseOnlyWhereSlidingWindowsOfAScatterMeet) {
  const auto slid = [](std::string_view starts) {
    return marks(
        "!x", concat("%at = arith.constant dense<", starts, "> : tensor<2x1xi32>\n",
                     "%u = arith.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : !m\n",
                     "%r = \"stablehlo.scatter\"(%ones, %at, %u) ", body(""),
                     " {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], "
                     "scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (!x, tensor<2x1xi32>, !m) -> !x"));
  };
  EXPECT_EQ(slid("[[2], [0]]"), "....");
  EXPECT_EQ(slid("[[0], [1]]"), ".f..");
  EXPECT_EQ(slid("[[2], [1]]"), "..f.");
}

TEST(Marks, AriseInAReductionThatAnotherInitialValueWouldChange) {
  const auto reduced = [](std::string_view op, std::string_view initial) {
    return marks("!f",
                 concat("%start = arith.constant dense<", initial, "> : !f\n%r = \"stablehlo.reduce\"(%ones, %start) ",
                        body(op), " {dimensions = array<i64: 0>} : (!x, !f) -> !f"));
  };
  EXPECT_EQ(reduced("add", "0.0"), ".");
  EXPECT_EQ(reduced("add", "5.0"), "f");
  EXPECT_EQ(reduced("maximum", "5.0"), ".");
  EXPECT_EQ(reduced("subtract", "0.0"), "f");
}

TEST(Marks, AriseInTheTiesOfAnUnstableSortUnlessAChoiceOrdersThem) {
  const auto sorted = [](std::string_view isStable, uint64_t choice) {
    return run("!x",
               concat(R"(%keys = arith.constant dense<[2.0, 1.0, 2.0, 3.0]> : !x
      %values = stablehlo.iota dim = 0 : !x
      %unused, %r = "stablehlo.sort"(%keys, %values) ({ ^bb0(%a: !f, %b: !f, %c: !f, %d: !f):
        %less = stablehlo.compare LT, %a, %b : (!f, !f) -> !b
        stablehlo.return %less : !b
      }) {is_stable = )",
                      isStable, "} : (!x, !x) -> (!x, !x)"),
               "", {.choice = choice});
  };
  EXPECT_EQ(letters(sorted("true", 0)), "....");
  EXPECT_EQ(letters(sorted("false", 0)), ".ff.");
  EXPECT_EQ(letters(sorted("false", 2)), "....");
  EXPECT_EQ(toVector<int64_t>(sorted("false", 2)), (Ints{1, 2, 0, 3}));
  EXPECT_EQ(toVector<int64_t>(sorted("true", 2)), (Ints{1, 0, 2, 3}));
}

// Each choice gives other vectors, whose product is the matrix all the same.
TEST(Marks, GiveWayToAChoiceOfSignsInADecomposition) {
  const std::string product = R"(%scaled = "tf.Mul"(%u, %s) : (!m, tensor<2xf32>) -> !m
    %p = "tf.MatMul"(%scaled, %v) {transpose_b = true} : (!m, !m) -> !m)";
  const std::array<std::string, 3> factorings{
      R"(%s, %u, %v = "tf.Svd"(%a) : (!m) -> (tensor<2xf32>, !m, !m) )" + product,
      R"(%s, %u = "tf.SelfAdjointEigV2"(%a) : (!m) -> (tensor<2xf32>, !m) %v = "tf.Identity"(%u) : (!m) -> !m )" +
          product,
      R"(%u, %t = "tf.Qr"(%a) : (!m) -> (!m, !m) %p = "tf.MatMul"(%u, %t) : (!m, !m) -> !m)"};
  for (const std::vector<float>& matrix : {std::vector<float>{2, 1, 1, 3}, {2, 0, 0, 2}, {1, 1, 1, 1}}) {
    for (const std::string& factoring : factorings) {
      const auto value = [&](std::string_view name, uint64_t choice) {
        return run("!m",
                   concat("%n = arith.constant dense<", Ints(matrix.begin(), matrix.end()),
                          "> : tensor<4xi32>\n%k = stablehlo.convert %n : (tensor<4xi32>) -> !x\n%a = "
                          "stablehlo.reshape %k : (!x) -> !m\n",
                          factoring, "\n%r = \"tf.Identity\"(", name, ") : (!m) -> !m"),
                   "", {.choice = choice});
      };
      EXPECT_EQ(letters(value("%u", 0)), "ffff");
      EXPECT_NE(toVector<float>(value("%u", 1)), toVector<float>(value("%u", 2)));
      for (uint64_t choice = 1; choice < 5; ++choice) {
        const Tensor whole = value("%p", choice);
        EXPECT_EQ(letters(whole), "....");
        for (int64_t at = 0; at < 4; ++at) EXPECT_NEAR(elementAt<float>(whole, at), matrix[at], 1e-5) << factoring;
      }
    }
  }
}

TEST(Marks, MakeUndefinedBehaviourOfPoisonThatSteers) {
  const std::string poison = "%big = arith.constant 99 : index\n%p = arith.shli %big, %big : index\n";
  for (const std::string& use :
       {poison + "%r = tensor.extract %x[%p] : !x", poison + R"(%c = arith.cmpi eq, %p, %big : index
                                  scf.if %c {}
                                  %r = arith.constant 0.0 : f32)",
        std::string("%big = arith.constant 4 : index\n%r = tensor.extract %x[%big] : !x")}) {
    const Error error = errorOf("f32", use);
    EXPECT_EQ(error.kind, ErrorKind::undefined) << use;
    EXPECT_FALSE(error.isOptional) << use;
  }
  EXPECT_EQ(marks("index", poison + "%no = arith.constant false\n%r = arith.select %no, %p, %big : index"), ".");
}

TEST(Marks, MakeOptionalOnlyTheErrorsThatTheyMayCause) {
  const auto isOptional = [](std::string_view ops) {
    const Error error = errorOf("!f", concat(R"(%no = arith.constant dense<false> : !b
      %maybe = stablehlo.not %coin : !b
      %n = "tf.Cast"(%maybe) : (!b) -> !i
      )",
                                             ops, "\n%r = arith.constant dense<0.0> : !f"));
    EXPECT_EQ(error.kind, ErrorKind::runtime) << error.diagnostic();
    return error.isOptional;
  };
  EXPECT_TRUE(isOptional(R"("tf.Assert"(%maybe, %zero) : (!b, !f) -> ())"));
  EXPECT_FALSE(isOptional(R"("tf.Assert"(%no, %x) : (!b, !x) -> ())"));
  EXPECT_TRUE(isOptional(R"(%q = "tf.Div"(%i1, %n) : (!i, !i) -> !i)"));
  EXPECT_FALSE(isOptional(R"(%q = "tf.Div"(%n, %i0) : (!i, !i) -> !i)"));
  EXPECT_TRUE(isOptional(R"(%c = tensor.extract %coin[] : !b
    scf.if %c { "tf.Assert"(%no, %zero) : (!b, !f) -> () })"));
}

TEST(Marks, TraceWhatDependsOnAnInnerElement) {
  struct Tracer : Observer, Perturber {
    void perturbValue(ir::Value value, Tensor& tensor) override {
      if (value.definingOp() && value.definingOp().name() == "tf.Neg")
        markWhere(tensor, Mark::traced, [](int64_t at) { return at == 3; });
    }
    void perturbOperands(ir::Op /*op*/, std::span<Tensor* const> /*operands*/) override {}
  } tracer;
  const Tensor result = run("!m", R"(%n = "tf.Neg"(%ones) : (!x) -> !x
    %w = stablehlo.reshape %n : (!x) -> !m
    %r = "tf.Softmax"(%w) : (!m) -> !m)",
                            "", {.observer = &tracer, .perturber = &tracer});
  EXPECT_EQ(letters(result), "..tt");
  EXPECT_FALSE(isOpen(result));
}

}  // namespace
}  // namespace assay
