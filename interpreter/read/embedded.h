// The modules that ops hold as strings.
#pragma once

#include "interpreter/ir/module.h"

namespace assay::ir {

// It lives as long as the op's own module, since observers keep views of the ops that ran.
const Module& embeddedModule(Op op, const std::string& name, const std::string& bytes);

}  // namespace assay::ir
