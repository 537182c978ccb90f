// MLIR's affine maps and integer sets, in a form that is quick to evaluate and exposes no MLIR header.
// Their inputs are the dimensions and then the symbols.
#pragma once

#include "interpreter/ir/op.h"

namespace assay::ir {

// constant + sum(factor * input) + sum(factor * (left op right)). It wraps, as `index` does.
struct AffineSum {
  struct Term {
    size_t input;
    int64_t factor;
  };
  struct Compound {
    enum class Kind : uint8_t { product, floorDiv, ceilDiv, mod };

    Kind kind;
    int64_t factor;
    std::vector<AffineSum> sides;
  };

  // A divisor that is not positive is undefined behaviour.
  int64_t operator()(std::span<const int64_t> inputs) const {
    int64_t sum = constant;
    for (const Term& term : terms) sum += term.factor * inputs[term.input];
    return compounds.empty() ? sum : sum + sumOfCompounds(inputs);
  }
  int64_t sumOfCompounds(std::span<const int64_t> inputs) const;
  // Whether its true value, or that of a side of a compound, is no `index`.
  bool overflows(std::span<const int64_t> inputs) const;

  bool isLinear() const { return compounds.empty(); }
  // The input that it is, if it is nothing else.
  std::optional<size_t> soleInput() const;

  int64_t constant = 0;
  std::vector<Term> terms;  // at most one for each input
  std::vector<Compound> compounds;
};

struct AffineMap {
  AffineMap() = default;
  // Ill-formed unless the attribute is an affine map.
  explicit AffineMap(const Attribute& attribute);

  size_t inputCount() const { return dimensionCount + symbolCount; }
  Ints operator()(std::span<const int64_t> inputs) const;

  size_t dimensionCount = 0;
  size_t symbolCount = 0;
  std::vector<AffineSum> results;
};

// Of a value whose type is a ranked memref.
AffineMap layoutOf(Value memref);

// Whether an op has a flag that is a property but no attribute, as affine.linearize_index's `disjoint` is.
bool hasUnitProperty(Op op, std::string_view name);

struct IntegerSet {
  // Ill-formed unless the attribute is an integer set.
  explicit IntegerSet(const Attribute& attribute);

  bool contains(std::span<const int64_t> inputs) const;

  AffineMap constraints;  // none may be negative
  std::vector<bool> mustBeZero;
};

}  // namespace assay::ir
