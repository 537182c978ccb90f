#include "reports/gate.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

namespace assay::reports {
namespace {

constexpr size_t kLongestManner = 300;

// A shard may hold known failures alone, if the others have cases that pass.
bool mayPassNothing(const Report& report, const Baseline* baseline) {
  if (!report.shard || report.shard->count == 1) return false;
  return report.cases.empty() || (baseline != nullptr && (baseline->expectsAPass() || !baseline->isComplete()));
}

}  // namespace

bool isRed(const CaseResult& result) {
  if (result.expected) return result.isChange;
  return result.status != Status::pass && (result.status != Status::skipped || !result.excused);
}

void judgeRun(Report& report, const Baseline* baseline) {
  if (report.partial) {
    report.faults.emplace_back("interrupted: the report is partial");
  } else if (report.corpusSize == 0) {
    report.faults.emplace_back("there are no cases");
  } else if (report.count(Status::pass) == 0 && !mayPassNothing(report, baseline) && isGreen(report)) {
    report.faults.emplace_back(report.count(Status::skipped) == std::ssize(report.cases)
                                   ? "every case was skipped, so nothing was checked"
                                   : "no case passes, so nothing shows that the cases can run");
  }
}

bool isGreen(const Report& report) {
  return report.faults.empty() && report.vanished.empty() && std::ranges::none_of(report.cases, isRed);
}

std::string mannerOf(const CaseResult& result) {
  // Which limit a case meets first depends on the machine.
  if (result.status == Status::pass || result.status == Status::limit) return "";
  std::string manner = result.reason;
  if (result.finding && result.finding->kind == FindingKind::failedRunLine) manner += ", at " + result.source;
  static const RE2 kPlace(R"([^\s"'(]*(?:/\w[^\s"'():,]*/[^\s"'():,]+|\.mlir(?:bc)?|<stdin>)(?::\d+)*)", RE2::Latin1);
  static const RE2 kAddress(R"(\b0x[0-9a-f]{9,12}\b)", RE2::Latin1);
  static const RE2 kLine(R"(\b(line|process|pid) \d+)", RE2::Latin1);
  // The file's own path may hold spaces, which end any other.
  if (result.file.find(' ') != std::string::npos) manner = llvm::join(llvm::split(manner, result.file), "a.mlir");
  RE2::GlobalReplace(&manner, kPlace, "FILE");
  RE2::GlobalReplace(&manner, kAddress, "ADDRESS");
  RE2::GlobalReplace(&manner, kLine, R"(\1 N)");
  manner.resize(std::min(manner.size(), kLongestManner));
  // A report holds only UTF-8, and a baseline must agree with it.
  std::ranges::replace_if(manner, [](char c) { return (c & 0x80) != 0; }, '?');
  return manner;
}

}  // namespace assay::reports
