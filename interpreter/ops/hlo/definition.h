// Registers one definition under both of an op's names, stablehlo.NAME and mhlo.NAME.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay::hlo {

// The element types of the specification's tensors.
inline constexpr TypeSet kTensorElements = kBoolean | kNumeric | kQuantized;

template <class Definition>
void add(Registry& ops, std::string_view name, const Definition& definition, OpTraits traits = {},
         const OpFacts& facts = {}) {
  ops.add(concat("stablehlo.", name), definition, traits, facts);
  ops.add(concat("mhlo.", name), definition, traits, facts);
}
template <class Definition>
void add(Registry& ops, std::string_view name, const Definition& definition, const OpFacts& facts) {
  add(ops, name, definition, OpTraits(), facts);
}

}  // namespace assay::hlo
