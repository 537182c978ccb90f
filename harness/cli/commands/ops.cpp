// assay ops.

#include "harness/cli/commands/commands.h"
#include "interpreter/ops/builtin.h"
#include "reports/listings.h"

namespace assay {

int opsCommand(const Arguments& arguments, const Console& console) {
  console.out(arguments.json ? reports::opsToJson(builtinOps()) : reports::opsText(builtinOps()));
  return kExitSuccess;
}

}  // namespace assay
