#include "harness/cli/commands/modules.h"

#include "checkers/diagnostics.h"
#include "harness/engines/models.h"
#include "interpreter/read/load.h"
#include "interpreter/read/split.h"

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

std::vector<ir::Source> splitParts(const ir::Source& whole, const std::string& marker, const Console& console) {
  ir::Split split = ir::splitAtMarker(whole, marker);
  for (const int line : split.nearMisses)
    console.err(concat(whole.file, ":", line, ": warning: near miss with file split marker\n"));
  return std::move(split.parts);
}

}  // namespace

void ProgramArguments::define(Flags& flags) {
  flags.add("PROGRAM", path, "A program or a model; - is standard input").required();
  flags.addSwitch(
      "--split-input-file",
      [this](const std::string& value) { splitMarker = value == "true" ? ir::kSplitMarker : value; },
      "Take each part between `// -----` markers, or those after =, by itself");
  const auto takeVerification = [this](const std::string& value) {
    verify(value == "true" || value == "all" || value == "only-expected",
           "--verify-diagnostics takes =all or =only-expected, got ", value);
    verification = value == "only-expected" ? Verification::onlyExpected : Verification::all;
  };
  flags.addSwitch("--verify-diagnostics", takeVerification,
                  "Hold errors against expected-error comments; =only-expected allows others");
}

ir::Source openArgument(const std::string& path, const Console& console) {
  if (path == "-") return ir::sourceOf("<stdin>", console.in());
  return console.confinedTo.empty() ? openProgram(path) : ir::openFile(path);
}

int withModules(const ProgramArguments& arguments, const Console& console,
                const std::function<void(const ir::Source&, const ir::Module&)>& visit) {
  const auto choosePart = [&](const ir::Source& whole) { return partWithEntry(whole, arguments.entry); };
  const ir::Source whole = openArgument(arguments.path, console);
  if (arguments.isWhole()) {
    const auto module = std::make_shared<const ir::Module>(ir::load(whole, choosePart));
    visit(whole, *module);
    console.discard(module);
    return kExitSuccess;
  }
  const std::vector<ir::Source> parts = arguments.splitMarker.empty()
                                            ? std::vector{choosePart(whole)}
                                            : splitParts(whole, arguments.splitMarker, console);
  int code = kExitSuccess;
  for (const ir::Source& part : parts) {
    if (&part != parts.data()) console.out("// -----\n");
    std::vector<Error> errors;
    try {
      visit(part, ir::load(part));
    } catch (...) {
      errors.push_back(currentError());
    }
    errors = verifyDiagnostics(part, std::move(errors), arguments.verification);
    for (const Error& error : errors) {
      console.report(error);
      if (code == kExitSuccess) code = exitCodeOf(error.kind);
    }
  }
  return code;
}

}  // namespace assay
