// Counts the elements of one run that lie below, on and above a function's boundaries.
#pragma once

#include <map>

#include "harness/inputs/boundary.h"
#include "reports/conclusion.h"

namespace assay {

using reports::Side;
using SideCounts = std::array<int64_t, 3>;
// By the boundary's position.
using Sides = std::map<size_t, SideCounts>;

// How many of a boundary's elements are looked at.
enum class Watch : uint8_t { none, some, all };

class SideCounter : public Listener {
 public:
  SideCounter(const Dataflow& flow, std::vector<Boundary> boundaries);

  // For the next run, with a Watch for each boundary.
  void begin(std::span<const Watch> watches);
  Sides end() { return std::move(sides_); }

 private:
  void onOperands(size_t instance, Operands operands) override { note(instance, operands, false); }
  void onResult(size_t instance, const Tensor& result) override { note(instance, std::array{&result}, true); }
  void note(size_t instance, Operands operands, bool isResult);

  const Dataflow& flow_;
  std::vector<Boundary> boundaries_;
  std::vector<size_t> firstOf_;  // for each instance, and one past the last
  std::span<const Watch> watches_;
  Sides sides_;
  Reading reading_;
};

}  // namespace assay
