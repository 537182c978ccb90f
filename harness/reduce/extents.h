// A plan of smaller shapes for a program's values, in which axes that seem to be one dimension shrink together.
#pragma once

#include <llvm/ADT/IntEqClasses.h>

#include "harness/reduce/specimen.h"

namespace assay {

// Which axes of equal extent count as one dimension. No op is asked, so a guess may be too wide to shrink far, or too
// narrow to give a valid program.
enum class Ties : uint8_t {
  everywhere,
  withinOps,    // among one op's operands and results, and those of its blocks
  byPosition,   // of those, the same axis of tensors of one rank
  controlFlow,  // of those, only in ops that have blocks or did not run
};

class Extents {
 public:
  Extents(const Specimen& specimen, Ties ties);

  // All whose shape is known, from the run or else from their types.
  const std::vector<ir::Value>& values() const { return values_; }
  // Both are empty if the shape is not known.
  Shape original(ir::Value value) const;
  Shape planned(ir::Value value) const;
  // A number that tied axes share.
  size_t dimension(ir::Value value, size_t axis) const { return axes_.at(value.impl()).at(axis).dimension; }

  // Lowers the extents that are larger than these. Another rank changes nothing.
  void limit(ir::Value value, const Shape& most);
  // How often an extent has been lowered.
  int64_t changes() const { return changes_; }

 private:
  struct Axis {
    int64_t extent;
    size_t dimension;
  };

  void tie(std::span<const ir::Value> group, bool byPosition, llvm::IntEqClasses& classes) const;

  std::vector<ir::Value> values_;
  std::unordered_map<void*, std::vector<Axis>> axes_;
  Ints planned_;  // by dimension
  int64_t changes_ = 0;
};

}  // namespace assay
