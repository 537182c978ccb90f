// The kinds of arith's AtomicRMWKind, by which atomic updates and affine.parallel combine two scalars.
#pragma once

#include "interpreter/ir/attribute.h"

namespace assay::memref {

class Combiner {
 public:
  Combiner(const ir::Attribute& kind, ElementType type);

  // Whether the outcome of several updates depends on their order, apart from rounding.
  bool dependsOnOrder() const { return kind_ == Kind::assign; }
  // Free where there is none.
  Tensor identity() const;
  Tensor operator()(const Tensor& old, const Tensor& value) const;

 private:
  // As MLIR numbers them.
  enum class Kind : uint8_t {
    addf,
    addi,
    andi,
    assign,
    maximumf,
    maxnumf,
    maxs,
    maxu,
    minimumf,
    minnumf,
    mins,
    minu,
    mulf,
    muli,
    ori,
    xori,
  };

  double combineReals(double a, double b) const;
  uint64_t combineWords(uint64_t a, uint64_t b) const;

  Kind kind_;
  ElementType type_;
};

}  // namespace assay::memref
