#include "harness/engines/engine.h"

#include "interpreter/value/cause.h"

namespace assay {

bool isCancelled(const RunOptions& options) { return options.isCancelled && options.isCancelled(); }

void checkCancelled(const RunOptions& options) {
  if (isCancelled(options)) throwError(ErrorKind::limit, Cause::cancelled, {"was interrupted"});
}

}  // namespace assay
