// `assay diff` of a program and its later forms.
#pragma once

#include "harness/cli/arguments.h"

namespace assay {

int diffPrograms(const Arguments& arguments, const Console& console);

}  // namespace assay
