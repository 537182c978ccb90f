#include "harness/engines/diagnostic.h"

#include "interpreter/ops/builtin.h"
#include "interpreter/value/suggestion.h"

namespace assay {

std::string diagnosticOf(Error error) {
  const bool isUnknownOp = error.kind == ErrorKind::unsupported && error.message.ends_with("this op is not supported");
  if (isUnknownOp && builtinOps().find(error.op) == nullptr) {
    std::vector<std::string> names;
    for (const OpRow& row : builtinOps().rows()) names.push_back(row.name);
    error.message += suggestion(error.op, names);
  }
  return error.diagnostic();
}

}  // namespace assay
