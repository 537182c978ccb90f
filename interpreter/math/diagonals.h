// The diagonals of the matrices in a tensor's last two axes, for elements of any type.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// The diagonals from `lowest` to `highest`, where 0 is the main one and those above it are positive. Packed, each is a
// row as long as the longest, the highest first; a single diagonal has no axis for the rows.
struct Band {
  int64_t lowest = 0;
  int64_t highest = 0;
  // Whether a shorter diagonal above, or below, the main one sits at the end of its row.
  bool upperAtEnd = false;
  bool lowerAtEnd = false;
};

// The packed band. The scalar `padding` fills the rows of shorter diagonals.
Tensor readDiagonals(const Tensor& matrices, const Band& band, const Tensor& padding);

// In place for a sole owner.
Tensor writeDiagonals(Tensor matrices, const Tensor& packed, const Band& band = {});

// Zero outside the main diagonal, `below` diagonals under it and `above` over it. A negative count keeps them all.
Tensor bandPart(const Tensor& matrices, int64_t below, int64_t above);

}  // namespace assay::math
