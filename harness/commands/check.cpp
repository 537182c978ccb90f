// assay check.
#include "harness/cases/discovery.h"
#include "harness/cases/kinds.h"
#include "harness/commands/commands.h"
#include "interpreter/value/file.h"
#include "reports/json.h"
#include "reports/terminal.h"

namespace assay {

int checkCommand(const Arguments& arguments, const Console& console) {
  const CaseOptions options{arguments.run};
  reports::Report report{.version = kVersion, .command = arguments.command};
  for (const std::string& path : discover(arguments.paths)) {
    findCases(path, options, [&](const Case& testCase) { report.cases.push_back(runCase(testCase)); });
  }
  report.sortCases();
  if (!arguments.report.empty()) writeFile(arguments.report, reports::reportToJson(report));
  console.out(reports::problemsText(report, {}) + reports::remarksText(report) + reports::totalText(report, {}));
  const int64_t passed = report.count(Status::pass);
  return passed > 0 && passed + report.count(Status::skipped) == std::ssize(report.cases) ? kExitSuccess : kExitFinding;
}

}  // namespace assay
