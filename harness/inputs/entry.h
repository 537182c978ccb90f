// The function that a run starts in, and the values that users give it.
#pragma once

#include <optional>

#include "interpreter/ir/module.h"

namespace assay {

// The function of that name; with no name @main, else the only public function.
ir::Function findEntry(const ir::Module& module, std::string_view name);

// From a .npy file or an MLIR literal.
Tensor readInput(const std::string& value);
// Nothing if there are no values.
std::optional<Tensors> readInputs(const std::vector<std::string>& values);
// Each folder holds input_0.npy and so on, as a case folder does, or holds such folders.
std::vector<Tensors> readSamples(const std::vector<std::string>& folders);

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
