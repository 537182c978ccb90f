#include "harness/cli/commands/modules.h"

#include "checkers/diagnostics.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"
#include "reports/errors.h"

namespace assay {
namespace {

// With an entry named and several modules in the file, the module that defines it is the program.
ir::Source partWithEntry(const ir::Source& whole, const std::string& entry) {
  if (entry.empty()) return whole;
  std::vector<ir::Source> parts = ir::splitSource(whole);
  const std::string header = concat(entry.starts_with('@') ? "" : "@", entry, "(");
  std::erase_if(parts, [&](const ir::Source& part) { return part.text.find(header) == std::string_view::npos; });
  return parts.size() == 1 ? parts[0] : whole;
}

}  // namespace

int withModules(const Arguments& arguments, const Console& console,
                const std::function<void(const ir::Module&)>& visit) {
  const bool isPiped = arguments.program == "-";
  const auto choosePart = [&](const ir::Source& whole) { return partWithEntry(whole, arguments.entry); };
  if (!isPiped && !arguments.splitInputFile && !arguments.verifyDiagnostics) {
    visit(ir::loadFile(arguments.program, choosePart));
    return kExitSuccess;
  }
  const std::string text = isPiped ? console.in() : readFile(arguments.program);
  const ir::Source whole{isPiped ? "<stdin>" : arguments.program, text};
  const std::vector<ir::Source> parts =
      arguments.splitInputFile ? ir::splitSource(whole) : std::vector{choosePart(whole)};
  int code = kExitSuccess;
  for (const ir::Source& part : parts) {
    if (&part != parts.data()) console.out("// -----\n");
    std::vector<Error> errors;
    try {
      visit(ir::load(part));
    } catch (...) {
      errors.push_back(currentError());
    }
    if (arguments.verifyDiagnostics) errors = verifyDiagnostics(part, std::move(errors));
    for (const Error& error : errors) {
      console.err(reports::diagnosticOf(error));
      if (code == kExitSuccess) code = exitCodeOf(error.kind);
    }
  }
  return code;
}

}  // namespace assay
