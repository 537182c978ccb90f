// Tokens only order effects, such as those of jax.debug.print. No file holds one, so a user may leave them all out.
#pragma once

#include <algorithm>

#include "interpreter/value/tensor.h"
#include "interpreter/value/type.h"

namespace assay {

inline bool isTokenType(const Type* type) { return type->element == dtype::token; }

// With a token in each place that `types` has for one, if just those are missing.
inline Tensors withTokens(Tensors values, const std::vector<const Type*>& types) {
  if (std::ssize(values) + std::ranges::count_if(types, isTokenType) != std::ssize(types)) return values;
  for (int64_t i = 0; i < std::ssize(types); ++i) {
    if (isTokenType(types[i])) values.insert(values.begin() + i, Tensor(dtype::token));
  }
  return values;
}

}  // namespace assay
