// Makes an input on which two functions differ small, and writes it down.
#pragma once

#include "harness/diff/pair.h"
#include "reports/conclusion.h"

namespace assay {

// Smaller shapes and plainer numbers, while the difference stays of its kind.
Trial shrunk(Trial trial, Pair& pair, const Pair::Builder& build);

reports::Example exampleOf(const Trial& trial);

// The function as a case that expects what BEFORE gave. Unsupported if a case cannot hold the inputs or show the
// difference.
std::string caseText(const Trial& trial, ir::Function function);

// One file with two modules and the same case in each: BEFORE passes it and AFTER does not. If both are one function,
// as with a backend, it has one module.
std::string reproText(const Trial& trial, ir::Function before, ir::Function after);

}  // namespace assay
