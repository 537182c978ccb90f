// A square of elements in vector registers, which is transposed without leaving them.
#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "interpreter/math/cpu.h"

namespace assay::math {

template <class T, int64_t N>
struct Square {
  // `row(i)` gives the address of that row.
  template <class Row>
  [[gnu::always_inline]] void loadTransposed(Row row) {
#pragma GCC unroll 16
    for (int64_t i = 0; i < N; ++i) std::memcpy(&rows[i], row(i), sizeof(rows[i]));
#pragma GCC unroll 4
    for (int64_t done = 1; done < N; done *= 2) interleave(std::make_index_sequence<N>());
  }

  [[gnu::always_inline]] void store(void* target, int64_t stride) const {
#pragma GCC unroll 16
    for (int64_t i = 0; i < N; ++i) std::memcpy(static_cast<T*>(target) + i * stride, &rows[i], sizeof(rows[i]));
  }

  Vector<T, N> rows[N];

 private:
  // A perfect shuffle of all elements rotates the bits of their positions by one.
  template <size_t... I>
  [[gnu::always_inline]] void interleave(std::index_sequence<I...> /*lanes*/) {
    const Square was = *this;
#pragma GCC unroll 8
    for (int64_t i = 0; i < N / 2; ++i) {
      rows[2 * i] = __builtin_shufflevector(was.rows[i], was.rows[i + N / 2], (I / 2 + I % 2 * N)...);
      rows[2 * i + 1] = __builtin_shufflevector(was.rows[i], was.rows[i + N / 2], (N / 2 + I / 2 + I % 2 * N)...);
    }
  }
};

}  // namespace assay::math
