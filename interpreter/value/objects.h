// The objects that every dialect shares: tuples and variables.
#pragma once

#include <string>

#include "interpreter/value/type.h"

namespace assay {

struct Tuple : Object {
  explicit Tuple(Tensors members) : members(std::move(members)) {}
  std::string describe() const override;
  bool fits(std::span<const Type> subtypes) const override;

  Tensors members;
};

Tensor makeTuple(Tensors members);

// Mutable state, behind a resource handle or a reference.
struct Variable : Object {
  explicit Variable(std::string name, Tensor value = {}) : name(std::move(name)), value(std::move(value)) {}
  std::string describe() const override;
  bool fits(std::span<const Type> subtypes) const override;

  // A run-time error while the variable is uninitialized.
  const Tensor& read() const;

  std::string name;
  Tensor value;  // absent while uninitialized
};

Tensor readReference(const Tensor& reference);

// The current value behind a reference; any other value itself.
inline Tensor dereferenced(Tensor value) {
  if (value.type() == dtype::reference) return readReference(value);
  return value;
}

}  // namespace assay
