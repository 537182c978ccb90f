// assay diff.
#include "harness/commands/commands.h"
#include "harness/diff/programs.h"

namespace assay {

int diffCommand(const Arguments& arguments, const Console& console) {
  if (!arguments.backend.empty()) unsupported("comparing with a backend is not supported");
  return diffPrograms(arguments, console);
}

}  // namespace assay
