#include "harness/fuzz/campaign/bug_report.h"

#include <llvm/ADT/StringExtras.h>

#include "harness/engines/shell.h"
#include "harness/fuzz/campaign/pipeline.h"
#include "harness/inputs/entry.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/file.h"
#include "interpreter/value/literal.h"

namespace assay::fuzz {
namespace {

// Markdown shows such a block as it is, whatever it holds.
std::string section(std::string_view heading, llvm::StringRef text) {
  std::string block = concat("\n## ", heading, "\n\n");
  for (const llvm::StringRef line : llvm::split(text.trim("\n"), '\n')) {
    for (const llvm::StringRef part : llvm::split(line, '\r')) block += concat("    ", std::string_view(part), "\n");
  }
  return block;
}

std::string commandOf(const Passes& passes) {
  std::string command;
  for (const std::shared_ptr<Pass>& pass : passes) {
    const bool isFirst = command.empty();
    if (!isFirst) command += " |";
    for (const std::string& word : splitWords(pass->name()))
      command += concat(command.empty() ? "" : " ", shellQuoted(word));
    if (isFirst) command += " <\"$here/program.mlir\"";
  }
  return command;
}

class Writer {
 public:
  Writer(const std::string& folder, const Tensors& inputs, const RunOptions& run)
      : folder_(folder), inputs_(inputs), run_(run) {}

  // Adds a script that runs the program, from the first of the engines that takes it.
  void addRun(const std::string& name, ir::Function entry, const std::vector<Engine*>& engines) {
    for (Engine* engine : engines) {
      const std::string script = engine->script(entry, inputs_, run_);
      if (script.empty()) continue;
      writeFile(concat(folder_, "/", name, ".py"), script);
      commands += concat("echo ", name, ":\n\"${PYTHON:-python3}\" \"$here/", name, ".py\"\n");
      results += concat(name, ".py, on ", engine->version(), ":\n", resultsOf(*engine, entry));
      return;
    }
  }

  std::string commands;
  std::string results;

 private:
  std::string resultsOf(Engine& engine, ir::Function entry) const {
    try {
      std::string text;
      for (const Tensor& result : engine.run(entry, inputs_, run_)) text += concat("  ", literalText(result), "\n");
      return text;
    } catch (const Error& error) {
      return concat("  ", error.message, "\n");
    }
  }

  const std::string& folder_;
  const Tensors& inputs_;
  const RunOptions& run_;
};

std::optional<ir::Module> afterPasses(const std::string& text, const Suspect& suspect) {
  try {
    ir::Module after = ir::load({"<pass>", Recalled(suspect.passes).rewrite(text, suspect.run)});
    findEntry(after, "");
    return after;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void writeBugReport(const std::string& folder, const std::string& title, ir::Function entry, const Failure& failure,
                    const Suspect& suspect, const std::vector<Engine*>& witnesses) {
  const std::string program = ir::standaloneText(entry);
  writeFile(folder + "/program.mlir", program);
  Writer writer(folder, failure.inputs, suspect.run);
  std::string versions;
  if (suspect.backend != nullptr) {
    versions = concat(suspect.backend->name(), ": ", suspect.backend->version(), "\n");
    writer.addRun("run", entry, {suspect.backend});
  } else {
    for (const std::shared_ptr<Pass>& pass : suspect.passes)
      versions += concat(pass->name(), ": ", pass->version(suspect.run), "\n");
    writer.commands = commandOf(suspect.passes) + "\n";
    const bool givesProgram =
        failure.finding.kind != FindingKind::passFailure && failure.finding.kind != FindingKind::hang;
    if (const std::optional<ir::Module> after = givesProgram ? afterPasses(program, suspect) : std::nullopt) {
      writer.addRun("before", entry, witnesses);
      writer.addRun("after", findEntry(*after, ""), witnesses);
    }
  }
  std::string report = "# A bug that a fuzzer found\n" + section("Summary", title) +
                       section("The right and the wrong value", failure.text) +
                       section("The program, as in program.mlir", program);
  std::string inputs;
  for (const Tensor& input : failure.inputs) inputs += literalText(input) + "\n";
  if (!inputs.empty()) report += section("Its inputs", inputs);
  if (!writer.commands.empty()) {
    writeFile(folder + "/show.sh", "#!/bin/sh\nhere=$(dirname \"$0\")\n" + writer.commands);
    report += section("The commands, as in show.sh", writer.commands);
  }
  if (!writer.results.empty()) report += section("What the scripts give", writer.results);
  writeFile(folder + "/README.md", report + section("Versions", versions + "assay: " ASSAY_VERSION));
}

}  // namespace assay::fuzz
