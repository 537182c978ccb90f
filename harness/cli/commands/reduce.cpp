// assay reduce.
#include <llvm/Support/FileSystem.h>

#include "harness/cli/commands/commands.h"
#include "harness/engines/backend.h"
#include "harness/engines/interrupt.h"
#include "harness/engines/shell.h"
#include "harness/inputs/entry.h"
#include "harness/reduce/reducer.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

std::string commandLine(const Arguments& arguments) {
  std::string line = "assay reduce " + shellQuoted(arguments.program);
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) line += concat(" ", flag, " ", shellQuoted(value));
  };
  for (const std::string& pass : arguments.passes) add("--pass", pass);
  add("--backend", arguments.backend);
  add("--test", arguments.test);
  add("--entry", arguments.entry);
  for (const std::string& input : arguments.inputs) add("--input", input);
  if (arguments.floats == "ieee") add("--floats", arguments.floats);
  if (arguments.run.seed != 0) add("--seed", std::to_string(arguments.run.seed));
  add("--output", arguments.output);
  return line;
}

int reduceEntry(ir::Function entry, const Arguments& arguments, const Console& console) {
  const std::optional<Tensors> inputs = readInputs(arguments.inputs);
  Suspect suspect{.passes = commandPasses(arguments.passes), .run = arguments.run, .ieee = arguments.floats == "ieee"};
  suspect.run.isCancelled = isInterrupted;
  if (!arguments.test.empty()) suspect.test = commandPredicate(arguments.test);
  std::optional<Backend> backend;
  if (!arguments.backend.empty()) suspect.backend = &backend.emplace(arguments.backend, suspect.run);
  std::optional<Failure> failure = failureOf(entry, inputs, suspect);
  if (!failure) {
    console.err(concat("there is no failure to reduce: ",
                       arguments.test.empty() ? "no input shows one" : "the test does not exit with 0", "\n"));
    return kExitInconclusive;
  }
  // Each step is written at once, so that not even a kill loses one.
  const auto save = [&](std::string_view step, const Reduction& best) {
    writeFile(arguments.output, best.text);
    console.err(concat("trial ", best.trials, ": ", counted(best.ops, "op"), " (", step, ")\n"));
  };
  const Reduction reduction =
      reduce(entry, std::move(*failure), suspect,
             {.maxTrials = arguments.maxTrials, .command = commandLine(arguments), .onProgress = save});
  if (!reduction.isFinished) {
    console.err(concat("note: ", isInterrupted() ? "it was interrupted" : "the trials ran out (--max-trials)",
                       ", so it may get smaller still\n"));
  }
  console.out(concat(arguments.output, ": ", counted(reduction.ops, "op"), " after ",
                     counted(reduction.trials, "trial"), "; ", reduction.failure.signature(), "\n"));
  return isInterrupted() ? kExitInterrupted : kExitSuccess;
}

}  // namespace

int reduceCommand(const Arguments& arguments, const Console& console) {
  verify(!arguments.passes.empty() || !arguments.backend.empty() || !arguments.test.empty(),
         "there is nothing that could fail: give --pass, --backend or --test");
  verify(!llvm::sys::fs::equivalent(arguments.program, arguments.output), "--output would overwrite the program");
  const bool isPiped = arguments.program == "-";
  const std::string text = isPiped ? console.in() : readFile(arguments.program);
  const ir::Module module = ir::load({isPiped ? "<stdin>" : arguments.program, text});
  const InterruptScope interrupts;
  try {
    return reduceEntry(findEntry(module, arguments.entry), arguments, console);
  } catch (const Error&) {
    if (!isInterrupted()) throw;
    console.err("note: it was interrupted before there was a failure to write\n");
    return kExitInterrupted;
  }
}

}  // namespace assay
