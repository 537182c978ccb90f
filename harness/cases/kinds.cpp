#include "harness/cases/kinds.h"

#include <llvm/Support/FileSystem.h>

namespace assay {

void findCases(const std::string& path, const CaseOptions& options, const CaseSink& sink) {
  if (llvm::sys::fs::is_directory(path)) return sink(folderCase(path, options));
  CaseFile file(path);
  bool found = false;
  const CaseSink counting = [&](const Case& testCase) {
    found = true;
    sink(testCase);
  };
  if (isSelfChecking(file)) {
    findSelfCheckingCases(file, options, counting);
  } else {
    findAttributeCases(file, options, counting);
  }
  if (!found) sink(settledCase(path, path, 0, Status::skipped, "the file holds no case"));
}

}  // namespace assay
