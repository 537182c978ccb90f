// The memory that a run shares with its caller: the entry's memref arguments and the module's globals.
// Outside a run, a memref is the tensor of its contents.
#pragma once

#include <map>

#include "interpreter/exec/context.h"

namespace assay {

struct CallerMemory {
  struct Contents {
    Tensor value;  // absent if the program freed the buffer
    bool wasWritten = false;
  };

  // Whether arguments get an offset and gaps between their elements, where their types allow that.
  bool spread = false;

  // As the run leaves them.
  std::map<size_t, Contents> arguments;     // by position
  std::map<std::string, Contents> globals;  // those that it used and that are not constant
};

// A run's state: the memrefs of the globals that it has used, by their definitions.
struct Globals {
  std::map<void*, Tensor> memrefs;
};

// Turns each input for a memref argument into a memref, and returns those by position.
std::map<size_t, Tensor> placeArguments(Context& context, ir::Function entry, Tensors& inputs, bool spread);

// Turns each memref among the results into its contents.
void readResults(Context& context, ir::Function entry, Tensors& results);

void readFinalContents(Context& context, const std::map<size_t, Tensor>& arguments, CallerMemory& memory);

}  // namespace assay
