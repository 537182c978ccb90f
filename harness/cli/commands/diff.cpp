// assay diff.
#include "harness/cli/commands/commands.h"
#include "harness/diff/programs.h"

namespace assay {

int diffCommand(const Arguments& arguments, const Console& console) { return diffPrograms(arguments, console); }

}  // namespace assay
