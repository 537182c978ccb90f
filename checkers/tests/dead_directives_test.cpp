#include "checkers/dead_directives.h"

#include <gtest/gtest.h>

namespace assay {
namespace {

bool isDead(const std::string& line) {
  return !findDeadDirectives({"a", line}, {.prefixes = {"CHECK", "CPU"}, .readsConditions = true}).empty();
}

TEST(DeadDirectives, AreFound) {
  for (const char* line : {"CHECK-NEXT 1",
                           "CHECK-NXET: 1",
                           "CHECK : 1",
                           "CHECK NEXT: 1",
                           "CHECKNEXT: 1",
                           "CHECK return",
                           "CHECK-EMPTY",
                           "CHECK-DAG-SAME: 1",
                           "CHECK-next: 1",
                           "CHECK{LITERL}: 1",
                           "check: dense<1>",
                           "Check-Next: 1",
                           "CHEKC: no such op",
                           "CHCK-LABEL: f",
                           "OTHER-LABEL: f",
                           "CPU %0 = add",
                           "GPU: %[[X:.*]] = add",
                           "RUN assay run %s",
                           "RNU: assay ops",
                           "run: opt %s",
                           "REQUIRES gpu",
                           "REQUIRE: gpu",
                           "XFAIL *",
                           "xfail: *",
                           "DEFINE %{a} = 1",
                           "expected-error {{a}}",
                           "expected-eror {{a}}",
                           "expect-error@+1 {{a}}",
                           "expected-error {a}",
                           "expected-error {{a}} b",
                           "expected_error {{a}}",
                           "expected-error@next {{a}}"})
    EXPECT_TRUE(isDead(concat("return // ", line))) << line;
}

TEST(DeadDirectives, AreNotProseOrWhatIsSwitchedOff) {
  for (const char* line : {"CHECK: 1",
                           "CHECK-COUNT-2: 1",
                           "CHECK{LITERAL}: 1",
                           "NOTE: the CHECK here",
                           "HACK: for now",
                           "Check that it folds.",
                           "Check: the sum is folded",
                           "CHECK that it folds",
                           "CPU only",
                           "CPU-only: see below",
                           "CHECK-DISABLED: 1",
                           "TODO-CHECK: 1",
                           "XCHECK-NEXT: 1",
                           "COM: CHECK 1",
                           "RUN-DISABLED(slow) opt %s",
                           "Run the pass on it.",
                           "Unsupported ksize",
                           "Requires: C99",
                           "Expected error is small",
                           "expected result: 3",
                           "check.expect_eq %0, %1"})
    EXPECT_FALSE(isDead(concat("// ", line))) << line;
  EXPECT_FALSE(isDead(R"(%0 = "a.b"() {text = "// CHECK-NXET: 1"})"));
  EXPECT_FALSE(isDead("// R-U-N: opt %s \\\n// R-U-N: | FileCheck %s --check-prefix=GPU\n// GPU-NEXT: 1"));
}

TEST(DeadDirectives, AreFoundWithoutRunLines) {
  for (const char* line : {"// CHECK: 1", "// CHEKC-NEXT: 1", "// XFAIL: *", "// expected-error {{a}}"})
    EXPECT_EQ(findDeadDirectives({"a", line}, {}).size(), 1) << line;
  EXPECT_TRUE(findDeadDirectives({"a", "// TODO: bring back | FileCheck %s\n// CHECK: 1"}, {}).empty());
}

}  // namespace
}  // namespace assay
