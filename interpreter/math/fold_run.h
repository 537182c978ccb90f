// Folds a strided run of elements into another with a scalar function, in index order.
#pragma once

#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"

namespace assay::math {

// target = function(target, source) along the loop. Small floats are held as f32, and rounded to `element` each step.
using FoldRun = void (*)(void* targets, const void* sources, const Loop& loop, ElementType element);

template <class Function, class T>
void foldRun(void* __restrict targets, const void* __restrict sources, const Loop& loop, ElementType element) {
  auto* out = static_cast<T*>(targets);
  const auto* in = static_cast<const T*>(sources);
  const auto [length, fromStride, toStride] = loop;
  if (std::same_as<T, float> && element != dtype::f32) {
    for (int64_t i = 0; i < length; ++i) {
      T& target = out[i * toStride];
      target = Function()(target, in[i * fromStride]);
      uint16_t rounded = 0;
      convertElements(dtype::f32, &target, element, &rounded, 1);
      convertElements(element, &rounded, dtype::f32, &target, 1);
    }
  } else if (toStride == 0) {
    T total = *out;
    for (int64_t i = 0; i < length; ++i) total = Function()(total, in[i * fromStride]);
    *out = total;
  } else {
    for (int64_t i = 0; i < length; ++i) out[i * toStride] = Function()(out[i * toStride], in[i * fromStride]);
  }
}

// The loop for elements held as `type`, or null unless that is one of T and the function takes it.
template <class Function, class... T>
FoldRun foldRunAmong(ElementType type) {
  FoldRun found = nullptr;
  const auto consider = [&]<class Held>() {
    if constexpr (std::is_invocable_v<Function, Held, Held>) {
      if (type == elementTypeOf<Held>()) found = foldRun<Function, Held>;
    }
  };
  (consider.template operator()<T>(), ...);
  return found;
}

}  // namespace assay::math
