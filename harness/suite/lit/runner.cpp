#include "harness/suite/lit/runner.h"

#include <charconv>
#include <filesystem>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <re2/re2.h>

#include "harness/inputs/entry.h"
#include "harness/suite/lit/confinement.h"
#include "interpreter/exec/printout.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/file.h"
#include "interpreter/value/marks.h"

namespace assay::lit {
namespace {

using Words = std::span<const std::string>;

bool isRunner(const std::string& program) {
  static const RE2 kRunner(R"(mlir-(?:cpu-)?runner(?:-\d+)?)", RE2::Latin1);
  return RE2::FullMatch(program, kRunner);
}

bool isOptimizer(const std::string& program) {
  static const RE2 kOptimizer(R"(mlir-opt(?:-\d+)?)", RE2::Latin1);
  return RE2::FullMatch(program, kOptimizer);
}

bool runsProgram(const Command& command) { return isRunner(programWords(command)[0]); }

// In any of the spellings of LLVM's tools. The last one counts.
std::optional<std::string> flagValue(Words words, llvm::StringRef name) {
  std::optional<std::string> value;
  for (size_t i = 1; i < words.size(); ++i) {
    const auto [flag, given] = llvm::StringRef(words[i]).split('=');
    if (!flag.starts_with("-") || flag.ltrim('-') != name) continue;
    value = flag.size() == words[i].size() && i + 1 < words.size() ? words[i + 1] : given.str();
  }
  return value;
}

std::string inputOf(Words words, const std::string& piped) {
  for (size_t i = 1; i < words.size(); ++i) {
    const bool isValue = words[i - 1] == "-o" || words[i - 1] == "-e" || words[i - 1].ends_with("-shared-libs");
    if (!isValue && !words[i].starts_with('-') && llvm::sys::fs::is_regular_file(words[i])) return readFile(words[i]);
  }
  return piped;
}

// The files that a command writes.
std::vector<std::string> outputsOf(const Command& command) {
  std::vector<std::string> paths;
  if (const std::optional<std::string> path = flagValue(programWords(command), "o")) paths.push_back(*path);
  for (const Redirection& redirection : command.redirections) {
    if (redirection.descriptor == 1 && redirection.kind != Redirection::Kind::duplicate)
      paths.push_back(redirection.target);
  }
  return paths;
}

// What mlir-runner prints of the entry's result. It does not look at the entry's type.
std::string resultText(const Tensors& results, const std::string& type) {
  if (type == "void") return "";
  verify(results.size() == 1 && results[0].rank() == 0 && results[0].type().name() == type,
         "mlir-runner is told that the entry gives one ", type, " (--entry-point-result)");
  if (isOpen(results[0])) return concat(kOpenText, "\n");
  if (results[0].type().is(kInteger)) return concat(scalarInteger(results[0]), "\n");
  std::array<char, 32> text{};
  char* end = std::to_chars(text.begin(), text.end(), scalarReal(results[0]), std::chars_format::scientific, 6).ptr;
  return std::string(text.data(), end) + "\n";
}

// A test in which the interpreter is mlir-runner, and an mlir-opt that is not given changes nothing.
class StandIn {
 public:
  // With `replacesAll`, no mlir-opt counts as given.
  StandIn(const Test& test, const ir::Source& source, const CaseOptions& options, bool replacesAll)
      : test_(test), source_(source), options_(options), replacesAll_(replacesAll) {
    for (RunLine& line : std::exchange(test_.lines, {})) {
      if (keeps(line)) test_.lines.push_back(std::move(line));
    }
  }

  bool hasRunner() const { return hasRunner_; }
  // Whether the program had undefined behaviour, or printed something that is left open.
  bool wasOpen() const { return wasOpen_; }

  bool run(CaseResult& result) {
    const bool failedByItself = test_.run(result, {.standIn = std::bind_front(&StandIn::runCommand, this)});
    if (skipsPasses_)
      result.warnings.push_back(
          "the program ran as it is written, since no real mlir-runner ran what the passes make of it");
    for (const int line : leftOut_)
      result.warnings.push_back(concat("the RUN line at line ", line, " needs a real tool, and was left out"));
    return failedByItself;
  }

 private:
  bool standsInFor(const std::string& program) const {
    return isRunner(program) || (isOptimizer(program) && (replacesAll_ || !options_.tools.contains(program)));
  }

  // Only the runner may read what an mlir-opt that changes nothing gives. Some passes are meant to change what it
  // prints.
  bool fits(const Pipeline& pipeline) {
    static const RE2 kChangesMeaning("runtime-verification|approximation|split-input-file", RE2::Latin1);
    bool isUnchanged = false;
    for (const Command& command : pipeline.commands) {
      const std::string& program = programWords(command)[0];
      const auto isUnfaithful = [&](const std::string& word) {
        return llvm::any_of(unchanged_, [&](const std::string& path) { return word.ends_with(path); });
      };
      const bool readsUnchanged =
          isUnchanged || llvm::any_of(command.words, isUnfaithful) ||
          llvm::any_of(llvm::map_range(command.redirections, std::mem_fn(&Redirection::target)), isUnfaithful);
      if (readsUnchanged && !standsInFor(program) && program != "rm") return false;
      if (isOptimizer(program) && RE2::PartialMatch(llvm::join(command.words, " "), kChangesMeaning)) return false;
      isUnchanged = isOptimizer(program) && standsInFor(program);
      if (isUnchanged) llvm::append_range(unchanged_, outputsOf(command));
    }
    return !isUnchanged || !outputsOf(pipeline.commands.back()).empty();
  }

  bool keeps(RunLine& line) {
    std::erase_if(line.absent, [&](const std::string& program) { return standsInFor(program); });
    const auto readsUnwritten = [&](const std::string& path) { return namesPath(line, path); };
    if (line.absent.empty() && llvm::none_of(unwritten_, readsUnwritten) &&
        llvm::all_of(line.pipelines, [&](const Pipeline& pipeline) { return fits(pipeline); })) {
      for (const Pipeline& pipeline : line.pipelines)
        hasRunner_ = hasRunner_ || llvm::any_of(pipeline.commands, runsProgram);
      return true;
    }
    leftOut_.push_back(line.source.line);
    for (const Pipeline& pipeline : line.pipelines) {
      for (const Command& command : pipeline.commands) llvm::append_range(unwritten_, outputsOf(command));
    }
    return false;
  }

  static bool namesPath(const RunLine& line, const std::string& path) {
    return path != "/dev/null" && llvm::any_of(line.pipelines, [&](const Pipeline& pipeline) {
             return llvm::any_of(pipeline.commands, [&](const Command& command) {
               return llvm::any_of(command.words, [&](const std::string& word) { return word.ends_with(path); }) ||
                      std::ranges::count(command.redirections, path, &Redirection::target) > 0;
             });
           });
  }

  std::optional<Ending> runCommand(Words words, Streams& streams) {
    if (!standsInFor(words[0])) return std::nullopt;
    const std::string input = inputOf(words, streams.in);
    if (isRunner(words[0])) return interpret(words, input, streams);
    skipsPasses_ = true;
    if (const std::optional<std::string> path = flagValue(words, "o"); path && *path != "-") {
      verifyWritable(*path, test_.scratch());
      writeFile(*path, input);
    } else {
      *streams.out += input;
    }
    return Ending();
  }

  // The interpreter does not run the llvm dialect, so what was lowered that far is run as it is written.
  Ending interpret(Words words, const std::string& input, Streams& streams) {
    const bool isLowered = input != source_.text && llvm::StringRef(input).contains("llvm.func");
    skipsPasses_ = skipsPasses_ || isLowered;
    const ir::Module module = ir::load(isLowered || input == source_.text ? source_ : ir::Source{"<stdin>", input});
    const ir::Function entry = findEntry(module, flagValue(words, "e").value_or("main"));
    verify(entry.argumentTypes().empty(), "mlir-runner gives @", entry.symbol(), " no arguments");
    std::string printed;
    RunOptions options = options_.run;
    options.print = [&](std::string_view text) { printed += text; };
    Ending ending;
    try {
      const Tensors results = Program(builtinOps()).run(entry, {}, options);
      printed += resultText(results, flagValue(words, "entry-point-result").value_or("f32"));
    } catch (const Error& error) {
      wasOpen_ = wasOpen_ || error.kind == ErrorKind::undefined;
      if (error.kind != ErrorKind::runtime || error.isOptional) throw;
      // Compiled code prints a failed assertion's message, and aborts.
      printed += error.message + "\n";
      *streams.err += error.diagnostic();
      ending = {Ending::Kind::crash, concat(words[0], " aborts: ", error.summary())};
    }
    wasOpen_ = wasOpen_ || llvm::StringRef(printed).contains(kOpenText);
    *streams.out += printed;
    return ending;
  }

  Test test_;
  const ir::Source& source_;
  const CaseOptions& options_;
  bool replacesAll_;
  std::vector<std::string> unchanged_;  // files that hold a program which passes should have changed
  std::vector<std::string> unwritten_;  // by the lines that are left out
  std::vector<int> leftOut_;
  bool hasRunner_ = false;
  bool skipsPasses_ = false;
  bool wasOpen_ = false;
};

}  // namespace

std::vector<std::pair<std::string, std::string>> runnerLibraries(const CaseOptions& options) {
  namespace fs = std::filesystem;
  fs::path folder;
  std::error_code code;
  for (const auto& [name, words] : options.tools) {
    if (isRunner(name)) folder = fs::canonical(words[0], code).parent_path().parent_path() / "lib";
  }
  std::vector<std::pair<std::string, std::string>> values;
  for (const char* name : {"runner_utils", "c_runner_utils", "float16_utils", "apfloat_wrappers", "async_runtime"}) {
    fs::path library = folder / concat("libmlir_", name, ".so");
    // Without its development package, a library has only the name with its version.
    if (!folder.empty() && !fs::exists(library, code)) {
      for (const fs::directory_entry& file : fs::directory_iterator(folder, code)) {
        if (file.path().string().starts_with(library.string() + ".")) library = file.path();
      }
    }
    values.emplace_back(concat("%mlir_", name), library.string());
    values.emplace_back(concat("%native_mlir_", name), library.string());
  }
  return values;
}

bool runWithRunner(const Test& test, const ir::Source& source, const CaseOptions& options, CaseResult& result) {
  const bool lacksRunner =
      llvm::any_of(test.lines, [](const RunLine& line) { return llvm::any_of(line.absent, isRunner); });
  StandIn standIn(test, source, options, !lacksRunner);
  if (!standIn.hasRunner()) return test.run(result);
  if (lacksRunner) return standIn.run(result);
  CaseResult interpreted = result;
  const bool failedByItself = test.run(result);
  if (result.status != Status::pass) return failedByItself;
  standIn.run(interpreted);
  if (!standIn.wasOpen() || interpreted.status == Status::pass) return false;
  interpreted.reason = "the real tools pass it, but on what the program leaves open: " + interpreted.reason;
  interpreted.warnings = result.warnings;
  result = std::move(interpreted);
  return false;
}

}  // namespace assay::lit
