// The variables that a module declares and its ops name by a symbol. Each run has its own.
#pragma once

#include <map>

#include "interpreter/exec/context.h"
#include "interpreter/value/objects.h"

namespace assay {

// The declaration that an attribute of the op names. Ill-formed if there is none.
ir::Op globalNamedBy(ir::Op op);

// Without a value until an op gives it one.
const std::shared_ptr<Variable>& variableOf(Context& context, ir::Op declaration);

// The values of those that the run has used, by name.
std::map<std::string, Tensor> valuesOfVariables(Context& context);

}  // namespace assay
