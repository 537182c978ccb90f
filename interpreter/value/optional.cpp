#include "interpreter/value/optional.h"

#include <algorithm>

namespace assay {

std::string Optional::describe() const {
  if (!components) return "empty optional";
  std::string text;
  for (const Tensor& component : *components) text += concat(text.empty() ? "" : ", ", component);
  return "optional of " + text;
}

bool Optional::fits(std::span<const Type> subtypes) const {
  return !components || std::ranges::equal(*components, subtypes, conforms);
}

Tensor makeOptional(std::optional<Tensors> components) {
  auto optional = std::make_shared<Optional>();
  if (components) {
    for (const Tensor& component : *components) optional->noteHeld(component);
  }
  optional->components = std::move(components);
  return makeVariant(std::move(optional));
}

}  // namespace assay
