// Bufferization changes how a function hands over its results. This undoes that, so that two functions line up.
#pragma once

#include <map>

#include "interpreter/rewrite/outputs.h"

namespace assay {

// The modules that it is asked about must outlive it, and it must outlive the functions that it gives.
class Conventions {
 public:
  // AFTER, made to return what BEFORE does, where it has turned results into out-parameters or has dropped those that
  // are arguments. Otherwise AFTER itself.
  ir::Function aligned(ir::Function before, ir::Function after);

  // An engine shows only results. This function also returns the arguments and the globals that it may write.
  struct Exposure {
    ir::Function function;
    std::vector<ir::Output> added;
  };
  const Exposure& exposed(ir::Function function);

 private:
  std::vector<ir::Copy> copies_;
  std::map<std::pair<void*, void*>, ir::Function> aligned_;
  std::map<void*, Exposure> exposed_;
};

// For CallerMemory::presets: an out-parameter of an aligned function is as large as BEFORE's result.
std::vector<std::pair<ir::Op, Tensor>> sizesOfOutParameters(ir::Function aligned, const Tensors& results);

}  // namespace assay
