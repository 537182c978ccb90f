// The ops that other dialects wrap, as tf.XlaReduce wraps reduce. Their parameters may be known only at run time, so
// each call checks the op's constraints, and a broken one is a run-time error. Operands are in the op's own order.
#pragma once

#include "interpreter/math/indexed_windows.h"
#include "interpreter/math/window.h"
#include "interpreter/ops/hlo/reducer.h"

namespace assay::hlo {

Tensor evaluateGather(const Tensor& x, const Tensor& indices, const math::IndexedWindows& windows, const Shape& sizes);
Tensors evaluateScatter(Context& context, const Reducer& reducer, const math::IndexedWindows& windows,
                        Tensors operands);

Tensors evaluateReduce(Context& context, const Reducer& reducer, const Ints& axes, Tensors operands);
Tensors evaluateReduceWindow(Context& context, const Reducer& reducer, const math::Window& window, Tensors operands);
Tensors evaluateSelectAndScatter(Context& context, const Routine& select, const Reducer& reducer,
                                 const math::Window& window, const Tensors& operands);

// The op's first `count` operands are the inputs, and the axis follows them.
Kernel sortAlongOperand(const OpView& op, const Routine& comparator, size_t count, bool isStable);

// The next state, and the bits. The algorithm is Threefry or else Philox.
Tensors evaluateRngBitGenerator(bool threefry, const Tensor& state, ElementType type, const Shape& shape);

}  // namespace assay::hlo
