// Joins and searches short lists, such as those of axes and sizes.
#pragma once

#include <algorithm>

#include "interpreter/value/shape.h"

namespace assay::math {

template <class... Lists>
Ints joined(const Lists&... lists) {
  Ints all;
  (all.insert(all.end(), lists.begin(), lists.end()), ...);
  return all;
}

// The length of the list if the item is not in it.
template <class T>
int64_t positionIn(const std::vector<T>& list, const std::type_identity_t<T>& item) {
  return std::ranges::find(list, item) - list.begin();
}

template <class T>
bool contains(const std::vector<T>& list, const std::type_identity_t<T>& item) {
  return positionIn(list, item) < std::ssize(list);
}

}  // namespace assay::math
