#include "harness/suite/recording.h"

#include <cmath>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "harness/diff/counterexample.h"
#include "harness/diff/divergence.h"
#include "harness/engines/backend.h"
#include "harness/engines/replay.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/given.h"
#include "harness/inputs/search.h"
#include "harness/suite/cases/folder_settings.h"
#include "interpreter/read/formats.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

void refuseUsedFolder(const std::string& folder) {
  std::error_code code;
  const bool hasFiles = llvm::sys::fs::directory_iterator(folder, code) != llvm::sys::fs::directory_iterator();
  if (llvm::sys::fs::exists(folder) && (code || hasFiles))
    throw Error(ErrorKind::invalid, "a case is recorded into a new or an empty folder", {folder});
}

Tensors chooseInputs(ir::Function entry, const RecordOptions& options) {
  if (!options.inputs.empty()) return readInputs(options.inputs, entry);
  if (std::optional<Tensors> declared = inputsInAttributes(entry)) return std::move(*declared);
  InputSearch search(entry, options.run);
  verify(search.findFirst(), "no input was found on which @", entry.symbol(), " runs; give one with --input");
  return search.blueprint().build(search.best());
}

// The next of 1, 2, 5, 10 and so on.
double roundedUp(double x) {
  const double power = std::pow(10, std::floor(std::log10(x)));
  return x == 0 ? 0 : power * (x <= power ? 1 : x <= 2 * power ? 2 : x <= 5 * power ? 5 : 10);
}

// Each float takes the tolerance that is the tighter for it, the absolute one below 1 and the relative one above.
Tolerance toleranceFor(const Tensors& ours, const Tensors& recorded) {
  Tolerance tolerance;
  for (size_t i = 0; i < ours.size(); ++i) {
    const ElementType type = ours[i].type();
    if (!type.is(kInexact | kQuantized) || ours[i].shape() != recorded[i].shape()) continue;
    const std::vector<Complex128> got = toVector<Complex128>(ours[i]);
    const std::vector<Complex128> want = toVector<Complex128>(adoptElementType(recorded[i], type));
    if (type.is(kQuantized)) tolerance.steps = tolerance.steps.value_or(0);
    for (size_t at = 0; at < got.size(); ++at) {
      const double error = std::abs(got[at] - want[at]);
      if (!std::isfinite(error) || isOpen(ours[i].markAt(static_cast<int64_t>(at)))) continue;
      double& limit = type.is(kQuantized) ? *tolerance.steps : std::abs(want[at]) < 1 ? tolerance.atol : tolerance.rtol;
      limit = std::max(limit, type.is(kQuantized) ? error : roundedUp(2 * error / std::max(1.0, std::abs(want[at]))));
    }
  }
  return tolerance;
}

std::string suffixOf(const ir::Source& program) {
  const llvm::StringRef own = llvm::sys::path::extension(program.file);
  if (ir::isMlir(program)) return program.text.starts_with("ML\xEFR") ? ".mlirbc" : ".mlir";
  return own.size() > 1 && llvm::all_of(own.drop_front(), llvm::isAlnum) ? own.str() : ".bin";
}

}  // namespace

Recording recordCase(const ir::Source& program, Engine& engine, const RecordOptions& options) {
  refuseUsedFolder(options.folder);
  const ir::Module module = ir::load(program);
  const ir::Function entry = findEntry(module, options.entry);
  const Tensors inputs = adoptInputs(entry, chooseInputs(entry, options));
  std::vector<std::pair<std::string, std::string>> files{{"program" + suffixOf(program), std::string(program.text)}};
  const auto addValues = [&](const char* stem, const Tensors& values) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (!canCarry(values[i])) unsupported("a .npy file cannot hold ", stem, " ", i, ", ", describe(values[i]));
      files.emplace_back(concat(stem, "_", i, ".npy"), encodeNpy(values[i]));
    }
  };
  addValues("input", inputs);

  Recording recording{options.tolerance.value_or(Tolerance())};
  Tensors outputs;
  try {
    outputs = engine.run(entry, inputs, options.run);
  } catch (const Error& error) {
    if (error.kind != ErrorKind::runtime) throw;
    recording.raised = error;
  }
  addValues("output", outputs);

  Replay replay(outputs, recording.raised);
  ModuleCache cache;
  const Trial trial = attemptOn(replay, entry, inputs, options.run, cache);
  if (trial.before.error && !(recording.raised && trial.before.error->kind == ErrorKind::runtime)) {
    recording.obstacle = trial.before.error;
  } else if (trial.isFinding()) {
    recording.disagreement = exampleOf(trial);
  } else if (!options.tolerance && !recording.raised) {
    recording.tolerance = toleranceFor(trial.before.results, outputs);
  }

  const std::string version = engine.version();
  FolderSettings settings{options.entry, concat(engine.name(), version.empty() ? "" : " ", version),
                          recording.tolerance};
  if (recording.raised) settings.error = "";
  files.emplace_back("case.json", folderSettingsText(settings));
  for (const auto& [name, contents] : files) writeFile(concat(options.folder, "/", name), contents);
  return recording;
}

}  // namespace assay
