// The kernel under test.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

inline std::vector<float> softmaxRows(std::vector<float> values, std::ptrdiff_t columns) {
  for (auto row = values.begin(); row != values.end(); row += columns) {
    const float largest = *std::max_element(row, row + columns);
    float sum = 0;
    std::for_each(row, row + columns, [&](float& value) { sum += value = std::exp(value - largest); });
    std::for_each(row, row + columns, [&](float& value) { value /= sum; });
  }
  return values;
}
