// assay run.
#include <chrono>
#include <set>

#include "checkers/shape_trace.h"
#include "checkers/tensors.h"
#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/modules.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/given.h"
#include "harness/inputs/search.h"
#include "harness/suite/lit/confinement.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/file.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/npy.h"
#include "reports/listings.h"

namespace assay {
namespace {

constexpr int64_t kInputElementsShown = 64;

struct Arguments : Limits {
  void define(Flags& flags) {
    program.define(flags);
    flags.add("--entry", program.entry, "The function to run; @main or the only public one by default");
    flags.add("--input", inputs, "An MLIR literal, or .npy, .npz and safetensors files").takes("VALUE");
    flags.add("--output-dir", outputDir, "Write output_N.npy there instead of printing").takes("DIR");
    flags.add("--spread-buffers", spreadsBuffers, "Give memref arguments the offsets and gaps that their types allow");
    flags.add("--trace-shapes", traceShapes, "Print the program with the shapes that were seen");
    flags.add("--trace", trace, "Write the shapes that were seen").takes("FILE.json");
    flags.add("--shapes", shapes, "What a shape that contradicts its declared type is").oneOf({"error", "warn"});
    flags.add("--repeat", repeat, "Run N times from fresh state, for timing").positive();
    defineForRunning(flags);
  }

  ProgramArguments program;
  std::vector<std::string> inputs;
  std::string outputDir;
  bool spreadsBuffers = false;
  bool traceShapes = false;
  std::string trace;
  std::string shapes = "error";
  int64_t repeat = 1;
};

// The inputs of each repetition, since a run changes the variables among them.
using InputSource = std::function<Tensors()>;

// What `action` finds ill-formed is the command's fault, so `not` in a RUN line does not take it for the program's.
template <class Action>
auto asUsage(Action action) {
  try {
    return action();
  } catch (Error& error) {
    if (error.kind == ErrorKind::invalid) error.cause = Cause::usage;
    throw;
  }
}

InputSource chooseInputs(ir::Function entry, const Arguments& arguments, const Console& console) {
  Tensors given =
      arguments.inputs.empty() ? declaredInputs(entry) : asUsage([&] { return readInputs(arguments.inputs, entry); });
  std::erase_if(given, std::logical_not());
  if (!given.empty() || inputTypes(entry).empty())
    return [entry, given] { return asUsage([&] { return adoptInputs(entry, given); }); };

  InputSearch search(entry, arguments.run);
  if (!search.findFirst())
    console.err(concat("note: the program ran on none of ", counted(search.tries(), "generated input"), "\n"));
  InputSource generated = [blueprint = search.blueprint(), trial = search.best()] { return blueprint.build(trial); };
  console.err(concat("note: no inputs were given; these are generated from seed ", arguments.run.seed, "\n"));
  for (size_t i = 0; const Tensor& input : generated()) {
    console.err(concat("note: input ", i++, ": ",
                       input.size() > kInputElementsShown ? concat(input) : literalText(input), "\n"));
  }
  return generated;
}

void emitResults(const Tensors& results, const Arguments& arguments, const Console& console) {
  for (size_t i = 0, written = 0; i < results.size(); ++i) {
    if (holdsUnspecified(results[i]))
      console.err(concat("note: result ", i, " is unspecified: an engine may give other values\n"));
    if (arguments.outputDir.empty()) {
      console.out(literalText(results[i]) + "\n");
    } else if (results[i].type() != dtype::token) {
      writeFile(concat(arguments.outputDir, "/output_", written++, ".npy"), encodeNpy(results[i]));
    }
  }
}

bool printsValues(const ir::Module& module) {
  return std::ranges::any_of(module.root().nestedOps(),
                             [](ir::Op op) { return factsOf(builtinOps(), op).is(Fact::printsValues); });
}

// Beside results, which scripts read line by line, they are no part of the standard output.
void emitWrittenArguments(const CallerMemory& memory, bool hasResults, const Arguments& arguments,
                          const Console& console) {
  for (const auto& [position, contents] : memory.arguments) {
    if (!contents.wasWritten || !contents.value) continue;
    if (holdsUnspecified(contents.value))
      console.err(concat("note: argument ", position, " is left unspecified: an engine may give other values\n"));
    if (arguments.outputDir.empty()) {
      (hasResults ? console.err : console.out)(concat("argument ", position, ": ", literalText(contents.value), "\n"));
    } else {
      writeFile(concat(arguments.outputDir, "/argument_", position, ".npy"), encodeNpy(contents.value));
    }
  }
}

void runModule(const ir::Module& module, Program& program, const Arguments& arguments, const Console& console) {
  const ir::Function entry = findEntry(module, arguments.program.entry);
  program.verifyFunction(entry);
  const InputSource inputs = chooseInputs(entry, arguments, console);
  RunOptions options = arguments.run;
  options.print = [&, isOutput = std::optional<bool>()](std::string_view text) mutable {
    if (!isOutput) isOutput = printsValues(module);
    (*isOutput ? console.out : console.err)(text);
  };
  std::set<std::string> warned;
  if (arguments.shapes == "warn") {
    options.onContradiction = [&](const Error& error) {
      const std::string place = concat(error.location, ": warning: ");
      if (warned.insert(place + error.subject).second) console.err(place + error.summary() + "\n");
    };
  }
  ShapeTracer tracer;
  if (arguments.traceShapes || !arguments.trace.empty()) options.observer = &tracer;

  Tensors results;
  CallerMemory memory{.spread = arguments.spreadsBuffers};
  std::exception_ptr failure;
  const auto start = std::chrono::steady_clock::now();
  try {
    for (int64_t i = 0; i < arguments.repeat; ++i) results = program.run(entry, inputs(), options, &memory);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;

  if (arguments.traceShapes) console.out(tracer.annotate(module));
  if (!arguments.trace.empty()) writeFile(arguments.trace, reports::traceToJson(tracer.traces()));
  if (failure) std::rethrow_exception(failure);
  if (arguments.repeat > 1) {
    const double milliseconds = std::round(elapsed.count() / static_cast<double>(arguments.repeat)) / 1000;
    console.err(concat("note: ", arguments.repeat, " runs took ", milliseconds, " ms each\n"));
  }
  emitResults(results, arguments, console);
  emitWrittenArguments(memory, !results.empty(), arguments, console);
}

int act(const Arguments& arguments, const Flags&, const Console& console) {
  for (const std::string& path : {arguments.outputDir, arguments.trace}) {
    if (!path.empty()) verifyWritable(path, console.confinedTo);
  }
  return withModules(arguments.program, console, [&](const ir::Source&, const ir::Module& module) {
    const auto program = std::make_shared<Program>(builtinOps());
    runModule(module, *program, arguments, console);
    if (arguments.program.isWhole()) console.discard(program);
  });
}

}  // namespace

std::unique_ptr<Subcommand> runCommand() { return commandOf(act); }

}  // namespace assay
