// For a caller that adds ops of its own to those that assay ships.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay {

// A new table with the rows of builtinOps(), all set up at once.
Registry makeBuiltinOps();

}  // namespace assay
