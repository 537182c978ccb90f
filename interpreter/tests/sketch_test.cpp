// A module that is built is the one that MLIR reads from its text.
#include "interpreter/rewrite/sketch.h"

#include <gtest/gtest.h>

#include "interpreter/read/load.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

std::string built(const ir::TypeSketch& type, const ir::Attributes& attributes = {}) {
  ir::FunctionSketch function{.name = "f", .results = {0}};
  function.body.ops.push_back(std::make_shared<ir::OpSketch>(ir::OpSketch{"my.op", {}, {{0, type}}, attributes}));
  return ir::buildModule({{function}}).print();
}

std::string read(const std::string& type, const std::string& attributes = "") {
  const std::string text = concat("func.func @f() -> ", type, " {\n%0 = \"my.op\"() {", attributes, "} : () -> ", type,
                                  "\nreturn %0 : ", type, "\n}");
  return ir::load({"a.mlir", text}).print();
}

TEST(Sketch, EveryElementTypeIsBuilt) {
  for (const std::string name : {"i1",
                                 "i4",
                                 "ui16",
                                 "index",
                                 "bf16",
                                 "f4E2M1FN",
                                 "f6E2M3FN",
                                 "f6E3M2FN",
                                 "f8E3M4",
                                 "f8E4M3",
                                 "f8E4M3B11FNUZ",
                                 "f8E4M3FN",
                                 "f8E4M3FNUZ",
                                 "f8E5M2",
                                 "f8E5M2FNUZ",
                                 "f8E8M0FNU",
                                 "complex<f64>",
                                 "!tf_type.quint8",
                                 "!tf_type.string",
                                 "!quant.uniform<u8:f32, 2.0:3>",
                                 "!quant.uniform<i8<-127:127>:f16:1, {0.5,2.0}>"}) {
    const std::string type = concat("tensor<?x2x", name, ">");
    const std::string text = read(type);
    const ElementType element = ir::load({"a.mlir", text}).functions()[0].resultTypes()[0]->element;
    EXPECT_EQ(built({element, Shape{kDynamic, 2}}), text);
  }
  EXPECT_EQ(built({dtype::variant, Shape(), {ir::TypeSketch{dtype::f32}}}),
            read("tensor<!tf_type.variant<tensor<*xf32>>>"));
}

TEST(Sketch, EveryKindOfAttributeIsBuilt) {
  const ir::Attributes attributes{
      {"a", true},
      {"b", 3},
      {"c", 0.1F},
      {"d", "SAME"},
      {"e", Ints{1, 2}},
      {"f", fromVector(dtype::i32, Ints{4, 5})},
      {"g", ir::Integer{7, dtype::i32}},
      {"h", ir::Array{{1, 2}}},
      {"i", ir::Array{{1, 0}, dtype::i1}},
      {"j", std::vector{ir::Symbol{"f"}}},
      {"k", ir::Enum{"stablehlo", "comparison_direction", "LT"}},
      {"l", ir::Record{"stablehlo", "gather", {{"offset_dims", Ints{1}}, {"index_vector_dim", 2}}}},
      {"m", ir::ConvolutionLayouts{{0, 2, 1}, {2, 1, 0}, {0, 1, 2}}}};
  EXPECT_EQ(built({dtype::f32}, attributes), read("tensor<*xf32>", R"(
    a = true, b = 3, c = 0.1 : f32, d = "SAME", e = [1, 2], f = dense<[4, 5]> : tensor<2xi32>, g = 7 : i32,
    h = array<i64: 1, 2>, i = array<i1: true, false>, j = [@f], k = #stablehlo<comparison_direction LT>,
    l = #stablehlo.gather<offset_dims = [1], index_vector_dim = 2>,
    m = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, f, 0]>)"));
}

}  // namespace
}  // namespace assay
