#include "harness/cli/arguments.h"

#include <CLI/CLI.hpp>

#include "harness/engines/home.h"
#include "harness/engines/stack.h"
#include "interpreter/read/source.h"
#include "interpreter/read/split.h"
#include "interpreter/value/file.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

// An option that takes one value each time it is given. The value is never split, whatever brackets or commas it has.
CLI::Option* addRepeated(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                         const std::string& help) {
  return command.add_option(name, help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&values](const std::string& value) { values.push_back(value); });
}

// CLI11's own would spell out the largest double.
std::string positive(const std::string& word) {
  return std::strtod(word.c_str(), nullptr) > 0 ? "" : word + " is not a positive number";
}

void addLimit(CLI::App& command, const std::string& name, int64_t& value, const std::string& help,
              int64_t most = INT64_MAX / 2) {
  command.add_option(name, value, help)
      ->check(CLI::Range(int64_t{1}, most).description(""))
      ->capture_default_str()
      ->group("Limits");
}

void addLoadLimits(CLI::App& command, Arguments& arguments) {
  command.add_option("--timeout", arguments.run.maxSeconds, "Seconds for one run, case or load")
      ->check(positive)
      ->capture_default_str()
      ->group("Limits");
  addLimit(command, "--max-file-bytes", arguments.limits.fileBytes, "Size of a file that is read");
  addLimit(command, "--max-nesting", arguments.limits.nesting, "Depth of brackets in a program", kMostNesting);
}

void addCpuOptions(CLI::App& command, math::CpuUse& cpu) {
  command.add_option("--threads", cpu.threads, "For a large contraction; one for each core by default")
      ->check(CLI::Range(1, 1024).description(""))
      ->group("Limits");
  command.add_flag_callback(
             "--no-avx2", [&cpu] { cpu.avx2 = false; }, "Do not use AVX2, which changes no result")
      ->group("Limits");
}

void addRunOptions(CLI::App& command, Arguments& arguments) {
  addCpuOptions(command, arguments.limits.cpu);
  command.add_option("--seed", arguments.run.seed, "For generated inputs and unseeded random ops")
      ->capture_default_str();
  addLimit(command, "--max-steps", arguments.run.maxSteps, "Ops in one run");
  addLimit(command, "--max-call-depth", arguments.run.maxCallDepth, "Depth of calls", kMostCallDepth);
  addLimit(command, "--max-tensor-bytes", arguments.limits.tensor.bytes, "Size of one tensor");
  addLimit(command, "--max-rank", arguments.limits.tensor.rank, "Rank of a tensor", kMostRank);
  addLoadLimits(command, arguments);
}

void addProgram(CLI::App& command, Arguments& arguments) {
  command.add_option("PROGRAM", arguments.program, "MLIR text or bytecode; - is standard input")->required();
  // Each takes a value only after `=`, as in MLIR's tools. CLI11 reads a flag without one as "true".
  const auto addSwitch = [&](const char* name, std::function<void(const std::string&)> take, const char* help) {
    command.add_flag(name)->description(help)->each(std::move(take));
  };
  addSwitch(
      "--split-input-file",
      [&](const std::string& value) { arguments.splitMarker = value == "true" ? ir::kSplitMarker : value; },
      "Take each part between `// -----` markers, or those after =, by itself");
  addSwitch(
      "--verify-diagnostics",
      [&](const std::string& value) {
        verify(value == "true" || value == "all" || value == "only-expected",
               "--verify-diagnostics takes =all or =only-expected, got ", value);
        arguments.verification = value == "only-expected" ? Verification::onlyExpected : Verification::all;
      },
      "Hold errors against expected-error comments; =only-expected allows others");
}

void addReporting(CLI::App& command, Arguments& arguments) {
  const auto add = [&](const std::string& name, std::string& value, const std::string& type, const std::string& help) {
    return command.add_option(name, value, help)->type_name(type)->group("Reporting");
  };
  add("--report", arguments.report, "FILE.json", "Write the JSON report");
  add("--junit", arguments.junit, "FILE.xml", "Write JUnit XML");
  add("--html", arguments.html, "FILE.html", "Write one self-contained page");
  CLI::Option* baseline = add("--baseline", arguments.baseline, "FILE", "Succeed when every status is the one listed");
  command.add_flag("--update-baseline", arguments.updateBaseline, "Rewrite the baseline from this run")
      ->needs(baseline)
      ->group("Reporting");
  add("--filter", arguments.filter, "REGEX", "Only the cases whose id contains a match");
  add("--shard", arguments.shard, "I/N", "Only the I-th of N shards, from 1");
  command.add_option("-j,--jobs", arguments.jobs, "Worker processes; one for each core by default")
      ->check(CLI::Range(1, 1024).description(""))
      ->group("Reporting");
}

void defineRun(CLI::App& command, Arguments& arguments) {
  addProgram(command, arguments);
  command.add_option("--entry", arguments.entry, "The function to run; @main or the only public one by default");
  addRepeated(command, "--input", arguments.inputs, "A .npy file or an MLIR literal, once for each argument")
      ->type_name("VALUE");
  command.add_option("--output-dir", arguments.outputDir, "Write output_N.npy there instead of printing")
      ->type_name("DIR");
  command.add_flag("--trace-shapes", arguments.traceShapes, "Print the program with the shapes that were seen");
  command.add_option("--trace", arguments.trace, "Write the shapes that were seen")->type_name("FILE.json");
  command.add_option("--shapes", arguments.shapes, "What a shape that contradicts its declared type is")
      ->check(CLI::IsMember({"error", "warn"}));
  command.add_option("--repeat", arguments.repeat, "Run N times from fresh state, for timing")->check(positive);
  addRunOptions(command, arguments);
}

void addComparing(CLI::App& command, Arguments& arguments) {
  command.add_option("--floats", arguments.floats, "With ieee, differences that need NaN, infinity or -0 fail too")
      ->check(CLI::IsMember({"finite", "ieee"}))
      ->capture_default_str();
  command.add_flag("--uninterpreted", arguments.uninterpreted, "Let unknown ops be functions whose calls are compared");
}

void defineDiff(CLI::App& command, Arguments& arguments) {
  command.add_option("BEFORE", arguments.program, "A program, or a folder of IR dumps; - is standard input")
      ->required();
  CLI::Option* after = command.add_option("AFTER", arguments.after, "A program, or a folder of IR dumps");
  CLI::Option* pass =
      addRepeated(command, "--pass", arguments.passes, "Reads MLIR and writes AFTER; several run one after another")
          ->type_name("COMMAND")
          ->excludes(after);
  command.add_option("--backend", arguments.backend, "Compare with this backend's run of the program")
      ->type_name("NAME")
      ->excludes(after, pass);
  command.add_option("--entry", arguments.entry, "The function to compare; all public ones by default");
  addRepeated(command, "--input", arguments.inputs, "A .npy file or an MLIR literal, once for each argument")
      ->type_name("VALUE");
  addComparing(command, arguments);
  command.add_option("--repro", arguments.repro, "Write a finding as a case")->type_name("FILE.mlir");
  command.add_option("--report", arguments.report, "Write the JSON report")->type_name("FILE.json");
  addRunOptions(command, arguments);
}

void defineReduce(CLI::App& command, Arguments& arguments) {
  command.add_option("PROGRAM", arguments.program, "MLIR text or bytecode; - is standard input")->required();
  CLI::Option* pass = addRepeated(command, "--pass", arguments.passes, "Reads MLIR and writes it wrongly, or fails")
                          ->type_name("COMMAND");
  CLI::Option* backend =
      command.add_option("--backend", arguments.backend, "Runs the program wrongly")->type_name("NAME")->excludes(pass);
  command.add_option("--test", arguments.test, "Gets a file name, and exits 0 while the bug shows")
      ->type_name("COMMAND")
      ->excludes(pass, backend);
  command.add_option("--output", arguments.output, "Write the reduced case")->type_name("FILE.mlir")->required();
  command.add_option("--entry", arguments.entry, "The function to reduce; @main or the only public one by default");
  addRepeated(command, "--input", arguments.inputs, "A .npy file or an MLIR literal, once for each argument")
      ->type_name("VALUE");
  command.add_option("--floats", arguments.floats, "With ieee, differences that need NaN, infinity or -0 fail too")
      ->check(CLI::IsMember({"finite", "ieee"}))
      ->capture_default_str();
  addLimit(command, "--max-trials", arguments.maxTrials, "Smaller programs that are tried");
  addRunOptions(command, arguments);
}

void defineFuzz(CLI::App& command, Arguments& arguments) {
  command.add_option("--dialect", arguments.dialect, "Of the generated programs")
      ->check(CLI::IsMember({"tf", "stablehlo"}))
      ->required();
  CLI::Option* pass =
      addRepeated(command, "--pass", arguments.passes, "Reads MLIR and writes MLIR")->type_name("COMMAND");
  command.add_option("--backend", arguments.backend, "Runs the programs")->type_name("NAME")->excludes(pass);
  addRepeated(command, "--mutate", arguments.paths, "Change the cases there instead of generating")->type_name("PATH");
  addRepeated(command, "--type", arguments.types, "Generate only such elements, as f32")->type_name("NAME");
  command.add_option("--count", arguments.count, "Programs to try, each with the next seed")
      ->check(positive)
      ->capture_default_str();
  command.add_option("--output-dir", arguments.outputDir, "Write the failures there")->type_name("DIR")->required();
  command.add_option("--floats", arguments.floats, "With ieee, programs hold NaN, infinity and -0 too")
      ->check(CLI::IsMember({"finite", "ieee"}))
      ->capture_default_str();
  addLimit(command, "--max-trials", arguments.maxTrials, "Smaller programs that are tried for each failure");
  addRunOptions(command, arguments);
}

void defineSurvey(CLI::App& command, Arguments& arguments) {
  command.add_option("PATH", arguments.paths, "Files, and folders to search")->required();
  addReporting(command, arguments);
  addRunOptions(command, arguments);
  addLimit(command, "--max-memory-bytes", arguments.maxMemoryBytes, "Memory of one worker or tool");
}

void defineCheck(CLI::App& command, Arguments& arguments) {
  defineSurvey(command, arguments);
  addRepeated(command, "--tool", arguments.tools, "Let RUN lines start COMMAND under NAME")->type_name("NAME=COMMAND");
  addRepeated(command, "--feature", arguments.features, "A feature for REQUIRES, UNSUPPORTED and XFAIL")
      ->type_name("NAME");
  command.add_flag("--diff", arguments.diff,
                   "Also compare each pass that a RUN line pipes into FileCheck with its input");
  addComparing(command, arguments);
  command.add_option("--backend", arguments.backend, "Run the cases on an adapter, or on NAME=COMMAND")
      ->type_name("NAME")
      ->excludes("--diff");
}

void defineMerge(CLI::App& command, Arguments& arguments) {
  command.add_option("REPORT", arguments.paths, "The JSON report of each shard or backend")->required();
  addReporting(command, arguments);
}

void definePrint(CLI::App& command, Arguments& arguments) {
  addProgram(command, arguments);
  addLoadLimits(command, arguments);
}

void defineOps(CLI::App& command, Arguments& arguments) { command.add_flag("--json", arguments.json, "Print JSON"); }

struct Command {
  const char* name;
  const char* help;
  const char* example;
  void (*define)(CLI::App&, Arguments&);
};

constexpr std::array<Command, 9> kCommands{{
    {"run", "Run a program and print its results", "run add.mlir --input x.npy --input 'dense<1> : tensor<i32>'",
     defineRun},
    {"check", "Run cases and judge them", "check corpus --report report.json", defineCheck},
    {"survey", "Run every function on generated inputs", "survey tests --html survey.html", defineSurvey},
    {"diff", "Tell whether two programs compute the same", "diff model.mlir --pass 'tf-opt -canonicalize'", defineDiff},
    {"reduce", "Shrink a failing program to a small case", "reduce model.mlir --backend xla --output bug.mlir",
     defineReduce},
    {"fuzz", "Test a pass or backend on random programs", "fuzz --dialect stablehlo --backend xla --output-dir found",
     defineFuzz},
    {"merge", "Join the reports of shards or backends", "merge shard-*.json --junit all.xml", defineMerge},
    {"print", "Print a program in generic form", "print model.mlirbc", definePrint},
    {"ops", "List the supported ops", "ops --json", defineOps},
}};

std::string overview() {
  std::string text = "Examples:\n";
  for (const Command& command : kCommands) text += concat("  assay ", command.example, "\n");
  return concat(text, "\nassay COMMAND --help lists a command's flags.\nThe folders docs, corpus and scripts are in ",
                homeFolder());
}

[[noreturn]] void refuseCommand(std::string_view word) {
  if (word == "import") invalid("a model is imported by ", homeFolder(), "/scripts/import");
  std::vector<std::string> names;
  for (const Command& command : kCommands) names.emplace_back(command.name);
  const std::string meant = suggestion(word, names);
  invalid("there is no command ", quoted(word), meant.empty() ? "; see assay --help" : meant);
}

// A mistyped flag comes before any other complaint, since it may be why a required one is missing.
void refuseUnknownFlags(const CLI::App& command, const std::string& hint) {
  for (const std::string& word : command.remaining()) {
    if (!word.starts_with('-') || word == "-" || word == "--") continue;
    std::vector<std::string> flags;
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    }
    const std::string typed = word.substr(0, word.find('='));
    const std::string meant = suggestion(typed, flags);
    invalid("there is no flag ", typed, meant.empty() ? hint : meant);
  }
}

// Defining options is a good part of a small case, so only the command in use gets them, once for all its RUN lines.
struct Parser {
  explicit Parser(const Command* inUse) {
    app.set_version_flag("--version", std::string("assay ") + kVersion);
    app.require_subcommand(1);
    for (const Command& command : kCommands) {
      CLI::App* subcommand = app.add_subcommand(command.name, command.help);
      if (&command == inUse) command.define(*subcommand->footer(concat("Example: assay ", command.example)), arguments);
    }
    if (inUse == kCommands.end()) app.footer(overview());
  }

  CLI::App app{"A reference interpreter and conformance harness for tensor MLIR.", "assay"};
  Arguments arguments;
};

}  // namespace

ProcessLimits ProcessLimits::current() { return {tensorLimits(), fileSizeLimit(), ir::nestingLimit(), math::cpuUse()}; }

void ProcessLimits::apply() const {
  tensorLimits() = tensor;
  fileSizeLimit() = fileBytes;
  ir::nestingLimit() = nesting;
  math::cpuUse() = cpu;
}

std::optional<Arguments> parseArguments(std::vector<std::string> words, const Console& console) {
  const auto* command = std::ranges::find(kCommands, words.empty() ? "" : words[0], &Command::name);
  static std::map<const Command*, Parser> parsers;
  auto& [app, arguments] = parsers.try_emplace(command, command).first->second;
  arguments = {.command = command == kCommands.end() ? "" : command->name};
  if (!words.empty() && arguments.command.empty() && !words[0].starts_with('-')) {
    refuseCommand(words[0]);
  }
  // RUN lines spell these as MLIR's tools allow.
  for (std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    if (name == "-split-input-file" || name == "-verify-diagnostics") word.insert(0, "-");
  }
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    console.out(app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    console.out(concat(version.what(), "\n"));
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const std::string hint = concat("; see assay ", arguments.command, arguments.command.empty() ? "" : " ", "--help");
    refuseUnknownFlags(arguments.command.empty() ? app : *app.get_subcommand(arguments.command), hint);
    invalid(error.what(), hint);
  }
  return arguments;
}

}  // namespace assay
