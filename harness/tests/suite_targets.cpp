// The targets for what `assay check` reads besides programs.
#include "checkers/dead_directives.h"
#include "checkers/diagnostics.h"
#include "checkers/file_check.h"
#include "harness/suite/cases/discovery.h"
#include "harness/suite/lit/test.h"
#include "harness/tests/parser_targets.h"
#include "interpreter/read/split.h"
#include "reports/baseline.h"

namespace assay::fuzzing {
namespace {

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

}  // namespace

std::vector<ParserTarget> suiteTargets() {
  return {{"run-lines", parseRunLines, runLineSeeds}, {"baselines", parseBaseline, baselineSeeds}};
}

}  // namespace assay::fuzzing
