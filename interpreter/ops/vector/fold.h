// The one loop under the reductions, scans and contractions of the `vector` dialect.
#pragma once

#include "interpreter/ir/attribute.h"

namespace assay::vectors {

enum class Combining : uint8_t {
  add,
  mul,
  minui,
  minsi,
  minnumf,
  maxui,
  maxsi,
  maxnumf,
  andi,
  ori,
  xori,
  maximumf,
  minimumf
};

// Of a #vector.kind, which is `add` if it is absent.
Combining combiningOf(const ir::Attribute& kind);

// At each point of `space`, in row-major order, a term is combined into a lane of the accumulator. The term is a lane
// of one factor, or the product of two. Each step rounds to the accumulator's type, and marks go with the lanes.
struct Fold {
  struct Operand {
    Tensor value;
    Ints axes;  // the axis of the space that each of its own follows
  };

  Tensor operator()() const;

  Combining kind;
  Shape space;
  std::vector<Operand> factors;
  Operand accumulator;
  Tensor mask;  // over the space, unless it is absent
};

// What leaves any lane as it is when combined with it.
Tensor neutralOf(Combining kind, ElementType type);

}  // namespace assay::vectors
