// Moves the marks of an op's data operands to its results, by the op's Flow.
#pragma once

#include <functional>

#include "interpreter/exec/facts.h"
#include "interpreter/ir/op.h"

namespace assay {

// One run of an op. A variable stands here as its value, and one that is written is among the results.
struct Flowing {
  ir::Op op;
  const OpFacts& facts;
  const Tensors& operands;
  std::span<Tensor* const> results;
  // Runs the op's kernel on other operands, unseen.
  std::function<Tensors(Tensors)> rerun;
};

// Whether flowMarks also moves the marks of the op's indices.
bool followsIndices(const OpFacts& facts);

// Adds to the results' marks. Where the flow cannot tell their elements apart, as in quantized sums, it marks them all.
void flowMarks(const Flowing& run);

}  // namespace assay
