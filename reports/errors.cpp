#include "reports/errors.h"

#include "interpreter/ops/builtin.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/suggestion.h"

namespace assay::reports {

std::string diagnosticOf(Error error) {
  if (error.cause == Cause::unknownOp && builtinOps().find(error.op) == nullptr) {
    std::vector<std::string> names;
    for (const OpRow& row : builtinOps().rows()) names.push_back(row.name);
    error.message += suggestion(error.op, names);
  }
  return error.diagnostic();
}

Status statusOf(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid:
      return Status::invalid;
    case ErrorKind::unsupported:
      return Status::unsupported;
    case ErrorKind::limit:
      return Status::limit;
    case ErrorKind::internal:
      return Status::crash;
    default:
      return Status::fail;
  }
}

void recordError(const Error& error, CaseResult& result) {
  result.status = statusOf(error.kind);
  result.finding.reset();
  if (std::optional<Finding> finding = findingOf(error)) result.setFinding(std::move(*finding));
  result.reason = error.summary();
  result.reason.erase(std::min(result.reason.find('\n'), result.reason.size()));
  result.detail = diagnosticOf(error);
  result.op = error.op;
  if (error.location.line > 0) result.line = error.location.line;
}

}  // namespace assay::reports
