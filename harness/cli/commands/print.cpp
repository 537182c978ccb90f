// assay print.
#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/modules.h"

namespace assay {

int printCommand(const Arguments& arguments, const Console& console) {
  return withModules(arguments, console, [&](const ir::Module& module) { console.out(module.print()); });
}

}  // namespace assay
