// The operations on two integers or booleans by which many may be combined, in any order.
#pragma once

#include "interpreter/value/element_type.h"

namespace assay::proof {

// On booleans, a sum is their disjunction.
enum class Operation : uint8_t { sum, product, minimum, maximum, conjunction, disjunction, parity };

// These take and give patterns.
uint64_t combined(Operation operation, ElementType type, uint64_t x, uint64_t y);
uint64_t identityOf(Operation operation, ElementType type);

}  // namespace assay::proof
