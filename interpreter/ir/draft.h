// A copy of a program that is being made smaller.
#pragma once

#include <span>
#include <unordered_map>

#include "interpreter/ir/rewrite.h"

namespace assay::ir {

// Ops and values are named by their views in the original, which does not change. Nothing is verified.
class Draft {
 public:
  explicit Draft(Function entry);

  // The entry must have one block.
  void returnOnly(std::span<const Value> values);
  void replace(Value value, Value other);
  // By a new last argument of the entry.
  void replaceByArgument(Value value);
  // By a constant of the dialect of the op that made it.
  void replaceByConstant(Value value, const Tensor& tensor);
  // Unless its results are still used.
  void erase(Op op);
  // Puts the block's ops in the op's place. Its arguments become the op's last operands.
  void inlineBlock(Op op, Block block);

  // In every tensor type of a value.
  void replaceExtent(int64_t extent, int64_t smaller);
  // Of the dimensions that are static.
  void setShape(Value value, const Shape& shape);
  void setValue(Op constant, const Tensor& tensor);

  // Drops the ops that have neither a used result nor a handle among their operands, and the entry's unused arguments.
  // Returns the former positions of the arguments that stay.
  std::vector<size_t> prune();

  // As slice.h describes it.
  std::string text();

 private:
  Copy copy_;
  std::unordered_map<void*, void*> copies_;
  std::vector<Op> doomed_;
};

}  // namespace assay::ir
