// Random programs that are valid and well defined. docs/design/fuzzing.md says what they hold.
#pragma once

#include "harness/fuzz/dialect.h"
#include "interpreter/ir/op.h"

namespace assay::fuzz {

// A module whose @main runs under the oracle on its `assay.input` attributes, and gives nothing unspecified.
// Without `specials`, no value in it is NaN or infinite.
std::string generateProgram(const Dialect& dialect, uint64_t seed, bool specials);

// Whether the draft is such a module. Raises the program's error, if it has one.
bool isWellDefined(const Draft& draft);
// Likewise for a function and any inputs, on which an error is a no.
bool isWellDefined(const Dialect& dialect, ir::Function entry, Tensors inputs, bool specials);

// Takes up to this many steps, each of which leaves the program well defined.
void extend(Draft& draft, int64_t steps);

// A few inputs of the same shapes as its own, on which the program is well defined too.
std::vector<Tensors> furtherInputs(const Dialect& dialect, ir::Function generated, uint64_t seed, bool specials);

}  // namespace assay::fuzz
