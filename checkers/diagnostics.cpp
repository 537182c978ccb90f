#include "checkers/diagnostics.h"

#include <algorithm>
#include <optional>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <re2/re2.h>

#include "interpreter/read/lines.h"
#include "interpreter/value/cause.h"

namespace assay {
namespace {

struct Expected {
  std::string severity;
  std::string regexMark;
  std::string where;
  std::string text;
  int writtenAt = 0;
  int line = 0;
};

// A line has at most one, which runs to its end.
std::optional<Expected> expectationIn(llvm::StringRef line) {
  static const RE2 kSyntax(
      R"(expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$)",
      RE2::Latin1);
  if (!line.contains("expected-")) return std::nullopt;
  const llvm::StringRef comment = ir::commentOf(line);
  Expected found;
  if (!RE2::PartialMatch(comment.str(), kSyntax, &found.severity, &found.regexMark, &found.where, &found.text))
    return std::nullopt;
  return found;
}

std::vector<Expected> expectationsOf(const ir::Source& source) {
  std::vector<Expected> all;
  std::vector<size_t> waitingForLine;
  int lastPlainLine = -1;
  int number = source.firstLine - 1;
  for (const llvm::StringRef line : llvm::split(source.text, '\n')) {
    ++number;
    std::optional<Expected> expected = expectationIn(line);
    if (!expected) {
      for (const size_t index : std::exchange(waitingForLine, {})) all[index].line = number;
      lastPlainLine = number;
      continue;
    }
    expected->writtenAt = expected->line = number;
    llvm::StringRef where = expected->where;
    if (where == "below") {
      waitingForLine.push_back(all.size());
    } else if (where == "above") {
      expected->line = lastPlainLine;
    } else if (where == "unknown") {
      expected->line = 0;
    } else if (int offset = 0; !where.empty()) {
      where.consume_front("+");
      expected->line = where.getAsInteger(10, offset) || number + offset <= 0 ? -1 : number + offset;
    }
    all.push_back(std::move(*expected));
  }
  return all;
}

// In the -re form, what stands between inner double braces is a POSIX regular expression.
llvm::Regex patternOf(const Expected& expected) {
  llvm::StringRef text = expected.text;
  std::string pattern;
  while (text.contains("{{")) {
    const auto [literal, rest] = text.split("{{");
    verify(rest.contains("}}"), "the regular expression has no closing }}");
    std::string fault;
    const bool isValid = llvm::Regex(rest.split("}}").first).isValid(fault);
    verify(isValid, "the regular expression is ill-formed: ", fault);
    pattern += llvm::Regex::escape(literal) + "(" + rest.split("}}").first.str() + ")";
    text = rest.split("}}").second;
  }
  return {pattern + llvm::Regex::escape(text)};
}

// That assay lacks an op or stops at a limit is no error of the program's, so only a comment that says so expects it.
bool canMeet(const Error& error, const Expected& expected) {
  const llvm::StringRef text = expected.text;
  if (expected.severity != "error" || expected.line != error.location.line) return false;
  if (error.kind == ErrorKind::unsupported) return text.contains("support");
  if (error.kind == ErrorKind::limit) return text.contains("limit");
  return error.kind != ErrorKind::internal;
}

// Takes the error that meets the expectation, and raises one if there is none.
void meet(const Expected& expected, std::vector<Error>& errors) {
  std::optional<llvm::Regex> pattern;
  if (!expected.regexMark.empty()) pattern = patternOf(expected);
  if (expected.severity == "note") unsupported("expected-note is not supported, since assay's errors carry no notes");
  const auto met = std::ranges::find_if(errors, [&](const Error& error) {
    const std::string message = error.summary();
    return canMeet(error, expected) &&
           (pattern ? pattern->match(message) : llvm::StringRef(message).contains(expected.text));
  });
  if (met == errors.end())
    throwError(ErrorKind::check, {"expected ", expected.severity, " ", quoted(expected.text), " was not produced"});
  errors.erase(met);
}

}  // namespace

std::vector<Error> verifyDiagnostics(const ir::Source& source, std::vector<Error> errors, Verification level) {
  if (level == Verification::none) return errors;
  std::vector<Error> unmet;
  for (const Expected& expected : expectationsOf(source)) {
    try {
      meet(expected, errors);
    } catch (Error& error) {
      error.location = {source.file, expected.writtenAt, 1};
      if (error.kind == ErrorKind::invalid) error.cause = Cause::usage;
      unmet.push_back(std::move(error));
    }
  }
  if (level == Verification::onlyExpected) std::erase_if(errors, isProgramsOwn);
  errors.insert(errors.end(), unmet.begin(), unmet.end());
  return errors;
}

bool holdsExpectation(std::string_view line) { return expectationIn(line).has_value(); }

bool expectsError(const ir::Source& source) {
  return llvm::any_of(llvm::split(source.text, '\n'), [](llvm::StringRef line) {
    return llvm::StringRef(ir::commentOf(line)).contains("expected-error");
  });
}

bool isProgramsOwn(const Error& error) {
  // A file that cannot be read, or is no program at all, has no line to blame.
  if (error.kind == ErrorKind::invalid)
    return error.cause != Cause::usage && error.cause != Cause::elided &&
           (error.location.line > 0 || !error.op.empty());
  return error.kind != ErrorKind::unsupported && error.kind != ErrorKind::limit && error.kind != ErrorKind::internal;
}

}  // namespace assay
