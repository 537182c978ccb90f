#include <algorithm>
#include <limits>

#include <gtest/gtest.h>

#include "reports/baseline.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/terminal.h"

namespace assay::reports {
namespace {

constexpr const char* kHostile = "</script><!--<b a=\"&\">]]>\033[2J\xFF";

Report reportOf(std::vector<CaseResult> cases) { return {.corpusSize = std::ssize(cases), .cases = std::move(cases)}; }

Report hostileReport() {
  return reportOf({{kHostile, kHostile, 1, Status::fail, kHostile, kHostile, kHostile, kHostile, kHostile, kHostile}});
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

int lineOfFault(std::string_view text) {
  try {
    Baseline::parse(text, "baseline");
  } catch (const Error& error) {
    return error.location.line;
  }
  return 0;
}

TEST(Json, ReadsBackWhatItWrites) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Report report = reportOf({{"a::@f", "a", 3, Status::fail, "why", "detail", "tf.Neg", "source", "trace", "command"}});
  report.shard = {2, 3};
  report.cases[0].mismatch = {
      1, 2, 4, {{0, 1}, "1", "2", 1, 0.5, 8}, {{1, 1}, "nan", "2", kInfinity}, {{0, kInfinity}}};
  report.cases[0].ops = {{"tf.Neg", {"f32", "i32"}}};
  report.cases[0].warnings = {"dead"};
  const Report read = reportFromJson(reportToJson(report));
  EXPECT_EQ(reportToJson(read), reportToJson(report));
  EXPECT_EQ(read.cases.at(0).mismatch->worst.absolute, kInfinity);
  EXPECT_EQ(read.cases.at(0).ops, report.cases[0].ops);
}

TEST(Json, RefusesWhatIsNotAReportThatItKnows) {
  EXPECT_NO_THROW(reportFromJson(R"({"schema_version": 1, "summary": {"total": 0}, "cases": []})"));
  for (const char* text :
       {"", "[]", R"({"schema_version": 2, "summary": {"total": 0}, "cases": []})",
        R"({"schema_version": 1, "summary": {"total": 1}, "cases": []})",
        R"({"schema_version": 1, "summary": {"total": 0}, "cases": [], "shard": {"index": 1, "count": 0}})",
        R"({"schema_version": 1, "summary": {"total": 1}, "cases": [{"id": "a", "file": "a", "status": "fine"}]})"})
    EXPECT_THROW(reportFromJson(text), std::runtime_error) << text;
}

TEST(Junit, CountsWhatTheGateDoes) {
  Report report = reportOf({{"a", "a", 0, Status::pass},
                            {"b", "b", 0, Status::fail},
                            {"c", "c", 0, Status::unsupported},
                            {"d", "d", 0, Status::skipped}});
  EXPECT_TRUE(has(reportToJunit(report), R"(tests="4" failures="1" errors="2" skipped="0")"));
  report.cases[3].excused = true;
  EXPECT_TRUE(has(reportToJunit(report), R"(tests="4" failures="1" errors="1" skipped="1")"));
  Baseline::parse("fail a\nfail b\nunsupported c\nfail e", "").compare(report, [](const std::string&) { return true; });
  EXPECT_TRUE(has(reportToJunit(report), R"(tests="5" failures="1" errors="2" skipped="2")"));
}

TEST(Junit, TextStaysText) {
  const std::string xml = reportToJunit(hostileReport());
  EXPECT_TRUE(has(xml, "name=\"&lt;/script&gt;&lt;!--&lt;b a=&quot;&amp;&quot;&gt;]]&gt;\\1B[2J\xEF\xBF\xBD\""));
  for (const char* raw : {"</script", "<b ", "]]>", "\033", "\xFF"}) EXPECT_FALSE(has(xml, raw)) << raw;
}

TEST(Html, TextStaysText) {
  const std::string page = reportToHtml(hostileReport());
  EXPECT_EQ(std::ranges::count(page, '<'), std::ranges::count(reportToHtml({}), '<'));
  EXPECT_TRUE(has(page, R"(\u003c/script>)"));
}

TEST(Terminal, ShowsFailuresFirstAndNoEscapesOfTheirs) {
  const Report report = reportOf({{"a", "a", 0, Status::unsupported, "lacking"}, {"b", "b", 0, Status::fail, "wrong"}});
  EXPECT_EQ(problemsText(report, {}), "FAIL b\n  wrong\nUNSUPPORTED a\n  lacking\n");
  EXPECT_EQ(totalText(report, {}), "2 cases: 1 fail, 1 unsupported in 0.00 s\n");
  EXPECT_FALSE(has(problemsText(hostileReport(), {}), "\033"));
}

TEST(Baseline, HoldsAnyId) {
  Report report = reportOf({{" a#b\\c\nd|e ", "a", 0, Status::fail}});
  report.cases[0].manner = "two\n#lines";
  const auto all = [](const std::string&) { return true; };
  Baseline baseline;
  baseline.update(report, all);
  EXPECT_EQ(baseline.text(), "# assay baseline, format 2\n\nfail \\20a\\23b\\5Cc\\0Ad\\7Ce\\20  | two\\0A\\23lines\n");
  EXPECT_TRUE(Baseline::parse(baseline.text(), "").compare(report, all).empty());
}

TEST(Baseline, IsSortedWithItsComments) {
  EXPECT_EQ(Baseline::parse("# Top\r\n\r\n# On b\r\nfail\tb # why\r\n  limit a\r\n# End", "").text(),
            "# assay baseline, format 2\n# Top\n\nlimit a\n# On b\nfail b  # why\n# End\n");
}

TEST(Baseline, FaultsHaveTheirLine) {
  EXPECT_EQ(lineOfFault("fail a\nfail"), 2);
  EXPECT_EQ(lineOfFault("fail a\n\ncrash a"), 3);
  EXPECT_EQ(lineOfFault("fail a\\b"), 1);
  EXPECT_EQ(lineOfFault("fail a\n<<<<<<< HEAD"), 2);
  EXPECT_EQ(lineOfFault("# assay baseline, format 3"), 1);
}

}  // namespace
}  // namespace assay::reports
