// Changes a few marks of a large tensor, in time that follows their number, as a sole owner changes its elements.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "interpreter/value/marks.h"

namespace assay {

// The tensor's own marks, one for each element. Tensor::setMarks must be given them back, with none made worse than
// the worst was. It must not be an inline scalar.
template <>
std::span<Mark> Tensor::mutableElements<Mark>() &;

// `write` changes some of the marks, to none that is worse than `worst`. A mark on the shape stays on all elements.
void rewriteMarks(Tensor& x, Mark worst, llvm::function_ref<void(std::span<Mark>)> write);

}  // namespace assay
