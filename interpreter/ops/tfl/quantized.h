// Quantized tensors as TFLite's kernels see them. A centered value is a stored one less its zero point.
#pragma once

#include <algorithm>
#include <functional>

#include "interpreter/math/fixed_point.h"
#include "interpreter/ops/tfl/clamp.h"

namespace assay::tfl {

using math::Multiplier;
using Storages = std::initializer_list<ElementType>;

// A type with one scale. As in a model file, the scale is a float and the range is all that the storage holds.
struct Affine {
  explicit Affine(ElementType quantized, Clamp clamp = {});

  int32_t stored(int64_t centered) const {
    return static_cast<int32_t>(std::clamp<int64_t>(centered + zeroPoint, min, max));
  }
  Tensor stored(const Tensor& centered) const;

  ElementType type;
  float scale;
  int32_t zeroPoint;
  int32_t min;
  int32_t max;
};

inline Affine operandAffine(const OpView& op, size_t index = 0) { return Affine(op.operandType(index).element); }
inline Affine resultAffine(const OpView& op, Clamp clamp = {}) { return Affine(op.resultType().element, clamp); }

// As i32, per tensor or per axis.
Tensor centered(const Tensor& x);

// Whether any operand or result is declared as quantized.
bool isQuantized(const OpView& op);
// Whether the type is quantized, with one of these under it.
bool isStoredAs(ElementType type, Storages storages);

[[noreturn]] void refuseTypes(const OpView& op);
// Refuses the op unless its first `operands` operands and its result are all stored as the same one of `storages`.
// In int16 their zero points must be 0.
void expectStorage(const OpView& op, size_t operands, Storages storages);

// Applies a function from centered values to centered results.
Kernel centeredKernel(const Affine& result, std::function<int64_t(int32_t)> function);

// Applies a function of real numbers the way that TFLite tabulates it: exactly in 8 bits, and in straight pieces in 16.
// There, its kernels differ in how often they round the width of the result's range.
Kernel tabulatedKernel(const OpView& op, const std::function<float(float)>& function, bool roundsSpanOnce = false);

// For an op that moves or picks elements: the kernel sees storage integers, and its results get their declared types.
Kernel onStorage(const OpView& op, const Kernel& kernel);

// Adds such an op. `definition` is a binder, or the kernel itself.
template <class Definition>
void addOnStorage(Registry& ops, std::string name, Definition definition, const OpFacts& facts = {}) {
  const Registry::Shared all(ops, facts);
  ops.add(std::move(name), [definition = std::move(definition)](OpView& op) {
    if constexpr (std::is_invocable_v<Definition, OpView&>) {
      return onStorage(op, definition(op));
    } else {
      return onStorage(op, definition);
    }
  });
}

// The scalar that stands for real zero, in the storage type.
Tensor storedZero(ElementType type);

}  // namespace assay::tfl
