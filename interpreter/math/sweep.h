// Loops over the positions of large arrays, in the widest vectors at hand. What they call should have no branch that a
// selection cannot replace. No result depends on the width.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "interpreter/math/cpu.h"

namespace assay::math {
namespace sweeping {

// Each of these takes every 64th term.
inline constexpr size_t kStrands = 64;

template <class T, class Element>
[[gnu::always_inline, gnu::flatten]] inline void fill(T* const& target, const size_t& count, const Element& given) {
  const Element element = given;
  T* __restrict const out = target;
  for (size_t at = 0, end = count; at < end; ++at) out[at] = static_cast<T>(element(at));
}

template <class T, size_t N, class Step, class Join>
[[gnu::always_inline, gnu::flatten]] inline std::array<T, N> fold(const size_t& count, const Step& given,
                                                                  const Join& join) {
  const Step step = given;
  std::array<std::array<T, kStrands>, N> strands{};
  for (size_t first = 0; first < count; first += kStrands) {
    for (size_t i = 0, end = std::min(kStrands, count - first); i < end; ++i) {
      const std::array<T, N> terms = step(first + i);
#pragma GCC unroll 4
      for (size_t k = 0; k < N; ++k) strands[k][i] = join(strands[k][i], terms[k]);
    }
  }
  std::array<T, N> totals{};
  for (size_t i = 0; i < std::min(kStrands, count); ++i) {
    for (size_t k = 0; k < N; ++k) totals[k] = join(totals[k], strands[k][i]);
  }
  return totals;
}

template <class Terms, class Join>
auto foldAll(size_t count, const Terms& terms, Join join) {
  using Totals = decltype(terms(0));
  return runVectorized<fold<typename Totals::value_type, std::tuple_size_v<Totals>, Terms, Join>>(count, terms, join);
}

}  // namespace sweeping

// target[at] = element(at). `element` must not read the target.
template <class T, class Element>
void fillWith(T* target, size_t count, const Element& element) {
  runVectorized<sweeping::fill<T, Element>>(target, count, element);
}

// `terms` gives a std::array for each position, and each of its places has a sum.
template <class Terms>
auto sumsOf(size_t count, const Terms& terms) {
  return sweeping::foldAll(count, terms, std::plus());
}

// The same with the greatest terms, or 0 if that is greater. A NaN is passed over.
template <class Terms>
auto greatestOf(size_t count, const Terms& terms) {
  return sweeping::foldAll(count, terms, [](auto most, auto term) { return term > most ? term : most; });
}

}  // namespace assay::math
