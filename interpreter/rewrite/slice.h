// Cuts a function, or some of its ops, out of a module as a program of its own.
//
// Such a program is a module whose only public function is @main. It has the functions that @main
// needs, and no assay.* attribute.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "interpreter/ir/module.h"

namespace assay::ir {

std::string standaloneText(Function function);
// With the origins of its ops (ir/printing.h), for a program that may become a user's case.
std::string standaloneTextWithOrigins(Function function);

// The function's ops in an order in which they can run, without terminators, and with a graph's islands opened.
// Empty if the function has several blocks, or a graph has control flow or is out of order.
std::vector<Op> straightLine(Function function);

struct Slice {
  Module module;
  Function entry;
  std::vector<Value> inputs;  // of the original function, one for each argument
};

// A program that runs some ops of the function's straight line and returns `results`. It copies the constants that they
// use, and takes any other value as an input.
Slice slice(Function function, std::span<const Op> ops, std::span<const Value> results, bool (*isConstant)(Op));

}  // namespace assay::ir
