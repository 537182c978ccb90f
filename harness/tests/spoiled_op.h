// Wrong and extreme forms of values and ops.
#pragma once

#include <memory>

#include "harness/inputs/random.h"
#include "interpreter/ir/op.h"

namespace assay {

// Of another rank, size or type, or with extreme elements.
Tensor spoiled(const Tensor& value, Random& random);

// While it lives, a copy of the op stands in its place, with wrong operands, results, attributes or regions.
class SpoiledOp {
 public:
  SpoiledOp(ir::Op original, Random& random);
  SpoiledOp(const SpoiledOp&) = delete;
  SpoiledOp& operator=(const SpoiledOp&) = delete;
  ~SpoiledOp();

  ir::Op op() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
