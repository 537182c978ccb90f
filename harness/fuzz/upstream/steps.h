// The steps that make programs of MLIR's own dialects, and the ops that several families of them build on.
#pragma once

#include "harness/fuzz/dialect.h"

namespace assay::fuzz::upstream {

using Term = ir::AffineTerm;
using Terms = std::vector<Term>;

std::vector<Step> arithSteps();
std::vector<Step> controlSteps();
std::vector<Step> indexSteps();
std::vector<Step> tensorSteps();
std::vector<Step> transferSteps();

// With the constants of `arith`.
Dialect dialectOf(std::string name, Type::Form form, std::vector<Step> steps,
                  Value (*firstArgument)(Random&, ElementType));

Value scalarOf(ElementType type);
Value vectorOf(ElementType type, Shape shape);
Value memrefOf(ElementType type, Shape shape);
Value anyScalar(Random& random, ElementType type);

inline bool isScalar(const Value& x) { return x.form == Type::Form::scalar; }
inline bool isVector(const Value& x) { return x.form == Type::Form::vector; }
inline bool isTensor(const Value& x) { return x.form == Type::Form::tensor; }
inline bool isMemref(const Value& x) { return x.form == Type::Form::buffer; }

Values followedBy(Values first, const Values& rest);
// How many operands an op has in each of its groups.
ir::NamedAttribute segments(Ints sizes);

Value integerConstant(Draft& draft, int64_t number, ElementType type = dtype::index);
// A constant, an argument, or a value of a small range that comes from an argument.
Value holding(Draft& draft, int64_t number, ElementType type = dtype::index);
// One such for each number.
Values indices(Draft& draft, const Ints& numbers);
Ints anyIndex(Draft& draft, const Shape& shape);

// These take scalars, vectors and tensors.
Value converted(Draft& draft, const Value& x, ElementType type);
// By any predicate.
Value compared(Draft& draft, const Value& x, const Value& y);
// An op of the two that is defined for all operands.
Value combined(Draft& draft, const Value& x, const Value& y);
// The same, with a scalar of any type.
Value mixed(Draft& draft, const Value& x, const Value& scalar);
// Up to two ops of that kind.
Value varied(Draft& draft, const Value& x);
// One in which the order of the terms changes only rounding.
const char* anyFold(Draft& draft, ElementType type);

// A vector of booleans.
Value anyMask(Draft& draft, const Shape& shape);

Term dimension(int64_t number);
Term symbol(int64_t number);
Term literal(int64_t number);
Term operator+(Term x, Term y);
Term operator*(Term x, Term y);
Term operator/(Term x, Term y);  // rounds down
Term operator%(Term x, Term y);
// To these of `rank` dimensions.
ir::AffineSketch projection(int64_t rank, const Ints& dimensions);

}  // namespace assay::fuzz::upstream
