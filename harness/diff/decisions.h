// A comparison or a rounding that both programs make on the very same numbers owes nothing to how they round. These
// find such decisions, and hold them fixed while the rest of a run varies.
#pragma once

#include <functional>
#include <unordered_map>

#include "interpreter/exec/perturber.h"

namespace assay {

// Records the decisions of one run, and changes nothing.
class Decisions : public Perturber {
 public:
  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op op, std::span<Tensor* const> operands) override;

  // Forgets those that the other run did not make. Returns whether that run decides one of the rest otherwise.
  bool keepSharedWith(const Decisions& other);
  // The same, for the ops of a copy of the program.
  Decisions translated(const std::function<ir::Op(ir::Op)>& copyOf) const;

  // What the op gave the `turn`th time that it ran; absent if that is not known.
  Tensor resultOf(ir::Op op, size_t turn) const;

 private:
  struct Decision {
    uint64_t question;  // a digest of the operands and the turn
    Tensor result;
  };

  std::unordered_map<void*, std::vector<Decision>> byOp_;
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
