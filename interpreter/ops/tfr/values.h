// tfr computes with attributes. A number or a string is held as a scalar, a list as a tuple, and any other attribute as
// itself. A !tfr.tensor_list is a tuple too.
#pragma once

#include "interpreter/ir/attribute.h"

namespace assay::tfr {

Tensor valueOf(const ir::Attribute& attribute);
Tensor valueOf(ElementType type);
// Ill-formed unless the value is a type.
ElementType typeIn(const Tensor& value);

// As MLIR writes the attribute. Equal attributes, and no others, have equal texts.
std::string attributeText(const Tensor& value);

const Tensors& membersOf(const Tensor& list);

// The value itself; ill-formed if it is a list or an attribute that is no number or string.
Tensor tensorOf(Tensor value);
// Likewise, but a list of equal types and shapes is stacked.
Tensor asTensor(const Tensor& value);

}  // namespace assay::tfr
