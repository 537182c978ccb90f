#include "harness/cli/cli.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include <llvm/ADT/ScopeExit.h>
#include <unistd.h>

#include "checkers/diagnostics.h"
#include "harness/cli/backstops.h"
#include "harness/cli/commands/commands.h"
#include "interpreter/value/file.h"
#include "reports/errors.h"

namespace assay {
namespace {

int dispatch(const Arguments& arguments, const Console& console) {
  if (arguments.command == "run") return runCommand(arguments, console);
  if (arguments.command == "print") return printCommand(arguments, console);
  if (arguments.command == "ops") return opsCommand(arguments, console);
  verify(console.confinedTo.empty(), "a RUN line can use assay run, print and ops, but not assay ", arguments.command);
  if (arguments.command == "diff") return diffCommand(arguments, console);
  if (arguments.command == "reduce") return reduceCommand(arguments, console);
  if (arguments.command == "fuzz") return fuzzCommand(arguments, console);
  return arguments.command == "merge" ? mergeCommand(arguments, console) : checkCommand(arguments, console);
}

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
          .errIsTerminal = isatty(STDERR_FILENO) != 0};
}

int runCli(std::vector<std::string> arguments, const Console& console) {
  const llvm::scope_exit restore([limits = ProcessLimits::current()] { limits.apply(); });
  try {
    const std::optional<Arguments> parsed = parseArguments(std::move(arguments), console);
    if (!parsed) return kExitSuccess;
    parsed->limits.apply();
    // The pool watches the time of check and survey, and so of RUN lines.
    std::optional<Watchdog> watchdog;
    if (parsed->paths.empty() && console.confinedTo.empty()) watchdog.emplace(parsed->run.maxSeconds);
    return dispatch(*parsed, console);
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
