// TensorFlow's optional: a variant that holds some tensors, or nothing.
#pragma once

#include <optional>

#include "interpreter/value/container.h"

namespace assay {

struct Optional : Container {
  std::string describe() const override;
  bool fits(std::span<const Type> subtypes) const override;

  std::optional<Tensors> components;
};

Tensor makeOptional(std::optional<Tensors> components);

}  // namespace assay
