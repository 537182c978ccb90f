// Finds inputs on which a function runs.
#pragma once

#include "interpreter/exec/program.h"

namespace assay {

Tensors generateInputs(ir::Function entry, const RunOptions& options);

}  // namespace assay
