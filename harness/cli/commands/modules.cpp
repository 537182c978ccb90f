#include "harness/cli/commands/modules.h"

#include "checkers/diagnostics.h"
#include "interpreter/value/file.h"
#include "reports/errors.h"

namespace assay {
namespace {

// With an entry named and several modules in the file, the module that defines it is the program.
std::vector<ir::Source> partsToLoad(const ir::Source& whole, const Arguments& arguments) {
  std::vector<ir::Source> parts = ir::splitSource(whole);
  if (arguments.splitInputFile) return parts;
  const std::string header = concat(arguments.entry.starts_with('@') ? "" : "@", arguments.entry, "(");
  std::erase_if(parts, [&](const ir::Source& part) { return part.text.find(header) == std::string_view::npos; });
  return !arguments.entry.empty() && parts.size() == 1 ? parts : std::vector{whole};
}

}  // namespace

int withModules(const Arguments& arguments, const Console& console,
                const std::function<void(const ir::Module&)>& visit) {
  const bool isPiped = arguments.program == "-";
  const std::string text = isPiped ? console.in() : readFile(arguments.program);
  const std::vector<ir::Source> parts = partsToLoad({isPiped ? "<stdin>" : arguments.program, text}, arguments);
  int code = kExitSuccess;
  for (const ir::Source& part : parts) {
    if (&part != parts.data()) console.out("// -----\n");
    std::vector<Error> errors;
    try {
      visit(ir::Module(part));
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
