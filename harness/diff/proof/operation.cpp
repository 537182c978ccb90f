#include "harness/diff/proof/operation.h"

#include "interpreter/math/scalar.h"

namespace assay::proof {
namespace {

// Flipping the sign bit puts signed numbers in the order of their patterns.
uint64_t signOf(ElementType type) { return type.is(kSigned) ? uint64_t{1} << (type.bits() - 1) : 0; }

}  // namespace

uint64_t combined(Operation operation, ElementType type, uint64_t x, uint64_t y) {
  const bool isLess = (x ^ signOf(type)) < (y ^ signOf(type));
  switch (operation) {
    case Operation::sum:
      return type.is(kBoolean) ? x | y : math::zeroExtended(x + y, type.bits());
    case Operation::product:
      return math::zeroExtended(x * y, type.bits());
    case Operation::minimum:
      return isLess ? x : y;
    case Operation::maximum:
      return isLess ? y : x;
    case Operation::conjunction:
      return x & y;
    case Operation::disjunction:
      return x | y;
    case Operation::parity:
      break;
  }
  return x ^ y;
}

uint64_t identityOf(Operation operation, ElementType type) {
  const uint64_t allOnes = math::zeroExtended(~uint64_t{0}, type.bits());
  if (operation == Operation::minimum) return allOnes ^ signOf(type);
  if (operation == Operation::maximum) return signOf(type);
  if (operation == Operation::conjunction) return allOnes;
  return operation == Operation::product ? 1 : 0;
}

}  // namespace assay::proof
