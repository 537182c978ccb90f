#include "harness/cli/cli.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include <unistd.h>

#include "checkers/diagnostics.h"
#include "harness/cli/dispatch.h"
#include "interpreter/value/file.h"
#include "reports/errors.h"

namespace assay {
namespace {

lit::Ending::Kind endingOf(const Error& error) {
  using Kind = lit::Ending::Kind;
  if (isProgramsOwn(error)) return Kind::failure;
  if (error.kind == ErrorKind::unsupported) return Kind::unsupported;
  if (error.kind == ErrorKind::limit) return Kind::limit;
  return error.kind == ErrorKind::internal ? Kind::internal : Kind::usage;
}

}  // namespace

void Console::report(const Error& error) const {
  err(reports::diagnosticOf(error));
  if (onError) onError(error);
}

ExitCode exitCodeOf(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid:
      return kExitUsage;
    case ErrorKind::unsupported:
      return kExitUnsupported;
    case ErrorKind::limit:
      return kExitLimit;
    case ErrorKind::internal:
      return kExitInternal;
    default:
      return kExitFinding;
  }
}

Console systemConsole() {
  return {.in = [] { return readFile("-"); },
          .out =
              [](std::string_view text) {
                const bool written =
                    std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
                verify(written, "cannot write to standard output: ", std::string_view(std::strerror(errno)));
              },
          .err = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); },
          .outIsTerminal = isatty(STDOUT_FILENO) != 0,
          .errIsTerminal = isatty(STDERR_FILENO) != 0,
          .endsWithCommand = true};
}

void Console::discard(std::shared_ptr<const void> object) const {
  static auto& kept = *new std::vector<std::shared_ptr<const void>>;
  if (endsWithCommand) kept.push_back(std::move(object));
}

int runCli(std::vector<std::string> arguments, const Console& console) {
  try {
    return dispatch(std::move(arguments), console);
  } catch (...) {
    const Error error = currentError();
    console.report(error);
    return exitCodeOf(error.kind);
  }
}

lit::Ending runForRunLine(std::vector<std::string> arguments, lit::Streams& streams, const std::string& scratch) {
  lit::Ending worst;
  const auto firstLine = [](const std::string& text) { return text.substr(0, text.find('\n')); };
  const auto note = [&](const Error& error) {
    if (endingOf(error) > worst.kind) worst = {endingOf(error), firstLine(error.summary()), firstLine(error.message)};
  };
  const int code = runCli(std::move(arguments), {.in = [&] { return std::move(streams.in); },
                                                 .out = [&](std::string_view text) { *streams.out += text; },
                                                 .err = [&](std::string_view text) { *streams.err += text; },
                                                 .confinedTo = scratch,
                                                 .onError = note});
  if (code == kExitSuccess) return {};
  if (worst.kind == lit::Ending::Kind::success) worst = {lit::Ending::Kind::internal, "it reported no error"};
  worst.reason = concat("assay exited with ", code, ": ", worst.reason);
  return worst;
}

}  // namespace assay
