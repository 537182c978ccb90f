#include "checkers/finding.h"

namespace assay {

std::optional<Finding> findingOf(const Error& error) {
  const auto as = [&](FindingKind kind) {
    return Finding{.kind = kind,
                   .location = error.location,
                   .op = error.op,
                   .message = error.message,
                   .cause = error.cause,
                   .notes = error.notes};
  };
  switch (error.kind) {
    case ErrorKind::invalid:
      return as(FindingKind::illFormed);
    case ErrorKind::runtime:
      return as(FindingKind::unexpectedError);
    case ErrorKind::undefined:
      return as(FindingKind::undefinedBehavior);
    case ErrorKind::contradiction:
      return as(FindingKind::falseDeclaredType);
    case ErrorKind::check:
      return as(FindingKind::failedCheck);
    case ErrorKind::limit:
      return as(FindingKind::hang);
    case ErrorKind::internal:
      return as(FindingKind::crash);
    case ErrorKind::unsupported:
      break;
  }
  return std::nullopt;
}

}  // namespace assay
