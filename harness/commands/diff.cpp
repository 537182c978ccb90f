// assay diff.
#include "harness/commands/commands.h"

namespace assay {

int diffCommand(const Arguments& /*arguments*/, const Console& /*console*/) {
  unsupported("comparing two programs is not supported");
}

}  // namespace assay
