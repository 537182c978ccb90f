// The memory that a run shares with its caller: the entry's memref arguments and the module's globals.
// Outside a run, a memref is the tensor of its contents.
#pragma once

#include <map>

#include "interpreter/exec/context.h"

namespace assay {

struct Buffer;

struct CallerMemory {
  struct Contents {
    Tensor value;  // absent if the program freed the buffer
    bool wasWritten = false;
    bool wasRead = false;
    bool wasReadFirst = false;  // before anything was written to it
  };

  // Whether arguments get an offset and gaps between their elements, where their types allow that.
  bool spread = false;
  // Globals that start with these contents, whatever their definitions say.
  std::vector<std::pair<ir::Op, Tensor>> presets;

  // As the run leaves them.
  std::map<size_t, Contents> arguments;     // by position
  std::map<std::string, Contents> globals;  // those that it used and that are not constant
};

// Whether CallerMemory::spread changes anything for the function.
bool canSpread(ir::Function entry);

// A memref.global's initial value; absent if it has none.
Tensor initialContentsOf(ir::Op global);
// The run's one memref of a global, which starts with these contents. Without them it is free.
Tensor memrefOfGlobal(Context& context, ir::Op global, const Tensor& contents);

// For observers. Null unless the value is a memref.
const Buffer* bufferIn(const Tensor& value);
// What a memref holds now, and any other value itself. Absent if it cannot be read.
Tensor contentsOf(const Tensor& value);

// Turns each input for a memref argument into a memref, and returns those by position.
std::map<size_t, Tensor> placeArguments(Context& context, ir::Function entry, Tensors& inputs,
                                        const CallerMemory* memory);

// Turns each memref among the results into its contents.
void readResults(Context& context, ir::Function entry, Tensors& results);

void readFinalContents(Context& context, const std::map<size_t, Tensor>& arguments, CallerMemory& memory);

}  // namespace assay
