// A copy of a program that is being made smaller, or mutated.
#pragma once

#include <span>
#include <unordered_map>

#include "interpreter/rewrite/rewrite.h"

namespace assay::ir {

// One step of a run through a function: an op runs, or else values take others' places, all at once.
struct Move {
  Op op;
  std::vector<Value> to;
  std::vector<Value> from;
};

// Ops and values are named by their views in the original, which does not change. No verifier runs.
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
  // Makes one block of the function. The last move is its return.
  void straighten(Function function, std::span<const Move> path);
  // By a tf.TensorSliceDataset of constants.
  void replaceByDataset(Value value, const Tensors& components);

  // For this op alone, as a new constant or a new last argument of the entry.
  void setOperand(Op op, size_t position, const Tensor& tensor);
  void setOperandToArgument(Op op, size_t position);
  void setOperand(Op op, size_t position, Value value);
  // To one that Attribute::text could have given.
  void setAttribute(Op op, std::string_view name, const std::string& text);
  // The op can no longer be named afterwards.
  void rename(Op op, std::string_view name);
  // Puts the op, or a copy whose results are unused, before another.
  void move(Op op, Op next);
  void repeat(Op op, Op next);
  // Of an attribute that is a list of integers already.
  void setIntegers(Op op, std::string_view name, const Ints& values);
  // Of the dimensions that are static.
  void setShape(Value value, const Shape& shape);
  void setValue(Op constant, const Tensor& tensor);

  // Drops the ops that have neither a used result nor a handle among their operands. Tells which of the entry's
  // arguments are still used.
  std::vector<bool> prune();
  // Drops the others, which must be unused.
  void keepArguments(const std::vector<bool>& stays);

  // To run the copy as it stands, and to find a value in that run.
  Function entry();
  Value counterpart(Value value) const { return Value(copies_.at(value.impl())); }

  // As slice.h describes it. It may be ill-formed, which shows when it is loaded and run.
  std::string text();

 private:
  Copy copy_;
  std::unordered_map<void*, void*> copies_;
  std::vector<Op> doomed_;
};

}  // namespace assay::ir
