// Finds the first op at which a backend parts from the oracle.
#pragma once

#include "harness/diff/pair.h"
#include "harness/engines/backend.h"
#include "harness/suite/cases/case.h"

namespace assay {

// Runs a function on the oracle, as BEFORE, and on the engine, as AFTER.
Trial attemptOn(Engine engine, ir::Function entry, const Tensors& inputs, const RunOptions& options);

// Adds the op to the result of a case in which the backend went wrong as `finding` shows.
//
// Each op is run alone on the oracle's values, and then ever longer prefixes of the function. Only a prefix's last op
// is observed, because a backend fuses no op whose value is wanted. No run starts after the time of one has passed.
// Where quantized values can drift apart a step at a time and no op is wrong alone, the case becomes inconclusive.
void explainFailure(Backend& backend, ir::Function entry, const Trial& finding, const RunOptions& options,
                    CaseResult& result);

}  // namespace assay
