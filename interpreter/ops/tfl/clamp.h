// The activations that only limit a value, which most tfl ops can have fused into them.
#pragma once

#include <limits>

#include "interpreter/exec/registry.h"

namespace assay::tfl {

struct Clamp {
  // Of floats, which keep their NaNs, or plain integers.
  Tensor operator()(Tensor x) const;
  // Of the sum of two floats.
  Tensor operator()(Tensor x, const Tensor& addend) const;

  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

inline constexpr Clamp kRelu{.low = 0};
inline constexpr Clamp kRelu6{0, 6};
inline constexpr Clamp kReluN1To1{-1, 1};

// In the order of the attribute's cases.
enum class Activation : uint8_t { none, relu, reluN1To1, relu6, tanh, signBit };

Activation fusedActivation(OpView& op, std::string_view fallback = "NONE");

// Unsupported unless the activation is a clamp.
Clamp clampOf(Activation activation);
// Outside the recurrent ops even NONE is a clamp, to the finite floats.
Clamp fusedClamp(OpView& op);
// For the row of an op that may have such a clamp.
OpFacts fusesClamp();

}  // namespace assay::tfl
