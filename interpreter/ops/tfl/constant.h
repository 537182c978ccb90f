// Tells constants from computed values, for the ops whose meaning depends on it.
#pragma once

#include "interpreter/ir/op.h"

namespace assay::tfl {

bool isConstant(ir::Value value);

}  // namespace assay::tfl
