// assay reduce.
#include <llvm/Support/FileSystem.h>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/comparing.h"
#include "harness/cli/commands/modules.h"
#include "harness/cli/interrupt.h"
#include "harness/engines/backend.h"
#include "harness/engines/shell.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/given.h"
#include "harness/reduce/modules.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

struct Arguments : Limits {
  void define(Flags& flags) {
    flags.add("PROGRAM", program, "A program or a model; - is standard input").required();
    const Flag second = flags.add("AFTER", after, "A program that differs from the first, and is reduced with it");
    const Flag pass =
        flags.add("--pass", passes, "Reads MLIR and writes it wrongly, or fails").takes("COMMAND").excludes(second);
    const Flag engine =
        flags.add("--backend", backend, "Runs the program wrongly").takes("NAME").excludes(second).excludes(pass);
    flags.add("--test", test, "Gets a file name, and exits 0 while the bug shows")
        .takes("COMMAND")
        .excludes(second)
        .excludes(pass)
        .excludes(engine);
    flags.add("--entry", entry, "The function to reduce; @main or the only public one by default");
    flags.add("--input", inputs, "An MLIR literal, or .npy, .npz and safetensors files").takes("VALUE");
    comparing.define(flags);
    flags.add("--output", output, "Write the reduced case").takes("FILE.mlir").required();
    flags.addLimit("--max-trials", maxTrials, "Smaller programs that are tried");
    defineForRunning(flags);
  }

  std::string program;
  std::string after;
  std::vector<std::string> passes;
  std::string backend;
  std::string test;
  std::string entry;
  std::vector<std::string> inputs;
  ComparingArguments comparing;
  std::string output;
  int64_t maxTrials = 1000;
};

Reduced reduceEntry(ir::Function entry, const Arguments& arguments, const ReduceOptions& options) {
  Suspect suspect{
      .passes = commandPasses(arguments.passes), .run = arguments.run, .leeway = arguments.comparing.leeway()};
  suspect.run.isCancelled = isInterrupted;
  if (!arguments.test.empty()) suspect.test = commandPredicate(arguments.test);
  const auto inputs = arguments.inputs.empty() ? std::nullopt : std::optional(readInputs(arguments.inputs, entry));
  std::optional<Backend> backend;
  if (!arguments.backend.empty()) suspect.backend = &backend.emplace(arguments.backend, suspect.run);
  std::optional<Failure> failure = failureOf(entry, inputs, suspect);
  if (!failure) return arguments.test.empty() ? "no input shows one" : "the test does not exit with 0";
  return reduce(entry, std::move(*failure), suspect, options);
}

Reduced reduceBoth(const ir::Module& before, const ir::Module& after, const Arguments& arguments,
                   const ReduceOptions& options) {
  CompareOptions compare{.run = arguments.run, .leeway = arguments.comparing.leeway()};
  if (!arguments.inputs.empty()) compare.inputs = readInputs(arguments.inputs, findEntry(before, arguments.entry));
  compare.run.isCancelled = isInterrupted;
  return reduceModules(before, after, arguments.entry, compare, options);
}

int report(const Reduced& reduced, const Arguments& arguments, const Console& console) {
  if (const auto* reason = std::get_if<std::string>(&reduced)) {
    console.err(concat("there is no failure to reduce: ", *reason, "\n"));
    return kExitInconclusive;
  }
  const auto& reduction = std::get<Reduction>(reduced);
  if (!reduction.isFinished) {
    console.err(concat("note: ", isInterrupted() ? "it was interrupted" : "the trials ran out (--max-trials)",
                       ", so it may get smaller still\n"));
  }
  console.out(concat(arguments.output, ": ", counted(reduction.ops, "op"), " after ",
                     counted(reduction.trials, "trial"), "; ", reduction.failure.signature(), "\n"));
  return isInterrupted() ? kExitInterrupted : kExitSuccess;
}

int act(const Arguments& arguments, const Flags& flags, const Console& console) {
  verify(!arguments.after.empty() || !arguments.passes.empty() || !arguments.backend.empty() || !arguments.test.empty(),
         "there is nothing that could fail: give --pass, --backend or --test, or a second program");
  std::vector<std::string> paths{arguments.program};
  if (!arguments.after.empty()) paths.push_back(arguments.after);
  std::string command = "assay reduce";
  std::vector<ir::Module> modules;
  for (const std::string& path : paths) {
    verify(!llvm::sys::fs::equivalent(path, arguments.output), "--output would overwrite the program");
    modules.push_back(ir::load(openArgument(path, console)));
    command += " " + shellQuoted(path);
  }
  // Each step is written at once, so that not even a kill loses one.
  const auto save = [&](std::string_view step, const Reduction& best) {
    writeFile(arguments.output, best.text);
    console.err(concat("trial ", best.trials, ": ", counted(best.ops, "op"), " (", step, ")\n"));
  };
  const ReduceOptions options{
      .maxTrials = arguments.maxTrials, .command = command + flags.deciding(), .onProgress = save};
  const InterruptScope interrupts;
  try {
    return report(modules.size() == 1 ? reduceEntry(findEntry(modules[0], arguments.entry), arguments, options)
                                      : reduceBoth(modules[0], modules[1], arguments, options),
                  arguments, console);
  } catch (const Error&) {
    if (!isInterrupted()) throw;
    console.err("note: it was interrupted before there was a failure to write\n");
    return kExitInterrupted;
  }
}

}  // namespace

std::unique_ptr<Subcommand> reduceCommand() { return commandOf(act); }

}  // namespace assay
