// The API's check. Its workers are forked, which a host with threads cannot allow, so the command line does the work.
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>

#include "harness/api/boundary.h"
#include "harness/engines/home.h"
#include "harness/engines/tool.h"
#include "interpreter/value/file.h"
#include "reports/json.h"

namespace assay::v1 {

Report check(const std::vector<std::string>& paths, const CheckOptions& options) {
  return guarded([&] {
    llvm::SmallString<128> file;
    const std::error_code code = llvm::sys::fs::createTemporaryFile("assay-report", "json", file);
    verify(!code, "cannot make a temporary file: ", code.message());
    const llvm::FileRemover remover(file);

    // Without a shard of its own, the command would take the host's from Bazel's variables.
    std::vector<std::string> words{ownProgram("assay"), "check", "--shard", "1/1", "--report", std::string(file)};
    words.insert(words.end(), options.flags.begin(), options.flags.end());
    words.emplace_back("--");
    words.insert(words.end(), paths.begin(), paths.end());
    Polling polling(options.poll);
    const ToolRun run =
        polling.around([&] { return runTool(words[0], words, "", {.isCancelled = polling.cancellation()}); });
    if (run.code < 0) throwError(assay::ErrorKind::internal, {words[0], ": ", run.fault});

    Report report{.isGreen = run.code == 0, .text = run.output + run.errors, .json = readFile(std::string(file))};
    llvm::StringRef complaint = llvm::StringRef(run.errors).trim();
    complaint.consume_front("assay: error: ");
    verify(run.code <= 1 && !report.json.empty(), complaint.str());
    for (const reports::CaseResult& result : reports::reportFromJson(report.json).cases)
      report.cases.push_back(wrap(result));
    return report;
  });
}

}  // namespace assay::v1
