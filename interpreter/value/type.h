// Types as a program declares them, and the test of a value against one.
#pragma once

#include <string>
#include <vector>

#include "interpreter/value/tensor.h"

namespace assay {

struct Type {
  enum class Form : uint8_t {
    tensor,
    scalar,       // i32, index, a tuple, a token: held as a tensor of rank 0
    vector,       // held as a tensor; a scalable dimension is kDynamic in `shape`
    buffer,       // a memref: a handle to a view of memory with this shape and element type
    reference,    // tensor<2x!tf_type.f32ref>: a Variable with this shape and element type
    any,          // says nothing about its values, as !tfr.tensor does
    unsupported,  // no value of it can be made
  };

  Form form = Form::tensor;
  ElementType element;
  PartialShape shape;
  Shape bounds;               // upper bounds of dynamic dimensions; empty, or kDynamic where there is none
  std::vector<Type> members;  // of a tuple, or the subtypes of a resource or variant
  std::string text;           // as MLIR prints it
  Shape multiples;            // of a scalable vector, what vscale is multiplied by; 0 where a dimension is fixed
  PartialShape layout;        // of a buffer, its strides and then its offset; none where its type does not say
};
void appendText(std::string& out, const Type& type);

bool conformsInFull(const Tensor& value, const Type& type);

// Whether the value has the type.
inline bool conforms(const Tensor& value, const Type& type) {
  const bool plainScalar =
      value.type() == type.element && value.rank() == 0 && type.members.empty() && (!type.shape || type.shape->empty());
  return plainScalar || conformsInFull(value, type);
}

// A value's type with what its handle points to, such as "tensor<!tf_type.variant> (list of 3 tensor<2xf32>)".
std::string describe(const Tensor& value);

// Gives a value from outside the element type that it stands for: storage integers become quantized, untyped bits
// become a small float, and a type that NumPy lacks is taken from a wider one that holds the same numbers.
// Any other value is returned as it is.
Tensor adoptElementType(const Tensor& value, ElementType element);

}  // namespace assay
