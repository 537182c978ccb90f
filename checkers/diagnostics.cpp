#include "checkers/diagnostics.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

namespace assay {
namespace {

struct Expected {
  std::string severity;
  std::string pattern;
  std::string text;
  int writtenAt;
  int line;  // 0 for any
};

const RE2& expectationSyntax() {
  static const RE2 syntax(
      R"(expected-(error|warning|remark|note)(-re)? *(@[+-]\d{1,6}|@above|@below|@unknown)? *\{\{(.*)\}\})",
      RE2::Latin1);
  return syntax;
}

// In the -re form, what stands between inner double braces is a regular expression.
std::string patternOf(llvm::StringRef text, bool hasRegex) {
  std::string pattern;
  while (hasRegex && text.contains("{{")) {
    const auto [literal, rest] = text.split("{{");
    pattern += RE2::QuoteMeta(literal.str()) + "(?:" + rest.split("}}").first.str() + ")";
    text = rest.split("}}").second;
  }
  return pattern + RE2::QuoteMeta(text.str());
}

std::vector<Expected> expectationsOf(const ir::Source& source) {
  std::vector<Expected> all;
  std::vector<size_t> waitingForLine;
  int lastPlainLine = 0;
  int number = source.firstLine - 1;
  for (const llvm::StringRef line : llvm::split(source.text, '\n')) {
    Expected expected{.writtenAt = ++number, .line = number};
    std::string regex;
    std::string where;
    if (!line.contains("expected-") ||
        !RE2::PartialMatch(line.str(), expectationSyntax(), &expected.severity, &regex, &where, &expected.text)) {
      for (const size_t index : std::exchange(waitingForLine, {})) all[index].line = number;
      lastPlainLine = number;
      continue;
    }
    if (where == "@below") waitingForLine.push_back(all.size());
    if (where == "@above") expected.line = lastPlainLine;
    if (where == "@unknown") expected.line = 0;
    if (where.starts_with("@+") || where.starts_with("@-")) expected.line += std::stoi(where.substr(1));
    expected.pattern = patternOf(expected.text, !regex.empty());
    all.push_back(std::move(expected));
  }
  return all;
}

}  // namespace

std::vector<Error> verifyDiagnostics(const ir::Source& source, std::vector<Error> errors) {
  std::vector<Error> unmet;
  for (const Expected& expected : expectationsOf(source)) {
    const RE2 pattern(expected.pattern, RE2::Quiet);
    const auto met = std::ranges::find_if(errors, [&](const Error& error) {
      // That assay lacks an op is no error of the program's, so only a comment that says so expects it.
      if (error.kind == ErrorKind::unsupported && expected.text.find("support") == std::string::npos) return false;
      return expected.severity == "error" && error.kind != ErrorKind::internal &&
             (expected.line == 0 || expected.line == error.location.line) &&
             RE2::PartialMatch(error.summary(), pattern);
    });
    if (met != errors.end()) {
      errors.erase(met);
    } else {
      unmet.emplace_back(ErrorKind::check,
                         concat("expected ", expected.severity, " ", quoted(expected.text), " was not produced"),
                         Location{source.file, expected.writtenAt, 1});
    }
  }
  errors.insert(errors.end(), unmet.begin(), unmet.end());
  return errors;
}

bool expectsError(const ir::Source& source) { return source.text.find("expected-error") != std::string_view::npos; }

}  // namespace assay
