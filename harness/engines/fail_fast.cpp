#include "harness/engines/fail_fast.h"

namespace assay {

Tensors FailFast::run(ir::Function entry, const Tensors& inputs, const RunOptions& options) {
  if (breakdown_) throw Error(breakdown_->error);
  try {
    return engine_.run(entry, inputs, options);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::limit || error.kind == ErrorKind::internal) breakdown_ = {error, inputs};
    throw;
  }
}

}  // namespace assay
