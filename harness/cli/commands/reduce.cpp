// assay reduce.
#include <llvm/Support/FileSystem.h>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/comparing.h"
#include "harness/cli/interrupt.h"
#include "harness/engines/backend.h"
#include "harness/engines/shell.h"
#include "harness/inputs/entry.h"
#include "harness/reduce/reducer.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

struct Arguments : Limits {
  void define(Flags& flags) {
    flags.add("PROGRAM", program, "MLIR text or bytecode; - is standard input").required();
    const Flag pass = flags.add("--pass", passes, "Reads MLIR and writes it wrongly, or fails").takes("COMMAND");
    const Flag engine = flags.add("--backend", backend, "Runs the program wrongly").takes("NAME").excludes(pass);
    flags.add("--test", test, "Gets a file name, and exits 0 while the bug shows")
        .takes("COMMAND")
        .excludes(pass)
        .excludes(engine);
    flags.add("--entry", entry, "The function to reduce; @main or the only public one by default");
    flags.add("--input", inputs, "A .npy file or an MLIR literal, once for each argument").takes("VALUE");
    comparing.define(flags);
    flags.add("--output", output, "Write the reduced case").takes("FILE.mlir").required();
    flags.addLimit("--max-trials", maxTrials, "Smaller programs that are tried");
    defineForRunning(flags);
  }

  std::string program;
  std::vector<std::string> passes;
  std::string backend;
  std::string test;
  std::string entry;
  std::vector<std::string> inputs;
  ComparingArguments comparing;
  std::string output;
  int64_t maxTrials = 1000;
};

int reduceEntry(ir::Function entry, const Arguments& arguments, const Flags& flags, const Console& console) {
  const std::optional<Tensors> inputs = readInputs(arguments.inputs);
  Suspect suspect{
      .passes = commandPasses(arguments.passes), .run = arguments.run, .leeway = arguments.comparing.leeway()};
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
  const Reduction reduction = reduce(entry, std::move(*failure), suspect,
                                     {.maxTrials = arguments.maxTrials,
                                      .command = "assay reduce " + shellQuoted(arguments.program) + flags.deciding(),
                                      .onProgress = save});
  if (!reduction.isFinished) {
    console.err(concat("note: ", isInterrupted() ? "it was interrupted" : "the trials ran out (--max-trials)",
                       ", so it may get smaller still\n"));
  }
  console.out(concat(arguments.output, ": ", counted(reduction.ops, "op"), " after ",
                     counted(reduction.trials, "trial"), "; ", reduction.failure.signature(), "\n"));
  return isInterrupted() ? kExitInterrupted : kExitSuccess;
}

int act(const Arguments& arguments, const Flags& flags, const Console& console) {
  verify(!arguments.passes.empty() || !arguments.backend.empty() || !arguments.test.empty(),
         "there is nothing that could fail: give --pass, --backend or --test");
  verify(!llvm::sys::fs::equivalent(arguments.program, arguments.output), "--output would overwrite the program");
  const bool isPiped = arguments.program == "-";
  const std::string text = isPiped ? console.in() : readFile(arguments.program);
  const ir::Module module = ir::load({isPiped ? "<stdin>" : arguments.program, text});
  const InterruptScope interrupts;
  try {
    return reduceEntry(findEntry(module, arguments.entry), arguments, flags, console);
  } catch (const Error&) {
    if (!isInterrupted()) throw;
    console.err("note: it was interrupted before there was a failure to write\n");
    return kExitInterrupted;
  }
}

}  // namespace

std::unique_ptr<Subcommand> reduceCommand() { return commandOf(act); }

}  // namespace assay
