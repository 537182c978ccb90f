// The targets that need no layer past interpreter/read.
#include <llvm/ADT/StringExtras.h>

#include "harness/tests/parser_targets.h"
#include "interpreter/ir/printing.h"
#include "interpreter/ir/signature_names.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/read/split.h"
#include "interpreter/value/archive.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/npy.h"

namespace assay::fuzzing {
namespace {

void parseProgram(std::string_view input) {
  for (const ir::Source& part : ir::splitSource({"fuzzed", input})) {
    const ir::Module module = ir::load(part);
    for (const ir::Function function : module.functions()) {
      succeeds([&] { ir::argumentNames(function); });
      succeeds([&] { ir::resultNames(function); });
    }
    ir::printWithOrigins(module);
  }
}

Seeds programSeeds() {
  Seeds seeds = piecesOfCorpus(RE2(R"((?ms)^((?:func|tfr)\.func .*?^\}\n))"), RE2(R"(\s([a-z_]+\.[\w.]+)[ (][^=])"));
  const std::string banner = "// -----// IR Dump After CSE (cse) //----- //\n";
  seeds.push_back(concat(banner, "module {\n", seeds[0], "}\n\n", banner, seeds[0]));
  seeds.emplace_back("#a = affine_map<(d0) -> (-d0 mod 2)>\n#b = [#a]\n\"a.b\"() {c = #b} : () -> () loc(\"d\":1:2)");
  return seeds;
}

Seeds artifactSeeds() { return filesUnder("corpus/from_jax", {".mlirbc", ".exported"}); }

Seeds hloSeeds() { return filesUnder("corpus/from_jax", {".hlo"}); }

Seeds tfliteSeeds() { return filesUnder("corpus/tfl/files", {".tflite"}); }

template <class... Ts>
void decodeAs(const ir::Attribute& attribute) {
  (succeeds([&] { attribute.as<Ts>(); }), ...);
}

void decodeEveryWay(const ir::Attribute& attribute, int depth) {
  decodeAs<bool, int64_t, double, std::string, Ints, std::vector<double>, ElementType, PartialShape>(attribute);
  succeeds([&] { literalText(attribute.as<Tensor>()); });
  std::vector<ir::Attribute> parts;
  succeeds([&] { parts = attribute.fields(); }) || succeeds([&] { parts = attribute.as<decltype(parts)>(); });
  for (size_t i = 0; depth < 4 && i < std::min<size_t>(parts.size(), 8); ++i) decodeEveryWay(parts[i], depth + 1);
}

void parseAttribute(std::string_view input) {
  const ir::Module module = ir::load({"fuzzed.mlir", concat("module attributes {a.a = ", input, "\n} {}")});
  decodeEveryWay(module.root().attribute("a.a"), 0);
}

Seeds attributeSeeds() {
  Seeds seeds = piecesOfCorpus(RE2(R"(([#!]\w+[\w.]*<(?:->|[^<>]|<[^<>]*>)*>(?: : tensor<[^<>]*>)?))"),
                               RE2(R"(([a-z_.]{4,})[< ])"));
  for (const char* proto : {"int_val: 1 int_val: -2", "half_val: 15360", R"(tensor_content: "\001\0\0\0\2\0\0\0")",
                            R"(string_val: "a\n\"")"}) {
    for (const char* type : {"i32", "f16", "!tf_type.string"}) {
      seeds.push_back(concat("#tf_type<tensor_proto : \"0x", llvm::toHex(concat("tftensor$", proto)), "\"> : tensor<2x",
                             type, ">"));
    }
  }
  seeds.insert(seeds.end(), {R"("tfdtype$DT_FLOAT_REF")", R"("tfshape$dim { size: -1 } dim { }")",
                             R"(dense<"0x000101000100000101"> : tensor<9xi1>)", "#tf_type.func<@f, {a = 1}>",
                             "sparse<[[0, 1]], [2.5]> : tensor<2x2xf8E5M2>", "array<i1: true, false>",
                             "tensor<?xi4, #stablehlo.type_extensions<bounds = [3]>>"});
  return seeds;
}

void parseNpy(std::string_view input) {
  const Tensor tensor = decodeNpy(input);
  if (tensor.type().is(kOpaque)) return;
  const std::string bytes = encodeNpy(tensor);
  promise(encodeNpy(decodeNpy(bytes)) == bytes, "an array changes when it is saved and read");
}

Seeds npySeeds() {
  Seeds seeds;
  for (const auto& [element, type] : {std::pair("true", "i1"),
                                      {"513", "ui16"},
                                      {"-7", "i32"},
                                      {"1.5", "bf16"},
                                      {"(1.0, -2.0)", "complex<f32>"},
                                      {R"("ab")", "!tf_type.string"}}) {
    std::string bytes = encodeNpy(ir::parseLiteral(concat("dense<", element, "> : tensor<2x3x", type, ">")));
    seeds.push_back(bytes);
    for (const auto& [from, to] : {std::pair("False", "True "), {"'<", "'>"}, {"i4", "U1"}}) {
      if (const size_t at = bytes.find(from); at != std::string::npos)
        seeds.push_back(bytes.replace(at, std::string_view(to).size(), to));
    }
  }
  return seeds;
}

void parseArchive(std::string_view input) { decodeArrays(input); }

Seeds archiveSeeds() { return filesUnder("harness/tests/archives", {".npz", ".safetensors"}); }

}  // namespace

std::vector<ParserTarget> readerTargets() {
  return {{"syntax", parseProgram, programSeeds},     {"attributes", parseAttribute, attributeSeeds},
          {"artifacts", parseProgram, artifactSeeds}, {"hlo", parseProgram, hloSeeds},
          {"tflite", parseProgram, tfliteSeeds},      {"npy", parseNpy, npySeeds},
          {"archives", parseArchive, archiveSeeds}};
}

}  // namespace assay::fuzzing
