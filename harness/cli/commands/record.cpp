// assay record.
#include <cmath>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/modules.h"
#include "harness/engines/backend.h"
#include "harness/suite/recording.h"
#include "reports/finding.h"

namespace assay {
namespace {

struct Arguments : Limits {
  void define(Flags& flags) {
    flags.add("PROGRAM", program, "A program; - is standard input").required();
    flags.add("--backend", backend, "The adapter, or NAME=COMMAND, whose results the case expects")
        .takes("NAME")
        .required();
    flags.add("--output", options.folder, "The new case folder").takes("DIR").required();
    flags.add("--entry", options.entry, "The function to run; @main or the only public one by default");
    flags.add("--input", options.inputs, "An MLIR literal, or .npy, .npz and safetensors files").takes("VALUE");
    flags.add("--rtol", rtol, "The case's relative tolerance; by default what rounding needs");
    flags.add("--atol", atol, "The case's absolute tolerance");
    flags.add("--steps", steps, "The case's tolerance for quantized results");
    defineForRunning(flags);
  }

  std::string program;
  std::string backend;
  RecordOptions options;
  double rtol = NAN;
  double atol = NAN;
  double steps = NAN;
};

std::optional<Tolerance> toleranceOf(const Arguments& arguments) {
  const auto& [rtol, atol, steps] = std::tie(arguments.rtol, arguments.atol, arguments.steps);
  if (std::isnan(rtol) && std::isnan(atol) && std::isnan(steps)) return std::nullopt;
  for (const double given : {rtol, atol, steps})
    verify(!(given < 0) && !std::isinf(given), "a tolerance must be a finite number that is not negative");
  return Tolerance{.rtol = std::fmax(rtol, 0),
                   .atol = std::fmax(atol, 0),
                   .steps = std::isnan(steps) ? std::nullopt : std::optional(steps)};
}

int act(const Arguments& arguments, const Flags&, const Console& console) {
  RecordOptions options = arguments.options;
  options.run = arguments.run;
  options.tolerance = toleranceOf(arguments);
  const ir::Source program = openArgument(arguments.program, console);
  Backend backend(arguments.backend, arguments.run);
  const Recording recording = recordCase(program, backend, options);

  const Tolerance& tolerance = recording.tolerance;
  const std::string expects = recording.raised
                                  ? "an error: " + recording.raised->summary()
                                  : concat("its results, with rtol ", tolerance.rtol, ", atol ", tolerance.atol,
                                           tolerance.steps ? concat(" and steps ", *tolerance.steps) : "");
  console.out(concat(options.folder, ": recorded on ", backend.name(), "; it expects ", expects, "\n"));
  if (recording.obstacle)
    console.err(concat("warning: assay itself does not run this case: ", recording.obstacle->summary(), "\n"));
  if (!recording.disagreement) return kExitSuccess;
  console.out(
      concat("the backend disagrees with assay: ", reports::findingText(recording.disagreement->finding), "\n"));
  return kExitFinding;
}

}  // namespace

std::unique_ptr<Subcommand> recordCommand() { return commandOf(act); }

}  // namespace assay
