// The user's data: many inputs of one function.
#pragma once

#include <string>
#include <vector>

#include "interpreter/ir/op.h"
#include "interpreter/value/tensor.h"

namespace assay {

// Each path is a file of arrays whose first axis counts the samples, or a folder. That holds input_0.npy and so on, as
// a case folder does, or holds such folders and files, which are taken in the order of the numbers in their names.
// A sample may lack a batch axis of 1.
std::vector<Tensors> readSamples(const std::vector<std::string>& paths, ir::Function entry);

}  // namespace assay
