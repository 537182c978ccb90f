// Folds strided runs of elements into others with a scalar function, in index order.
#pragma once

#include <algorithm>
#include <array>

#include "interpreter/math/copy.h"
#include "interpreter/value/convert.h"

namespace assay::math {

// Each step of one total waits for the last, so this many are worked on in turn.
inline constexpr int64_t kRowsTogether = 8;

// target = function(target, source) along the loop, for each of the rows. Small floats are held as f32, and rounded to
// `element` each step.
using FoldRun = void (*)(void* targets, const void* sources, const Loop& rows, const Loop& loop, ElementType element);

template <class Function, class T>
void foldRow(T* __restrict out, const T* __restrict in, const Loop& loop, ElementType element) {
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

template <class Function, class T>
void foldRun(void* targets, const void* sources, const Loop& rows, const Loop& loop, ElementType element) {
  auto* out = static_cast<T*>(targets);
  const auto* in = static_cast<const T*>(sources);
  if constexpr (std::floating_point<T>) {
    if (rows.length == kRowsTogether && rows.toStride == 1 && loop.toStride == 0 && element == elementTypeOf<T>()) {
      std::array<T, kRowsTogether> totals;
      std::copy_n(out, kRowsTogether, totals.begin());
      for (int64_t i = 0; i < loop.length; ++i) {
        for (int64_t row = 0; row < kRowsTogether; ++row)
          totals[row] = Function()(totals[row], in[row * rows.fromStride + i * loop.fromStride]);
      }
      std::ranges::copy(totals, out);
      return;
    }
  }
  for (int64_t row = 0; row < rows.length; ++row)
    foldRow<Function>(out + row * rows.toStride, in + row * rows.fromStride, loop, element);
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
