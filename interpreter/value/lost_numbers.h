// MLIR's parser turns a decimal that its type cannot come near into an infinity, a NaN or zero, without a word.
#pragma once

#include <string_view>

#include "interpreter/value/error.h"

namespace assay {

// Ill-formed if a typed literal in the text has such a number.
void refuseLostNumbers(std::string_view literal);

// The same for the `assay.input` and `assay.expect` attributes in a module's text, which starts at `start`.
void refuseLostNumbersOfCases(std::string_view module, const Location& start);

}  // namespace assay
