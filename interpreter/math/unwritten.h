// What memory holds before it is written.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// Every element is free. None is 0, or a sum that forgets to start from 0 would still give its expected value.
Tensor unwritten(ElementType type, const Shape& shape);

}  // namespace assay::math
