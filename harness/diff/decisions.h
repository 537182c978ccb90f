// A comparison or a rounding that both programs make on the very same numbers owes nothing to how they round. Nor do
// the same numbers on the way to one. These find such values, and hold them fixed while the rest of a run varies.
#pragma once

#include <functional>
#include <unordered_map>

#include "interpreter/exec/perturber.h"

namespace assay {

// Records the decisions of one run, and changes nothing.
class Decisions : public Perturber {
 public:
  // To hold the numbers on the way takes away noise that only a wide run can make up for.
  explicit Decisions(bool holdsApproaches = false) : holdsApproaches_(holdsApproaches) {}

  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op op, std::span<Tensor* const> operands) override;

  // Forgets those that the other run did not make. Returns whether the rest may tell the runs apart.
  bool keepSharedWith(const Decisions& other);
  // The same, for the ops of a copy of the program.
  Decisions translated(const std::function<ir::Op(ir::Op)>& copyOf) const;

  // What the op gave the `turn`th time that it ran; absent if that is not known.
  Tensor resultOf(ir::Op op, size_t turn) const;

 private:
  struct Decision {
    uint64_t question;  // a digest of the operands and the turn; for an approach, of the result
    Tensor result;
    bool isApproach = false;
  };

  bool approachesDecision(ir::Op op);

  std::unordered_map<void*, std::vector<Decision>> byOp_;
  std::unordered_map<void*, bool> approaches_;  // by op
  bool holdsApproaches_;
  ir::Op deciding_;
  int64_t bytes_ = 0;
};

class Replayer : public Perturber {
 public:
  // `others` perturbs all else, if it is not null. Both must outlive this.
  Replayer(const Decisions& decisions, Perturber* others) : decisions_(decisions), others_(others) {}

  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op op, std::span<Tensor* const> operands) override;

 private:
  const Decisions& decisions_;
  Perturber* others_;
  std::unordered_map<void*, size_t> turns_;
};

}  // namespace assay
