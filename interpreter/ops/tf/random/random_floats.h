// Uniform and normal floats from Philox words, of which all the other distributions are made.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "interpreter/math/random_bits.h"
#include "interpreter/value/convert.h"

namespace assay::tf {

// The samples that one block yields.
template <Real T>
using Group = std::array<T, 16 / sizeof(T)>;

// The low bits of one word, or for f64 of two, become the fraction of a number in [0, 1).
template <Real T>
T nextFraction(math::PhiloxStream& stream, int bits = std::numeric_limits<T>::digits - 1) {
  uint64_t word = stream.nextWord();
  if constexpr (sizeof(T) == 8) word = word << 32 | stream.nextWord();
  const uint64_t limit = uint64_t{1} << bits;
  return static_cast<T>(word & (limit - 1)) / static_cast<T>(limit);
}

// Box and Muller's transform.
template <Real T>
std::array<T, 2> nextNormalPair(math::PhiloxStream& stream) {
  const T fraction = std::max(nextFraction<T>(stream), static_cast<T>(1e-7));
  const auto angle = static_cast<T>(2 * std::numbers::pi * nextFraction<T>(stream));
  const T radius = std::sqrt(-2 * static_cast<T>(std::log(double{fraction})));
  return {static_cast<T>(std::sin(double{angle})) * radius, static_cast<T>(std::cos(double{angle})) * radius};
}

template <Real T>
Group<T> nextUniformGroup(math::PhiloxStream& stream) {
  Group<T> group;
  for (T& sample : group) sample = nextFraction<T>(stream);
  return group;
}

template <Real T>
Group<T> nextNormalGroup(math::PhiloxStream& stream) {
  Group<T> group;
  for (size_t i = 0; i < group.size(); i += 2) std::ranges::copy(nextNormalPair<T>(stream), &group[i]);
  return group;
}

}  // namespace assay::tf
