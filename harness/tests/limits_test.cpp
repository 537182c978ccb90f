// Past each limit the refusal is clear, in 4 GB of address space.
#include <llvm/Support/Compiler.h>

#include "harness/tests/workspace.h"

namespace assay {
namespace {

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

std::string withAttribute(const std::string& attribute) { return binary("tf.AddV2", 1, "a.a = " + attribute); }

std::string withBody(const std::string& ops) { return "func.func @main() {\n" + ops + "\n  return\n}\n"; }

// Defines `name`0 to `name``count`, each by `form` with the one before for each '$'.
std::string aliases(std::string_view name, std::string_view first, std::string_view form, int count) {
  std::string text = concat(name, "0 = ", first, "\n");
  for (int i = 0; i < count; ++i) {
    text += concat(name, i + 1, " = ");
    for (const char c : form) text += c == '$' ? concat(name, i) : std::string(1, c);
    text += '\n';
  }
  return text;
}

class Limits : public Workspace {
 protected:
  // AddressSanitizer reserves terabytes.
  Limits() {
    getrlimit(RLIMIT_AS, &usual_);
    const rlimit capped{std::min<rlim_t>(usual_.rlim_cur, 4'000'000'000), usual_.rlim_max};
    if (!LLVM_ADDRESS_SANITIZER_BUILD) setrlimit(RLIMIT_AS, &capped);
  }
  ~Limits() override { setrlimit(RLIMIT_AS, &usual_); }

  int run(const std::string& text, const std::string& flags = "") {
    write("a.mlir", text);
    return assay("run a.mlir " + flags);
  }

  std::string refusal(const std::string& text, const std::string& flags = "") {
    EXPECT_EQ(run(text, flags), 4) << text.substr(0, 200) << "\n" << err;
    return err;
  }

 private:
  rlimit usual_{};
};

TEST_F(Limits, FileSize) {
  write("huge.mlir", "");
  std::filesystem::resize_file(path("huge.mlir"), uint64_t{5} << 30);
  EXPECT_EQ(assay("run huge.mlir"), 4);
  EXPECT_CONTAINS(err, "--max-file-bytes");
  const std::string text = binary("tf.AddV2", 1);
  EXPECT_EQ(run(text, concat("--max-file-bytes ", text.size())), 0);
  EXPECT_CONTAINS(refusal(text, concat("--max-file-bytes ", text.size() - 1)), "--max-file-bytes");
}

TEST_F(Limits, NestingOfEveryKind) {
  const auto nestedBy = [](int n) {
    return std::vector{
        withAttribute(repeated("[", n) + repeated("]", n)),
        withAttribute(repeated("{a = ", n) + "1" + repeated("}", n)),
        withAttribute(repeated("tuple<", n) + repeated(">", n)),
        withAttribute(repeated("(", n) + "i1" + repeated(") -> i1", n)),
        withAttribute(repeated("[affine_set<(d) : (d >= 0, d >= 0, d <= 0)>, ", n) + "1" + repeated("]", n)),
        withAttribute("affine_map<(d) -> (" + repeated("-", n) + "d)>"),
        withAttribute("affine_map<(d) -> (d" + repeated(" floordiv 2", n) + ")>"),
        withAttribute("loc(" + repeated("\"a\"(", n) + "unknown" + repeated(")", n + 1)),
        withBody(repeated("scf.execute_region {", n) + repeated("scf.yield }", n)),
        aliases("#a", "[]", "[$]", n) + withAttribute(concat("#a", n)),
        aliases("!a", "i1", "tuple<$>", n) + withAttribute(concat("!a", n))};
  };
  for (const std::string& text : nestedBy(100'000)) EXPECT_CONTAINS(refusal(text), "(--max-nesting)");
  for (const std::string& text : nestedBy(1500)) EXPECT_EQ(run(text, "--max-nesting 1510"), 0) << err;
}

TEST_F(Limits, AliasesThatMultiply) {
  EXPECT_CONTAINS(refusal(aliases("#a", "[]", "[$, $]", 60)), "an alias stands for more than");
  EXPECT_CONTAINS(refusal(aliases("!a", "tensor<i1>", "tensor<!tf_type.variant<$, $>>", 60)), "--max-file-bytes");
  EXPECT_EQ(run(aliases("#a", "loc(unknown)", "loc(callsite($ at $))", 2000) + withBody("") + "loc(#a2000)"), 0) << err;
  const std::string wide = "!t = tuple<i1" + repeated(", i1", 1000) + ">\n";
  EXPECT_EQ(run(wide + withAttribute("[!t" + repeated(", !t", 1000) + "]")), 0) << err;
}

TEST_F(Limits, TokensThatWouldStallTheParser) {
  EXPECT_CONTAINS(refusal(withAttribute("1." + repeated("9", 1'000'000))), "digits");
  EXPECT_CONTAINS(refusal(withAttribute("tensor<" + repeated("1x", 1'000'000) + "f32>")), "--max-rank");
  EXPECT_EQ(run(withAttribute("dense<[1" + repeated(", 2", 4999) + "]> : tensor<5000xi16000000>")), 3) << err;
  EXPECT_EQ(run(withBody(R"("a.b"(%0#4000000000) : (i32) -> ())")), 2) << err;
  EXPECT_EQ(run(withBody("%0 = \"tf.Const\"() : () -> " + repeated("tuple<", 990) + repeated(">", 990))), 3) << err;
}

TEST_F(Limits, TensorBytesAndRank) {
  const auto constant = [](const std::string& value, const std::string& type) {
    return withBody(
        concat("%0 = \"tf.Const\"() {value = ", value, " : tensor<", type, ">} : () -> tensor<", type, ">"));
  };
  EXPECT_CONTAINS(refusal(constant("dense<1.0>", "100000x100000xf32")), "--max-tensor-bytes");
  EXPECT_CONTAINS(refusal(constant("sparse<0, 1.0>", "100000x100000xf32")), "--max-tensor-bytes");
  EXPECT_CONTAINS(refusal(constant("dense<1>", "4611686018427387905xi32")), "--max-tensor-bytes");
  EXPECT_CONTAINS(refusal(constant("dense<>", "4294967296x4294967296xf32")), "exceeds 64 bits");
  EXPECT_CONTAINS(refusal(constant("dense<\"" + repeated("a", 100'000) + "\">", "1000000x!tf_type.string")),
                  "--max-tensor-bytes");
  EXPECT_CONTAINS(refusal(constant("dense<1>", "9xi8"), "--max-tensor-bytes 8"), "--max-tensor-bytes");
  EXPECT_CONTAINS(refusal(constant("dense<1>", repeated("1x", 255) + "i8")), "--max-rank");
  EXPECT_EQ(run(constant("dense<1>", repeated("1x", 255) + "i8"), "--max-rank 255"), 0);
}

TEST_F(Limits, StringsCountWithAllTheirBytes) {
  const std::string type = "tensor<2x!tf_type.string>";
  for (const std::string op : {"Add", "Pack", "StringJoin"}) {
    const std::string text =
        withBody(concat("%0 = \"tf.Const\"() {value = dense<\"", repeated("a", 100), "\"> : ", type, "} : () -> ", type,
                        "\n%1 = \"tf.", op, "\"(%0, %0) : (", type, ", ", type, ") -> tensor<*x!tf_type.string>"));
    EXPECT_EQ(run(text, "--max-tensor-bytes 400"), 0) << op << err;
    EXPECT_CONTAINS(refusal(text, "--max-tensor-bytes 399"), "--max-tensor-bytes");
  }
}

TEST_F(Limits, CallsAndSteps) {
  const std::string call = "func.call @main() : () -> ()\n";
  EXPECT_CONTAINS(refusal(withBody(call)), "10000 (--max-call-depth)");
  EXPECT_CONTAINS(refusal(withBody(call), "--max-steps 100"), "--max-steps");
}

TEST_F(Limits, CallsAndRegionsThatTogetherFillTheStack) {
  const std::string text = "func.func @main() attributes {assay.error} {\n" + repeated("scf.execute_region {", 900) +
                           "func.call @main() : () -> ()\n" + repeated("scf.yield }", 900) + "\n  return\n}\n";
  EXPECT_CONTAINS(refusal(text), "deeper than the stack holds");
  EXPECT_EQ(checkOne(text).status, Status::limit);
}

TEST_F(Limits, ProcessesWhoseStacksDoNotFit) {
  if (LLVM_ADDRESS_SANITIZER_BUILD) GTEST_SKIP() << "the address space is not capped";
  const auto grid = [](int count) {
    return withBody("\"interpreter.run_parallel\"() {programs = [[@f" + repeated(", @f", count - 1) +
                    "]]} : () -> ()") +
           "func.func private @f() { return }";
  };
  EXPECT_EQ(run(grid(32)), 0) << err;
  EXPECT_CONTAINS(refusal(grid(256)), "no memory for the stacks");
  EXPECT_EQ(run(grid(256), "--max-call-depth 100"), 0) << err;
}

TEST_F(Limits, TimeInsideOneOp) {
  const std::string text = withBody(R"(
    %0 = arith.constant dense<1> : tensor<1x2000x2000x1xi64>
    %1 = arith.constant dense<1> : tensor<1000x1000x1xi64>
    %2 = "tf.Dilation2D"(%0, %1) {strides = [1, 1, 1, 1], rates = [1, 1, 1, 1], padding = "VALID"}
        : (tensor<1x2000x2000x1xi64>, tensor<1000x1000x1xi64>) -> tensor<*xi64>)");
  EXPECT_CONTAINS(refusal(text, "--timeout 0.5"), "0.5 seconds (--timeout)");
}

}  // namespace
}  // namespace assay
