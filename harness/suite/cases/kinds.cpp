#include "harness/suite/cases/kinds.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "checkers/dead_directives.h"
#include "harness/suite/cases/run_lines.h"
#include "harness/suite/lit/script.h"
#include "interpreter/read/lines.h"
#include "interpreter/read/source.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

bool anyCode(const ir::Source& source, const std::function<bool(llvm::StringRef)>& holds) {
  return llvm::any_of(llvm::split(withoutByteOrderMark(source.text), '\n'),
                      [&](llvm::StringRef line) { return holds(line.drop_back(ir::commentOf(line).size())); });
}

bool namesCaseAttribute(llvm::StringRef code) { return mentionsCaseAttributes(ir::blankStrings(code)); }

// A file can be of several kinds. One of no kind is parsed all the same, so that a broken file shows.
void findInFile(CaseFile& file, const CaseOptions& options, const CaseSink& sink) {
  const ir::Source source = file.source();
  if (isSelfChecking(file)) return findSelfCheckingCases(file, options, sink);
  if (lit::hasRunLines(source)) {
    sink(runLinesCase(file, options));
    if (!anyCode(source, namesCaseAttribute)) return;
  } else if (const std::vector<Error> dead = findDeadDirectives(source, {}); !dead.empty()) {
    sink({file.path(), file.path(), 0, [&](CaseResult& result) { recordDeadDirectives(dead, result); }});
  } else if (!anyCode(source, [](llvm::StringRef code) { return !code.trim().empty(); })) {
    return sink(failedCase(file.path(), file.path(),
                           {ErrorKind::invalid, "the test file has no code and no RUN line", {file.path()}}));
  }
  findAttributeCases(file, options, sink);
}

}  // namespace

void findCases(const std::string& path, const CaseOptions& options, const CaseSink& sink) {
  if (llvm::sys::fs::is_directory(path)) return sink(folderCase(path, options));
  CaseFile file(path, options);
  bool found = false;
  findInFile(file, options, [&](const Case& testCase) {
    found = true;
    sink(testCase);
  });
  if (!found) sink(excusedCase(path, path, 0, "the file holds no case"));
}

}  // namespace assay
