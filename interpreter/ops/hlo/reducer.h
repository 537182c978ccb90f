// Applies the body of a reduction or scatter, one element at a time and in index order.
#pragma once

#include <unordered_map>

#include "interpreter/math/fold_run.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/contest.h"
#include "interpreter/value/marks.h"

namespace assay::hlo {

// A body that is one commutative op on its arguments, that returns the new element, or that only compares and chooses,
// runs as a plain loop with the same results.
class Reducer {
 public:
  // The body is checked against the element types of the op's first `count` operands.
  Reducer(const OpView& op, Routine body, size_t count);

  size_t count() const { return elements_.size(); }
  // Whether it is known to give the same in any order, apart from rounding.
  bool commutes() const { return fold_ != nullptr; }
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
  std::shared_ptr<const Contest::Rules> rules_;
};

// Combines elements of the sources into those of the targets: target = body(target, source). Marks go with them.
class Accumulation {
 public:
  Accumulation(Context& context, const Reducer& reducer, Tensors targets, Tensors sources);

  // Before any are combined. A target that is combined more than once is then marked: always, or only where the order
  // matters.
  enum class Repeats : uint8_t { areOrdered, race, areForbidden };
  void treatRepeats(Repeats repeats) {
    repeats_ = repeats;
    contest_.reset();
  }

  // The loops, from these positions, must stay inside the tensors.
  void combine(std::span<const math::Loop> loops, int64_t from, int64_t to);
  Tensors finish() &&;

 private:
  // The last source that a target met, and what the target was before.
  struct Update {
    int64_t from;
    Tensors before;
  };

  void fold(const math::Loop& rows, const math::Loop& loop, int64_t from, int64_t to);
  Tensors elementsOf(const Tensors& tensors, const std::vector<MarkBuffer>& marks, int64_t at) const;
  void applyBody(Tensors& values, int64_t from) const;
  void callBody(int64_t from, int64_t to);
  void noteRepeat(int64_t from, int64_t to);

  Context& context_;
  const Reducer& reducer_;
  Tensors targets_;
  Tensors sources_;
  std::vector<MarkBuffer> targetMarks_;
  std::vector<MarkBuffer> sourceMarks_;
  Tensors arguments_;
  std::optional<Contest> contest_;
  Repeats repeats_ = Repeats::areOrdered;
  std::unordered_map<int64_t, Update> updates_;
  std::vector<std::pair<int64_t, Mark>> raced_;  // marks that no later update takes away
};

// A reduction may meet its initial values any number of times. Marks the results that one more time would change.
void markUnlessIdentity(Context& context, const Reducer& reducer, const Tensors& initial, Tensors& results);

}  // namespace assay::hlo
