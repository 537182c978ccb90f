// The commands that lit's own shell has built in.
#pragma once

#include <span>

#include "harness/suite/lit/ending.h"

namespace assay::lit {

bool isBuiltin(const std::string& program);

// `words` start with the command's name. Nothing outside `scratch` is changed or entered.
Ending runBuiltin(std::span<const std::string> words, Streams& streams, const std::string& scratch);

}  // namespace assay::lit
