#include "harness/cli/commands/reporting.h"

#include <cstdlib>

#include <llvm/Support/FileSystem.h>

#include "interpreter/value/file.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/matrix.h"
#include "reports/terminal.h"

namespace assay {
namespace {

using reports::Status;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Bazel counts shards from 0, and wants a file touched as a sign that they are honoured.
std::optional<reports::Shard> chooseShard(const Arguments& arguments) {
  if (!arguments.shard.empty()) return parseShard(arguments.shard);
  const std::string total = environment("TEST_TOTAL_SHARDS");
  if (total.empty() || arguments.command == "merge") return std::nullopt;
  int index = 0;
  verify(!llvm::StringRef(environment("TEST_SHARD_INDEX")).getAsInteger(10, index),
         "TEST_SHARD_INDEX must be a number");
  if (const std::string sign = environment("TEST_SHARD_STATUS_FILE"); !sign.empty()) writeFile(sign, "");
  return parseShard(concat(index + 1, "/", total));
}

reports::Baseline readBaseline(const Arguments& arguments) {
  if (arguments.baseline.empty() || (arguments.updateBaseline && !llvm::sys::fs::exists(arguments.baseline))) return {};
  if (!llvm::sys::fs::exists(arguments.baseline))
    throw Error(ErrorKind::invalid, "there is no such baseline; --update-baseline creates it", {arguments.baseline});
  try {
    return reports::Baseline::parse(withoutByteOrderMark(readFile(arguments.baseline)));
  } catch (const reports::BaselineError& error) {
    throw Error(ErrorKind::invalid, error.what(), {arguments.baseline, error.line, 1});
  }
}

}  // namespace

Reporting::Reporting(const Arguments& arguments, const Console& console)
    : arguments_(arguments),
      console_(console),
      selection_(arguments.filter, chooseShard(arguments)),
      baseline_(readBaseline(arguments)) {}

bool Reporting::writeFiles(const reports::Report& report) const {
  bool written = true;
  for (const auto& [path, text] :
       {std::pair(arguments_.report, &reports::reportToJson), std::pair(arguments_.junit, &reports::reportToJunit),
        std::pair(arguments_.html, &reports::reportToHtml)}) {
    try {
      if (!path.empty()) writeFile(path, text(report));
    } catch (const Error& error) {
      console_.err(error.diagnostic());
      written = false;
    }
  }
  return written;
}

int Reporting::conclude(reports::Report& report) {
  const reports::Palette palette{console_.outIsTerminal && environment("NO_COLOR").empty() &&
                                 environment("TERM") != "dumb"};
  const bool hasBaseline = !arguments_.baseline.empty();
  const auto inScope = [&](const std::string& id) { return !report.partial && selection_.takes(id); };
  const std::vector<reports::Change> changes =
      hasBaseline ? baseline_.compare(report, inScope) : std::vector<reports::Change>();

  std::string text = hasBaseline ? reports::changesText(changes, palette) : "";
  if (!hasBaseline) text += isMatrix(report) ? reports::matrixText(report) : reports::problemsText(report, palette);
  text += reports::remarksText(report);
  if (report.command == "survey") text += reports::causesText(report);
  const bool written = writeFiles(report);
  console_.out(text + reports::totalText(report, palette));
  if (!written) return kExitUsage;

  if (report.partial) return kExitInterrupted;
  if (report.corpusSize == 0) {
    console_.err("assay: error: there are no cases\n");
    return kExitFinding;
  }
  if (arguments_.updateBaseline) {
    baseline_.apply(changes);
    writeFile(arguments_.baseline, baseline_.text());
    console_.err(concat("note: ", arguments_.baseline, " now expects these results\n"));
    return kExitSuccess;
  }
  if (hasBaseline || report.cases.empty()) return changes.empty() ? kExitSuccess : kExitFinding;
  const int64_t judged = std::ssize(report.cases) - report.count(Status::skipped);
  if (judged == 0) console_.err("assay: error: every case was skipped, so nothing was checked\n");
  return judged > 0 && judged == report.count(Status::pass) ? kExitSuccess : kExitFinding;
}

}  // namespace assay
