#include "harness/cli/dispatch.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/ScopeExit.h>

#include "harness/cli/backstops.h"
#include "harness/cli/commands/commands.h"
#include "harness/engines/home.h"
#include "interpreter/value/archive.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

struct Row {
  enum class Use : uint8_t {
    inRunLines,  // too
    alone,
    withWorkers,  // whose time the pool watches, or with no run at all
  };

  std::string_view name;
  const char* help;
  const char* example;
  std::unique_ptr<Subcommand> (*make)();
  Use use;
};
using enum Row::Use;

constexpr std::array<Row, 10> kCommands{{
    {"run", "Run a program and print its results", "run add.mlir --input x.npy --input 'dense<1> : tensor<i32>'",
     runCommand, inRunLines},
    {"check", "Run cases and judge them", "check corpus --report report.json", checkCommand, withWorkers},
    {"survey", "Run every function on generated inputs", "survey tests --html survey.html", surveyCommand, withWorkers},
    {"diff", "Tell whether two programs compute the same", "diff model.mlir --pass 'tf-opt -canonicalize'", diffCommand,
     alone},
    {"record", "Write a case from a program, inputs and a backend",
     "record model.tflite --input x.npy --backend tflite --output case", recordCommand, alone},
    {"reduce", "Shrink a failing program to a small case", "reduce model.mlir --backend xla --output bug.mlir",
     reduceCommand, alone},
    {"fuzz", "Test a pass or backend on random programs", "fuzz --dialect stablehlo --backend xla --output-dir found",
     fuzzCommand, alone},
    {"merge", "Join the reports of shards or backends", "merge shard-*.json --junit all.xml", mergeCommand,
     withWorkers},
    {"print", "Print a program in generic form", "print model.mlirbc", printCommand, inRunLines},
    {"ops", "List the supported ops", "ops --json", opsCommand, inRunLines},
}};

constexpr size_t kNameWidth = 10;

std::string overview() {
  std::string text =
      "A reference interpreter and conformance harness for tensor MLIR.\nUsage: assay COMMAND [FLAG...]\n"
      "       assay --version\n\nCommands:\n";
  for (const Row& row : kCommands)
    text += concat("  ", row.name, std::string(kNameWidth - row.name.size(), ' '), row.help, "\n");
  text += "\nExamples:\n";
  for (const Row& row : kCommands) text += concat("  assay ", row.example, "\n");
  return concat(text, "\nassay COMMAND --help lists a command's flags.\nThe folders docs, corpus and scripts are in ",
                homeFolder(), "\n");
}

std::string answerWithoutCommand(const std::string& word) {
  if (word == "--help" || word == "-h") return overview();
  if (word == "--version") return "assay " ASSAY_VERSION "\n";
  if (word == "import")
    invalid("every command takes a model as it is; ", homeFolder(), "/scripts/import writes it as text");
  verify(!word.empty(), "a command is required; see assay --help");
  std::vector<std::string> names{"--help", "--version"};
  for (const Row& row : kCommands) names.emplace_back(row.name);
  const std::string meant = suggestion(word, names);
  invalid("there is no ", word.starts_with('-') ? "flag " + word : concat("command ", quoted(word)),
          meant.empty() ? "; see assay --help" : meant);
}

// Further files may follow the value of --input. Their suffix tells them from a program.
void repeatInputFlags(std::vector<std::string>& words) {
  for (size_t i = 1; i < words.size() && words[i - 1] != "--"; ++i) {
    const bool followsValue = words[i - 1].starts_with("--input=") || (i > 1 && words[i - 2] == "--input");
    if (followsValue && !words[i].starts_with('-') && hasArraySuffix(words[i])) words[i].insert(0, "--input=");
  }
}

// Defining flags is a good part of a small case, so a command gets them once for all its RUN lines.
struct Defined {
  explicit Defined(const Row& row) : command(row.make()), flags(std::string(row.name), row.help, row.example) {
    command->define(flags);
  }

  std::unique_ptr<Subcommand> command;
  Flags flags;
};

}  // namespace

int dispatch(std::vector<std::string> words, const Console& console) {
  const std::string name = words.empty() ? "" : words[0];
  const auto* row = std::ranges::find(kCommands, name, &Row::name);
  if (row == kCommands.end()) {
    console.out(answerWithoutCommand(name));
    return kExitSuccess;
  }
  const bool isRunLine = !console.confinedTo.empty();
  verify(!isRunLine || row->use == inRunLines, "a RUN line can use assay run, print and ops, but not assay ", name);
  // RUN lines spell these as MLIR's tools allow.
  for (std::string& word : words) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag == "-split-input-file" || flag == "-verify-diagnostics") word.insert(0, "-");
  }
  repeatInputFlags(words);

  static std::map<const Row*, Defined> defined;
  auto& [command, flags] = defined.try_emplace(row, *row).first->second;
  command->reset();
  if (!flags.parse({words.begin() + 1, words.end()})) {
    console.out(flags.help());
    return kExitSuccess;
  }
  const llvm::scope_exit restore([limits = ProcessLimits::current()] { limits.apply(); });
  command->limits().process.apply();
  std::optional<Watchdog> watchdog;
  if (row->use != withWorkers && !isRunLine) watchdog.emplace(command->limits().run.maxSeconds);
  return command->run(flags, console);
}

}  // namespace assay
