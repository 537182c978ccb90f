// Cases that are a pair of programs, which must compute the same.
#include <llvm/Support/Path.h>

#include "harness/diff/diff.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/samples.h"
#include "harness/suite/cases/folder_settings.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/read/load.h"

namespace assay {

void runPair(const std::string& folder, const FolderSettings& settings, const CaseOptions& options,
             CaseResult& result) {
  if (options.backend) {
    result.status = Status::skipped;
    result.excused = true;
    result.reason = "a pair of programs is compared in the interpreter, and tests no backend";
    return;
  }
  const PairSettings& pair = *settings.pair;
  const auto inFolder = [&](const std::string& path) {
    return llvm::sys::path::is_absolute(path) ? path : concat(folder, "/", path);
  };
  const auto open = [&](const std::string& path) { return openInCase(folder, inFolder(path), options); };
  const History history{
      open(pair.before),
      {{inFolder(pair.after), [&](const ir::Source&, const RunOptions&) { return open(pair.after); }}}};

  DiffOptions diffing{.compare = {.run = options.run,
                                  .leeway = {.ieee = !pair.hasFiniteFloats,
                                             .rtol = settings.tolerance.rtol,
                                             .atol = settings.tolerance.atol},
                                  .domains = parseDomains(pair.domains)},
                      .dataset = pair.dataset,
                      .entry = settings.entry};
  if (!pair.samples.empty()) {
    const ir::Module before = ir::load(history.first);
    diffing.compare.samples = readSamples({inFolder(pair.samples)}, findEntry(before, settings.entry));
  }
  // The case is as bad as the worst of its functions: a finding first, and else the first that does not pass.
  const std::vector<FunctionDiff> functions = diff(history, diffing).functions;
  const auto worst = std::ranges::min_element(functions, {}, [](const FunctionDiff& function) {
    return function.conclusion.status == Status::fail ? 0 : function.conclusion.status == Status::pass ? 2 : 1;
  });
  recordConclusion(worst->conclusion, result);
  if (functions.size() > 1) result.reason = concat("@", worst->function, ": ", result.reason);
}

}  // namespace assay
