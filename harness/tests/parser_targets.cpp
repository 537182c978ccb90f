#include "harness/tests/parser_targets.h"

#include <algorithm>
#include <cstdio>

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include "checkers/dead_directives.h"
#include "checkers/diagnostics.h"
#include "checkers/file_check.h"
#include "harness/inputs/values.h"
#include "harness/suite/cases/discovery.h"
#include "harness/suite/lit/test.h"
#include "interpreter/read/load.h"
#include "interpreter/read/split.h"
#include "interpreter/value/archive.h"
#include "interpreter/value/file.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/npy.h"
#include "reports/baseline.h"

namespace assay {
namespace {

using Seeds = std::vector<std::string>;

constexpr size_t kLongestSeed = 1500;

void promise(bool isKept, const char* what) {
  if (!isKept) throwError(ErrorKind::internal, {what});
}

template <class Action>
bool succeeds(Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    return false;
  }
}

// The shortest piece of the corpus for each name that the pieces have.
Seeds piecesOfCorpus(const RE2& piece, const RE2& name) {
  std::map<std::string, std::string> shortest;
  for (const std::string& path : discover({"corpus"})) {
    if (!path.ends_with(".mlir")) continue;
    const std::string text = readFile(path);
    re2::StringPiece rest(text);
    for (std::string found; RE2::FindAndConsume(&rest, piece, &found);) {
      re2::StringPiece names(found);
      for (std::string key; found.size() <= kLongestSeed && RE2::FindAndConsume(&names, name, &key);) {
        if (shortest[key].empty() || found.size() < shortest[key].size()) shortest[key] = found;
      }
    }
  }
  std::set<std::string> distinct;
  for (const auto& [key, text] : shortest) distinct.insert(text);
  return {distinct.begin(), distinct.end()};
}

void parseProgram(std::string_view input) {
  for (const ir::Source& part : ir::splitSource({"fuzzed.mlir", input})) {
    const ir::Module module = ir::load(part);
    module.functions();
    module.print();
  }
}

Seeds programSeeds() {
  Seeds seeds = piecesOfCorpus(RE2(R"((?ms)^((?:func|tfr)\.func .*?^\}\n))"), RE2(R"(\s([a-z_]+\.[\w.]+)[ (][^=])"));
  const std::string banner = "// -----// IR Dump After CSE (cse) //----- //\n";
  seeds.push_back(concat(banner, "module {\n", seeds[0], "}\n\n", banner, seeds[0]));
  seeds.emplace_back("#a = affine_map<(d0) -> (-d0 mod 2)>\n#b = [#a]\n\"a.b\"() {c = #b} : () -> () loc(\"d\":1:2)");
  return seeds;
}

Seeds recordedFromJax(std::initializer_list<std::string_view> suffixes) {
  Seeds seeds;
  for (const std::string& folder : discover({"corpus/from_jax"})) {
    const std::string path = programOf(folder);
    if (std::ranges::any_of(suffixes, [&](std::string_view suffix) { return path.ends_with(suffix); }))
      seeds.push_back(readFile(path));
  }
  return seeds;
}

Seeds artifactSeeds() { return recordedFromJax({".mlirbc", ".exported"}); }

Seeds hloSeeds() { return recordedFromJax({".hlo"}); }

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
  Random random(0);
  Seeds seeds;
  for (const ElementType type : {dtype::i1, dtype::u16, dtype::i32, dtype::bf16, dtype::c64, dtype::string}) {
    std::string bytes = encodeNpy(drawTensor(type, {2, 3}, Flavor::tame, random));
    seeds.push_back(bytes);
    for (const auto& [from, to] : {std::pair("False", "True "), {"'<", "'>"}, {"i4", "U1"}}) {
      if (const size_t at = bytes.find(from); at != std::string::npos)
        seeds.push_back(bytes.replace(at, std::string_view(to).size(), to));
    }
  }
  return seeds;
}

void parseArchive(std::string_view input) { decodeArrays(input); }

Seeds archiveSeeds() {
  Seeds seeds;
  for (const char* name : {"stored.npz", "deflated.npz", "wide.npz", "arrays.safetensors"})
    seeds.push_back(readFile(concat("harness/tests/archives/", name)));
  return seeds;
}

void parseTflite(std::string_view input) { ir::load({"fuzzed.tflite", input}).print(); }

Seeds tfliteSeeds() {
  Seeds seeds;
  for (const std::string& path : discover({"corpus/tfl/files"})) seeds.push_back(readFile(programOf(path)));
  return seeds;
}

void parseRunLines(std::string_view input) {
  const ir::Source source{"fuzzed.mlir", input};
  promise(splitWords("echo " + shellQuoted(input)).at(1) == input, "a quoted word does not read back");
  succeeds([&] { verifyDiagnostics(source, {}); });
  ir::splitAtMarker(source, ir::kSplitMarker);
  const CaseOptions options{.features = {"linux"}};
  findDeadDirectives(source, lit::Test(source, options).readers());
}

Seeds runLineSeeds() {
  Seeds seeds = piecesOfCorpus(RE2(R"((// RUN:.*\n(?://.*\n){0,8}))"), RE2(R"(([-\w]{4,}))"));
  seeds.emplace_back(
      "// REQUIRES: linux && !(a || {{x.*}})\n// XFAIL: *\n// RUN: not a \"b\\$\" 2>&1 \\\n"
      "// RUN: |& FileCheck %s -DN=1 --check-prefixes=A,B > %t; c < d\n// A-NEXT 1\n// END.\n"
      "// expected-error@+1 {{e}}\n");
  return seeds;
}

void parseBaseline(std::string_view input) {
  std::string text = reports::Baseline::parse(input, "baseline").text();
  std::string again = reports::Baseline::parse(text, "baseline").text();
  // Without entries, the comments may pass the blank line.
  for (std::string* saved : {&text, &again}) RE2::GlobalReplace(saved, "\n\n", "\n");
  promise(again == text, "a baseline changes when it is saved and read");
}

Seeds baselineSeeds() {
  Seeds seeds;
  const std::vector<std::string> paths = discover({"corpus/cf"});
  for (const std::string_view status : reports::kStatusNames) {
    seeds.push_back(concat("# assay baseline, format 2\n# heading\n\n# comment\n", status, " ", paths.at(0),
                           "::@a\\23 | manner # words\r\nfail ", paths.at(1), "\n# ending"));
  }
  return seeds;
}

constexpr std::array<ParserTarget, 9> kTargets{{{"syntax", parseProgram, programSeeds},
                                                {"attributes", parseAttribute, attributeSeeds},
                                                {"artifacts", parseProgram, artifactSeeds},
                                                {"hlo", parseProgram, hloSeeds},
                                                {"npy", parseNpy, npySeeds},
                                                {"archives", parseArchive, archiveSeeds},
                                                {"tflite", parseTflite, tfliteSeeds},
                                                {"run-lines", parseRunLines, runLineSeeds},
                                                {"baselines", parseBaseline, baselineSeeds}}};

const ParserTarget* fuzzed = nullptr;

}  // namespace

bool ParserTarget::accepts(std::string_view input) const {
  const TensorLimits usual = std::exchange(tensorLimits(), {.bytes = 1 << 12});
  const bool accepted = succeeds([&] { parse(input); });
  tensorLimits() = usual;
  return accepted;
}

std::span<const ParserTarget> parserTargets() { return kTargets; }

}  // namespace assay

// NOLINTBEGIN(readability-identifier-naming)

// Takes --target=NAME and --seeds=FOLDER, which libFuzzer passes over, and writes the target's seeds.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  using namespace assay;
  std::string folder;
  for (llvm::StringRef word : std::span(*words, *count)) {
    if (word.consume_front("--seeds=")) folder = word;
    if (word.consume_front("--target="))
      fuzzed = std::ranges::find(kTargets, std::string_view(word), &ParserTarget::name);
  }
  if (fuzzed == nullptr || fuzzed == kTargets.end()) {
    std::fputs("--target= must name one of:", stderr);
    for (const ParserTarget& target : kTargets) std::fputs(concat(" ", target.name).c_str(), stderr);
    std::fputs("\n", stderr);
    std::exit(2);
  }
  if (folder.empty()) return 0;
  for (size_t i = 0; const std::string& seed : fuzzed->seeds()) writeFile(concat(folder, "/seed-", i++), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  assay::fuzzed->accepts({data, size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
