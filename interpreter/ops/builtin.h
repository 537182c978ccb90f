// Every op that assay ships.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay {

const Registry& builtinOps();

}  // namespace assay
