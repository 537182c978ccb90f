// Loads a program that is mostly weights in the time and memory that the weights alone take.
#pragma once

#include <optional>

#include "interpreter/ir/module.h"

namespace assay::ir {

// The file's large hex constants go straight into tensors, so the module can run but lacks them if it is printed.
// Nothing unless the file has such constants and is one well-formed module: the usual way then has the say.
std::optional<Module> loadModel(const std::string& path);

// The elements of a constant that loadModel has turned into this dense_resource, as unsigned integers.
// No value for any other resource.
Tensor modelConstant(const Attribute& resource);

}  // namespace assay::ir
