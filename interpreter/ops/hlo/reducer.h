// Applies the body of a reduction or scatter, one element at a time and in index order.
#pragma once

#include "interpreter/math/fold_run.h"
#include "interpreter/ops/hlo/constraints.h"

namespace assay::hlo {

// A body that is one commutative op on its arguments, or that returns the new element, runs as a plain loop with the
// same results.
class Reducer {
 public:
  // The body is checked against the element types of the op's first `count` operands.
  Reducer(const OpView& op, Routine body, size_t count);

  size_t count() const { return elements_.size(); }
  // Checks the operands that the body is applied to, besides the first ones, and gives the types of the results.
  TensorTypes resultTypes(std::span<const TensorType> others, const Shape& shape) const;

 private:
  friend class Accumulation;

  Routine body_;
  std::vector<ElementType> inputs_;
  std::vector<ElementType> elements_;  // that the body works in
  std::vector<ElementType> results_;
  bool replaces_ = false;
  math::FoldRun fold_ = nullptr;
  ElementType folded_;  // the type that fold_ holds elements in
};

// Combines elements of the sources into those of the targets: target = body(target, source).
class Accumulation {
 public:
  Accumulation(Context& context, const Reducer& reducer, Tensors targets, Tensors sources);

  // The loops, from these positions, must stay inside the tensors.
  void combine(std::span<const math::Loop> loops, int64_t from, int64_t to);
  Tensors finish() &&;

 private:
  void callBody(int64_t from, int64_t to);

  Context& context_;
  const Reducer& reducer_;
  Tensors targets_;
  Tensors sources_;
  Tensors arguments_;
};

}  // namespace assay::hlo
