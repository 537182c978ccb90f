// Nests of loops that combine strided elements into a target, one at a time and in the order of the loops.
// All tensors have one type, which is f32, f64, i32 or i64. The target's layout reaches an element again only through
// loops whose stride is zero. Which NaN comes out is open.
#pragma once

#include "interpreter/math/copy.h"

namespace assay::math {

enum class Combiner : uint8_t { add, multiply, maximum, minimum, bitAnd, bitOr, bitXor };

struct Strided {
  const Tensor& tensor;
  const Layout& layout;
};

// target = combiner(target, source) at each index of `ranges`. It also takes the greatest of ui8 elements.
void foldInto(Tensor& target, const Layout& to, Combiner combiner, Strided source, const Shape& ranges);

// target = target + lhs * rhs at each index of `ranges`.
void addProducts(Tensor& target, const Layout& to, Strided lhs, Strided rhs, const Shape& ranges);

}  // namespace assay::math
