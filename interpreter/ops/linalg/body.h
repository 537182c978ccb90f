// What is known of a structured op before it runs: its loops, and which of the quicker ways suit its body.
#pragma once

#include "interpreter/exec/code.h"
#include "interpreter/ir/structured.h"
#include "interpreter/math/loop_nest.h"

namespace assay::linalg {

// An output whose next value is combiner(its last value, a term), where the term depends on no output.
struct Fold {
  math::Combiner combiner;
  const Step* step;
  uint32_t term;  // a slot
};

// The term of the one fold, which is a sum, is a product of two values that each come from one input at most.
struct Product {
  struct Factor {
    uint32_t slot;
    std::optional<size_t> input;
  };

  const Step* step;
  std::array<Factor, 2> factors;
};

struct Body : ir::Structure {
  explicit Body(OpView& view);

  size_t operandCount() const { return maps.size(); }
  size_t outputCount() const { return maps.size() - inputCount; }
  uint32_t argumentSlot(size_t operand) const { return block->arguments.firstSlot + operand; }
  uint32_t yieldedSlot(size_t output) const { return block->steps.back().operands[output].slot; }
  // Without the terminator.
  std::span<Step> steps() const { return std::span(block->steps).first(block->steps.size() - 1); }

  ir::Op op;
  Program* program;
  Routine routine;
  BlockCode* block;
  std::span<const uint32_t> captured;  // slots
  std::vector<bool> isShaped;          // for each operand; any other is given to the body whole
  std::vector<bool> isRead;            // for each operand, whether the body uses its argument
  bool runsOnLanes = false;
  bool mayWrite = false;    // to memory, apart from the outputs
  std::vector<Fold> folds;  // one for each output, or none
  std::optional<Product> product;
};

}  // namespace assay::linalg
