// A file with large constants loads by a way of its own, which must give what the usual way gives.
#include <llvm/ADT/StringExtras.h>

#include "harness/tests/workspace.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

constexpr int64_t kBytes = 40'008;

std::string digits(bool lowerCase = false) {
  std::string bytes;
  for (int64_t i = 0; i < kBytes; ++i) bytes += static_cast<char>(i * i / 7);
  return llvm::toHex(bytes, lowerCase);
}

// Returns the constant. `after` follows it on its line.
std::string program(const std::string& type, const std::string& hex = digits(), const std::string& after = "") {
  return concat("func.func @main() -> ", type, " {\n  %0 = stablehlo.constant dense<\"0x", hex, "\"> : ", type, after,
                "\n  return %0 : ", type, "\n}\n");
}

std::string resultOf(const ir::Module& module) {
  return literalText(Program(builtinOps()).run(module.functions()[0], {}, {})[0]);
}

// After a space, which the way for large constants does not expect, MLIR reads the digits itself.
ir::Module loadUsually(std::string text) {
  text.insert(text.find("\"0x"), " ");
  return ir::load({"a.mlir", text});
}

class Model : public Workspace {
 protected:
  // Nothing unless it is loaded by its own way.
  std::optional<ir::Module> load(const std::string& text) try {
    write("a.mlir", text);
    ir::Module module = ir::loadFile(path("a.mlir"));
    const ir::Attribute value = module.functions().back().nestedOps()[0].attribute("value");
    if (value.as<Tensor>().ownsElements()) return std::nullopt;
    return module;
  } catch (const Error&) {
    return std::nullopt;
  }

  void expectUsualResult(const std::string& text) {
    const std::optional<ir::Module> model = load(text);
    ASSERT_TRUE(model);
    const ir::Module usual = loadUsually(text);
    EXPECT_TRUE(resultOf(*model) == resultOf(usual));
    EXPECT_TRUE(model->print() == usual.print());
    EXPECT_TRUE(model->functions().back().text() == usual.functions().back().text());
  }
};

TEST_F(Model, ConstantsAreThoseThatMlirReads) {
  for (const char* type :
       {"40008xi8", "2x20004xui8", "20004xf16", "20004xbf16", "6x1667xf32", "10002xi32", "5001xf64"}) {
    SCOPED_TRACE(type);
    expectUsualResult(program(concat("tensor<", type, ">")));
  }
  expectUsualResult("\xEF\xBB\xBF" + program("tensor<5001xui64>", digits(true), "\r"));
}

TEST_F(Model, ScalesAreThoseThatMlirReads) {
  const std::string type =
      "tensor<5x!quant.uniform<i8<-127:127>:f64:0, {0.0027963682077825069,1.0411144467070699E-4,2.5,"
      "1.000000e+00,0.10000000000000000555:3}>>";
  expectUsualResult(concat("func.func @main() -> tensor<5xf64> {\n  %0 = \"stablehlo.constant\"() {value = dense<7> : ",
                           "tensor<5xi8>} : () -> ", type, "\n  %1 = stablehlo.uniform_dequantize %0 : (", type,
                           ") -> tensor<5xf64>\n  return %1 : tensor<5xf64>\n}\nmodule {\n",
                           program("tensor<40008xi8>"), "}\n"));
}

TEST_F(Model, AnythingUnusualIsLeftToMlir) {
  for (const char wrong : {'g', 'G', '/', ':', '@', '`', '\x10', '\xB0'}) {
    for (const size_t at : {size_t{5}, size_t{2 * kBytes - 1}}) {
      EXPECT_FALSE(load(program("tensor<40008xi8>", digits().replace(at, 1, 1, wrong)))) << wrong;
    }
  }
  for (const char* type : {"40007xi8", "40008xi1", "40008xi4", "5001xcomplex<f32>", "99999999999x99999999999xi8"}) {
    EXPECT_FALSE(load(program(concat("tensor<", type, ">")))) << type;
  }
  const std::string whole = program("tensor<40008xi8>");
  EXPECT_FALSE(load("// dense<\"0x" + digits() + "\"> : tensor<40008xi8>\n" + whole));
  EXPECT_FALSE(load(whole.substr(0, 70'000)));
}

TEST_F(Model, ErrorsKeepTheirPlace) {
  const std::string unknown = " %1 = \"tf.Nothing\"() : () -> i1";
  for (const auto& [after, place] : {std::pair<std::string, std::string>{" ]", "a.mlir:2:80"},
                                     {unknown, "a.mlir:2:80"},
                                     {"\n" + unknown, "a.mlir:3:7:"}}) {
    write("a.mlir", program("tensor<40008xi8>", digits(), after));
    EXPECT_NE(assay("run a.mlir"), 0);
    EXPECT_NE(err.find(place), std::string::npos) << err;
  }
}

}  // namespace
}  // namespace assay
