// Holds the bytes of a tensor's strings, all together, to the limit on one tensor.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay {

// A limit error if one tensor may not hold this many.
void checkStringBytes(size_t bytes);

// Of `count` elements from `first`. A tensor of another type has none.
size_t stringBytes(const Tensor& tensor, int64_t first, int64_t count);

// For a loop that has just written these elements. It measures the whole tensor only when enough has been written in
// this thread to pass the limit, and so stops a tensor that runs away at little cost.
void noteStringsWritten(const Tensor& tensor, int64_t first, int64_t count);

}  // namespace assay
