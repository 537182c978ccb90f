// Kernels from scalar functions; math/elementwise.h says how to write one.
#pragma once

#include "interpreter/exec/registry.h"
#include "interpreter/math/elementwise.h"

namespace assay {

// Its operands broadcast together by NumPy's rules.
Kernel elementwiseKernel(math::Elementwise function);

// Adds an op without attributes, whose element types are those that the function accepts.
void addElementwise(Registry& ops, std::string name, const math::Elementwise& function, const OpFacts& facts = {},
                    TypeSet among = kAnyType);

template <class Function>
void addUnary(Registry& ops, std::string name, Function function, const OpFacts& facts = {}) {
  addElementwise(ops, std::move(name), math::Elementwise::unary(std::move(function)), facts);
}

template <class Function>
void addBinary(Registry& ops, std::string name, Function function, const OpFacts& facts = {}) {
  addElementwise(ops, std::move(name), math::Elementwise::binary(std::move(function)), facts);
}

// For the row of a cast of bits, which is elementwise between types of one width.
OpFacts bitcastFacts();

}  // namespace assay
