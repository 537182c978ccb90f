// Puts off a block's elementwise ops on large tensors until another op needs a result. They then run as one pipeline,
// in which a value that only they use never becomes a tensor. The bits are those of running them one by one.
#pragma once

#include "interpreter/exec/code.h"
#include "interpreter/math/pipeline.h"

namespace assay {

// What a step does, as its binder has declared it.
struct ChainLink {
  struct Broadcast {
    Ints axes;
  };
  std::variant<math::Elementwise, Choice, Broadcast> action;
};

class Chain {
 public:
  Chain(Context& context, Program& program) : context_(context), program_(program) {}

  // Returns whether the chain will see to the step. If not, its operands are ready, and the caller runs it.
  bool offer(Step& step);
  // Puts the values that are still alive in their slots.
  void finish();

 private:
  using Value = math::Pipeline::Value;
  struct Result {
    uint32_t slot;
    Value value;
    ir::Op op;
    bool isAlive = true;
  };
  // An operand, which is a result of the chain or else a tensor.
  struct Operand {
    const Result* pending;
    const Tensor& tensor;
  };

  Operand operandAt(uint32_t slot) const;
  ElementType typeOf(const Operand& operand) const;
  const Shape& shapeOf(const Operand& operand) const;
  bool hasDeclaredElements(const Step& step) const;
  std::optional<Shape> resultShape(const Step& step) const;
  std::optional<math::Spread> spreadOf(const Step& step, const Shape& own, const Shape& whole) const;
  bool join(Step& step);
  void append(const Step& step);

  Context& context_;
  Program& program_;
  std::optional<math::Pipeline> pipeline_;
  std::vector<Result> results_;
};

}  // namespace assay
