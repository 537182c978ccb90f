// Copies, slices and cases of a module, and the reading of dialects' attributes that they rest on.
#include "interpreter/rewrite/rewrite.h"

#include <gtest/gtest.h>

#include "interpreter/ir/terms.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/comment.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST(Terms, NestByBracketsOutsideStringsAndComments) {
  const std::vector<ir::Term> terms = ir::termsOf("name<a = [1, -2], b = \"]\\22,\", // >\n c = (f32)->@\"x y\">");
  ASSERT_EQ(terms.size(), 2);
  const ir::Terms body = terms[1].inside;
  EXPECT_EQ(ir::itemsOf(body).size(), 3);
  EXPECT_EQ(ir::entryOf(body, "a").value_or(body)[0].inside.at(2).integer(), -2);
  EXPECT_EQ(ir::entryOf(body, "b").value_or(body)[0].name(), "]\",");
  EXPECT_EQ(body.back().name(), "x y");
  EXPECT_FALSE(ir::entryOf(body, "d"));
  EXPECT_EQ(ir::termsOf("a < (b]").size(), 5);
  EXPECT_FALSE(ir::termsOf(std::string(100'000, '[') + std::string(100'000, ']')).empty());
}

TEST(Terms, AStringInARecordStaysAsItIs) {
  const ir::Module module =
      ir::load({"a.mlir", R"(module attributes {a.a = #mhlo.r<mode = FAST, note = "x = Y">} {})"});
  const ir::Attribute record = module.root().attribute("a.a");
  EXPECT_EQ(record.field("mode").as<std::string>(), "FAST");
  EXPECT_EQ(record.field("note").as<std::string>(), "x = Y");
}

TEST(Rewrite, ACaseHoldsAnyValueAsItIs) {
  const ir::Module module = ir::load({"a.mlir", "func.func @f(%x: tensor<*xf32>) { return }"});
  for (const char* literal :
       {R"(dense<["\22}> : \0A// -----\0A", "\00\FF"]> : tensor<2x!tf_type.string>)", "dense<[-8, 7]> : tensor<2xi4>",
        "dense<[true, false]> : tensor<2xi1>", "dense<[0x7FC00001, -0.0]> : tensor<2xf32>", "dense<> : tensor<0x2xi8>",
        "dense<[0.5, -6.0]> : tensor<2xf4E2M1FN>", "dense<(1.0,2.0)> : tensor<complex<f64>>",
        "dense<[18446744073709551615]> : tensor<1xui64>", "[dense<1> : tensor<i32>, unit]"}) {
    const std::string text = ir::caseText(module.functions()[0], {.inputs = {{0, ir::parseLiteral(literal)}}});
    const ir::Module written = ir::load({"case.mlir", text});
    EXPECT_EQ(literalText(ir::literalValue(written.functions()[0].argumentAttribute(0, "assay.input"))), literal);
  }
}

TEST(Rewrite, ACommentHoldsNoDirective) {
  EXPECT_EQ(ir::commented("a; RUN: b --c\r\n-----\nexpected-error // -----\n"),
            "// a; RUN : b --c \n// - ----\n// expected -error // - ----\n");
}

TEST(Rewrite, WideningReachesTheTypesInsideOthersAndLeavesTheOriginal) {
  const ir::Module module = ir::load({"a.mlir", R"(func.func @f(%a: tensor<!tf_type.resource<tensor<2xbf16>>>,
      %b: tensor<!tf_type.f32ref>, %c: !other.named<"a f32">) { return })"});
  const std::string before = module.print();
  EXPECT_CONTAINS(ir::widened(module.functions()[0]).module.print(),
                  R"((tensor<!tf_type.resource<tensor<2xf64>>>, tensor<!tf_type.f64ref>, !other.named<"a f32">))");
  EXPECT_EQ(module.print(), before);
}

TEST(Rewrite, AFunctionThatADialectsAttributeNamesIsKept) {
  const ir::Module module = ir::load({"a.mlir", R"(
    func.func @f() attributes {a.a = #tf_type.func<@"a\22b", {note = "@unused"}>} { return }
    func.func @"a\22b"() { return }
    func.func @unused() { return })"});
  const std::string text = ir::standaloneText(module.functions()[0]);
  const ir::Module alone = ir::load({"alone.mlir", text});
  ASSERT_EQ(alone.functions().size(), 2);
  EXPECT_EQ(alone.functions()[1].symbol(), "a\"b");
}

}  // namespace
}  // namespace assay
