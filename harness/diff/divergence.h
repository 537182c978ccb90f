// Finds the first op at which a backend parts from the oracle.
#pragma once

#include "harness/diff/pair.h"
#include "reports/conclusion.h"

namespace assay {

// Runs a function on the oracle, as BEFORE, and on the engine, as AFTER.
Trial attemptOn(Engine& engine, ir::Function entry, const Tensors& inputs, const RunOptions& options,
                ModuleCache& cache, const Leeway& leeway = {});

// For a trial in which the backend went wrong.
//
// Each op is run alone on the oracle's values, and then ever longer prefixes of the function. Only a prefix's last op
// is observed, because a backend fuses no op whose value is wanted. No run starts after the time of one has passed.
reports::Divergence findDivergence(Engine& backend, ir::Function entry, const Trial& trial, const RunOptions& options,
                                   const Leeway& leeway = {});

// Quantized values can drift apart a step at a time, so wrong ones prove nothing unless an op is wrong alone.
bool mayHaveDrifted(ir::Function entry, const Trial& trial, const reports::Divergence& divergence, ModuleCache& cache);

}  // namespace assay
