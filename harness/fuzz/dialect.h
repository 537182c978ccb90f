// What the generator knows of each dialect.
#pragma once

#include "harness/fuzz/draft.h"
#include "interpreter/ir/op.h"
#include "interpreter/math/axes.h"

namespace assay::fuzz {

// Adds an op or a few that use `x`, or nothing if `x` does not suit. The oracle may still turn them down.
using Step = void (*)(Draft& draft, const Value& x);

struct Dialect {
  std::string constantOp;
  std::vector<ElementType> types;  // a repeated one is chosen more often, as is a repeated step
  std::vector<Step> steps;
  bool startsEmpty = false;  // now and then a program starts from a tensor without elements
  int64_t mostSteps = 10;
  // Whether the dialect defines what an op gives for these operands, where the oracle follows one engine's choice.
  bool (*defines)(ir::Op op, std::span<const Tensor* const> operands) = nullptr;
};

const Dialect& tfDialect();
const Dialect& stablehloDialect();

// One of elementwiseOps in probe.h. Unsupported if there is none.
std::string pickElementwise(Random& random, std::string_view prefix, int arity, ElementType type);

// Takes up to three steps in the open block, the first from `x`, and returns its latest value of the type of `x`.
// Unsupported where blocks nest too deeply.
Value grown(Draft& draft, const Value& x);

// Unsupported for a scalar.
int64_t anyAxis(Draft& draft, const Value& x);
Shape withoutAxis(Shape shape, int64_t axis);

}  // namespace assay::fuzz
