#include "harness/diff/proof/solver.h"

#include <llvm/ADT/StringExtras.h>

#include "harness/engines/engine.h"
#include "harness/engines/home.h"
#include "harness/engines/tool.h"

namespace assay::proof {
namespace {

// Z3 counts its work in these units alike on every machine. The clock only catches what it does not count.
constexpr int64_t kMostWork = 3'000'000;
constexpr double kMostSeconds = 20;

}  // namespace

Answer askSolver(const std::string& script, const RunOptions& options) {
  const std::string program = ownProgram("assay-solver");
  const ToolRun run =
      runTool(program, {program}, concat("(set-option :rlimit ", kMostWork, ")\n", script),
              {.seconds = std::min(kMostSeconds, options.maxSeconds), .isCancelled = options.isCancelled});
  checkCancelled(options);
  // Z3 goes on past a command that it refuses, but then its complaint comes first.
  const auto [verdict, rest] = llvm::StringRef(run.output).split('\n');
  if (run.code != 0 || (verdict != "sat" && verdict != "unsat")) return {};
  if (verdict == "unsat") return {Answer::Kind::unsatisfiable};
  Answer answer{Answer::Kind::satisfiable};
  for (llvm::StringRef line : llvm::split(rest, '\n')) {
    if (line.empty()) continue;
    const unsigned radix = line.consume_front("#x") ? 16 : 2;
    line.consume_front("#b");
    if (line.getAsInteger(radix, answer.values.emplace_back())) return {};
  }
  return answer;
}

}  // namespace assay::proof
