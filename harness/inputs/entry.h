// The function that a run starts in, and the values that users give it.
#pragma once

#include <optional>

#include "interpreter/ir/module.h"

namespace assay {

// The function or signature of that name; with no name @main, else the only public function.
ir::Function findEntry(const ir::Module& module, std::string_view name);

// What its assay.input attributes say: for each input its value, which is absent where the attribute is.
Tensors declaredInputs(ir::Function entry);
// Nothing unless each input has one.
std::optional<Tensors> inputsInAttributes(ir::Function entry);

// The inputs as the function's arguments. A tensor given for a resource or reference becomes a new variable that holds
// it. A wrong number of inputs, or one that does not fit its argument's type, is ill-formed.
Tensors adoptInputs(ir::Function entry, Tensors inputs);

// Of the arguments that take inputs: those that the module does not bind itself.
std::vector<const Type*> inputTypes(ir::Function entry);

}  // namespace assay
