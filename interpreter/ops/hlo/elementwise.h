// Makes an op of a scalar function; math/elementwise.h says how to write one.
#pragma once

#include "interpreter/math/elementwise.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"

namespace assay::hlo {

// Quantized operands are taken wherever floats are.
struct ElementwiseTraits {
  enum class Result : uint8_t { same, component, boolean, complex };

  Result result = Result::same;
  Granularity finest = Granularity::perTensor;
  bool hasAccuracy = false;  // the op may carry a result_accuracy
};

// The operands have one shape and one element type.
void addElementwise(Registry& ops, std::string_view name, const math::Elementwise& function, const OpFacts& facts = {},
                    ElementwiseTraits traits = {});

template <class Function>
void addUnary(Registry& ops, std::string_view name, Function function, const OpFacts& facts = {},
              ElementwiseTraits traits = {}) {
  addElementwise(ops, name, math::Elementwise::unary(std::move(function)), facts, traits);
}

template <class Function>
void addBinary(Registry& ops, std::string_view name, Function function, const OpFacts& facts = {},
               ElementwiseTraits traits = {}) {
  addElementwise(ops, name, math::Elementwise::binary(std::move(function)), facts, traits);
}

}  // namespace assay::hlo
