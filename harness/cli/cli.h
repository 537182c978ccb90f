// The command line.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/suite/lit/ending.h"
#include "interpreter/value/error.h"

namespace assay {

enum ExitCode : uint8_t {
  kExitSuccess = 0,
  kExitFinding = 1,
  kExitUsage = 2,
  kExitUnsupported = 3,
  kExitLimit = 4,
  kExitInconclusive = 5,
  kExitInternal = 70,
  kExitInterrupted = 130,
};

ExitCode exitCodeOf(ErrorKind kind);

// A command's standard streams.
struct Console {
  std::function<std::string()> in;
  std::function<void(std::string_view)> out;
  std::function<void(std::string_view)> err;
  bool outIsTerminal = false;
  bool errIsTerminal = false;
  bool endsWithCommand = false;  // as the process does
  // Set for a RUN line, which may start no program and may write only under this folder.
  std::string confinedTo;
  std::function<void(const Error&)> onError;  // sees each error that is printed

  void report(const Error& error) const;
  // Leaves it to the end of the process, if that comes next. Taking a large program apart is a sixth of its run.
  void discard(std::shared_ptr<const void> object) const;
};

Console systemConsole();

// `arguments` lack the program's name. Errors are printed, not thrown.
int runCli(std::vector<std::string> arguments, const Console& console);

// The same for a RUN line, in process: a lit::AssayCommand.
lit::Ending runForRunLine(std::vector<std::string> arguments, lit::Streams& streams, const std::string& scratch);

}  // namespace assay
