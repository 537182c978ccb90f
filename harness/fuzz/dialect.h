// What the generator knows of each dialect, and what the steps of all share.
#pragma once

#include "harness/fuzz/draft.h"
#include "interpreter/ir/op.h"
#include "interpreter/math/axes.h"

namespace assay::fuzz {

// Adds an op or a few that use `x`, or nothing if `x` does not suit. The oracle may still turn them down.
using Step = void (*)(Draft& draft, const Value& x);
// Likewise, and returns the last. It is unsupported if `x` does not suit.
using Move = Value (*)(Draft& draft, const Value& x);

template <Move... kMoves>
std::vector<Step> stepsOf() {
  return {[](Draft& draft, const Value& x) { kMoves(draft, x); }...};
}

struct Dialect {
  std::string name;
  std::string constantOp;
  std::string constantAttribute = "value";
  std::vector<ElementType> types;  // a repeated one is chosen more often, as is a repeated step
  std::vector<Step> steps;
  // MLIR ships it. Its ops must state their results' types, and may use open values as long as no result is one.
  bool isUpstream = false;
  Type::Form form = Type::Form::tensor;  // that all of its steps can go on from
  Value (*firstArgument)(Random& random, ElementType type) = nullptr;
  int64_t mostSteps = 10;
  // Whether the dialect defines what an op gives for these operands, where the oracle follows one engine's choice.
  bool (*defines)(ir::Op op, std::span<const Tensor* const> operands) = nullptr;
  // Its kernels look out neither for tensors without elements nor for numbers that overflow.
  bool wantsPlainValues = false;
};

Dialect affineDialect();
Dialect arithDialect();
Dialect linalgDialect();
Dialect scfDialect();
Dialect stablehloDialect();
Dialect tfDialect();
Dialect tflDialect();
Dialect tosaDialect();
Dialect vectorDialect();

std::vector<std::string> dialectNames();
// It must be one of those.
const Dialect& dialectNamed(std::string_view name);

std::vector<Step> joined(std::initializer_list<std::vector<Step>> families);

// Of up to four axes.
Value anyStaticTensor(Random& random, ElementType type);
// Its first dimension may be dynamic, or else now and then it has no elements.
Value anyTensor(Random& random, ElementType type);

// Unsupported otherwise.
void need(bool suits);

// One of elementwiseOps in probe.h. Unsupported if there is none.
std::string pickElementwise(Random& random, std::string_view prefix, int arity, ElementType type);
// One of the dialect's. Unsupported if there is none.
ElementType anyType(Draft& draft, TypeSet among = kAnyType);

// Takes up to three steps in the open block, the first from `x`, and returns its latest value of the type of `x`.
// Unsupported where blocks nest too deeply.
Value grown(Draft& draft, const Value& x);

Value filled(Draft& draft, const Value& like, double number);

// Unsupported for a scalar.
int64_t anyAxis(Draft& draft, const Value& x);
// In order. Each is among them half of the time.
Ints someAxes(Draft& draft, int64_t rank);
Ints shuffledAxes(Draft& draft, int64_t rank);
Shape withoutAxis(Shape shape, int64_t axis);
// With as many elements, and at least one axis.
Shape regrouped(Random& random, Shape shape, int64_t rank);

}  // namespace assay::fuzz
