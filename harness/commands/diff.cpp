// assay diff.
#include "harness/commands/commands.h"
#include "harness/diff/programs.h"

namespace assay {

int diffCommand(const Arguments& arguments, const Console& console) { return diffPrograms(arguments, console); }

}  // namespace assay
