#include "reports/junit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include "reports/gate.h"
#include "reports/terminal.h"

namespace assay::reports {
namespace {

// XML cannot hold control characters, invalid UTF-8, U+FFFE or U+FFFF, not even as references.
std::string xml(std::string_view text) {
  std::string valid = llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
  for (const char* noncharacter : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"})
    valid = llvm::join(llvm::split(valid, noncharacter), "\xEF\xBF\xBD");
  std::string out;
  llvm::raw_string_ostream stream(out);
  llvm::ListSeparator lineEnd("&#10;");
  for (const llvm::StringRef line : llvm::split(valid, '\n'))
    llvm::printHTMLEscaped(printable(line), stream << lineEnd);
  return out;
}

// Empty for a pass.
std::string_view elementFor(const CaseResult& result) {
  if (!isRed(result)) return result.status == Status::pass ? "" : "skipped";
  return result.status == Status::pass || result.status == Status::fail ? "failure" : "error";
}

}  // namespace

std::string reportToJunit(const Report& report) {
  std::string cases;
  std::map<std::string_view, int64_t> counts;
  for (const CaseResult& result : report.cases) {
    const std::string_view element = elementFor(result);
    ++counts[element];
    cases += llvm::formatv(R"(<testcase name="{0}" classname="{1}" file="{1}" time="{2:f3}">)", xml(result.id),
                           xml(result.file), result.seconds);
    if (!element.empty()) {
      const std::string message = result.status == Status::pass ? "passes, against the baseline" : result.reason;
      const std::string type = element == "skipped" ? "" : " type=\"" + std::string(statusName(result.status)) + "\"";
      cases += llvm::formatv(R"(<{0}{1} message="{2}">{3}</{0}>)", element, type, xml(message),
                             xml(result.detail + result.command));
    }
    cases += "</testcase>\n";
  }
  // What makes the gate red besides its cases, so that a reader of this file alone sees it too.
  size_t tests = report.cases.size();
  const auto addError = [&](std::string_view name, std::string_view message) {
    cases += llvm::formatv("<testcase name=\"{0}\" classname=\"assay\"><error message=\"{1}\"/></testcase>\n",
                           xml(name), xml(message));
    ++counts["error"];
    ++tests;
  };
  for (const std::string& id : report.vanished) addError(id, "the baseline lists it, but it has vanished");
  for (const std::string& fault : report.faults) addError("the whole run", fault);
  const std::string totals =
      llvm::formatv(R"(name="assay" tests="{0}" failures="{1}" errors="{2}" skipped="{3}" time="{4:f3}")", tests,
                    counts["failure"], counts["error"], counts["skipped"], report.seconds);
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites " + totals + ">\n<testsuite " + totals + ">\n" +
         cases + "</testsuite>\n</testsuites>\n";
}

}  // namespace assay::reports
