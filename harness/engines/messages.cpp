#include "harness/engines/messages.h"

#include <llvm/ADT/StringRef.h>
#include <re2/re2.h>

#include "interpreter/value/text.h"

namespace assay::messages {
namespace {

std::string plain(std::string_view text) {
  std::string lower = llvm::StringRef(text).lower();
  std::erase(lower, '_');
  return lower;
}

}  // namespace

// The first line, and the first later one that tells of a fault, or else the second.
std::string fingerprint(const std::string& message) {
  static const RE2 kFault(R"((?i)\n(.*(?:error|assert|check failed|fatal).*))");
  static const RE2 kSecond(R"(\n(.*))");
  static const RE2 kParticular(R"(\S*/\S*|tensor<\S*|\[[^\]]*\]|%[\w.]+|0x[[:xdigit:]]+|-?\d+)");
  std::string later;
  if (!RE2::PartialMatch(message, kFault, &later)) RE2::PartialMatch(message, kSecond, &later);
  std::string pattern = concat(message.substr(0, message.find('\n')), later.empty() ? "" : ": ", later);
  RE2::GlobalReplace(&pattern, kParticular, "_");
  return pattern;
}

std::string rejectedOp(const std::string& message) {
  static const RE2 kOp(R"(error: (?:'([\w.]+)' op |failed to legalize operation '([\w.]+)'))");
  std::string verified;
  std::string lowered;
  RE2::PartialMatch(message, kOp, &verified, &lowered);
  return verified + lowered;
}

bool mentionsOp(std::string_view message, std::string_view op) {
  return plain(message).find(plain(op.substr(op.find('.') + 1))) != std::string::npos;
}

bool isAboutShapes(const std::string& message) {
  static const RE2 kShapes(R"(^(?:.*\n)?.{0,200}(?i:\b(?:shapes?|rank|dimensions?|static)\b))");
  return RE2::PartialMatch(message, kShapes);
}

}  // namespace assay::messages
