// What MLIR's LinalgOp interface says of `linalg.generic` and of each named op.
#pragma once

#include "interpreter/ir/affine.h"
#include "interpreter/ir/op.h"

namespace assay::ir {

// Such an op runs its body at each point of a nest of loops, with one argument for each operand.
bool isStructured(Op op);
bool hasReductionLoop(Op structured);
// Whether its name says what its body is, which its usual form then leaves out.
bool hasImpliedBody(Op op);

// Whether MLIR's definition of an op on scalars says that it takes tensors too, element by element.
bool mapsOverTensors(Op op);

struct Structure {
  // Ill-formed unless the op is structured.
  explicit Structure(Op op);

  size_t inputCount = 0;          // the other operands are the outputs
  std::vector<AffineMap> maps;    // for each operand, from a point to the index of an element
  std::vector<bool> isReduction;  // for each loop; the others are parallel
};

}  // namespace assay::ir
