// Writes a case folder from what an engine gives.
#pragma once

#include "checkers/tensors.h"
#include "harness/engines/engine.h"
#include "interpreter/read/source.h"
#include "reports/conclusion.h"

namespace assay {

struct RecordOptions {
  RunOptions run;
  std::string entry;
  std::vector<std::string> inputs;  // as readInputs takes them; without any, the function's own or generated ones
  // Without one, the case gets the least that lets the interpreter pass, if rounding explains the difference.
  std::optional<Tolerance> tolerance;
  std::string folder;  // that is empty or not there
};

struct Recording {
  Tolerance tolerance;
  std::optional<Error> raised;  // by the engine, which the case then expects
  // How the engine's run differs from the interpreter's, if more than rounding explains.
  std::optional<reports::Example> disagreement;
  std::optional<Error> obstacle;  // that keeps the interpreter from running the case
};

Recording recordCase(const ir::Source& program, Engine& engine, const RecordOptions& options);

}  // namespace assay
