// Runs the body of an argmax or its like without calling it. Such a body takes a value and an index from each side,
// and only compares and chooses, so a table by their order gives what it does.
#pragma once

#include <array>
#include <optional>

#include "interpreter/ir/op.h"
#include "interpreter/math/fold_run.h"

namespace assay::hlo {

class Contest {
 public:
  static constexpr size_t kInputs = 2;
  // Less, equal, greater, and NaN on the left, the right or both.
  static constexpr size_t kOrders = 6;
  // By the order of each input's two elements, whether the body gives the right one of each.
  using Rules = std::array<std::array<std::array<bool, kInputs>, kOrders>, kOrders>;

  // Nothing if the body does anything else.
  static std::optional<Rules> rulesOf(ir::Block body);

  // The rules must outlive it.
  Contest(const Rules& rules, const Tensors& targets, const Tensors& sources);

  void combine(math::Loop loop, int64_t from, int64_t to);
  // Copies the winners among the sources to the targets.
  void finish(Tensors& targets, const Tensors& sources) const;

 private:
  // Keys are ordered as their elements are.
  struct Input {
    bool isReal;
    Ints targetKeys;
    Ints sourceKeys;
    Ints winners;  // for each target, a position among the sources or -1
  };

  const Rules& rules_;
  std::array<Input, kInputs> inputs_;
};

}  // namespace assay::hlo
