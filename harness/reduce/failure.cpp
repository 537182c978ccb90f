#include "harness/reduce/failure.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <re2/re2.h>

#include "harness/diff/compare.h"
#include "harness/diff/counterexample.h"
#include "harness/engines/passes.h"
#include "harness/engines/shell.h"
#include "harness/engines/tool.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/search.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/file.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

// The first line, and the first later one that tells of a fault, or else the second.
std::string patternOf(const std::string& message) {
  static const RE2 kFault(R"((?i)\n(.*(?:error|assert|check failed|fatal).*))");
  static const RE2 kSecond(R"(\n(.*))");
  static const RE2 kParticular(R"(\S*/\S*|tensor<\S*|\[[^\]]*\]|%[\w.]+|0x[[:xdigit:]]+|-?\d+)");
  std::string later;
  if (!RE2::PartialMatch(message, kFault, &later)) RE2::PartialMatch(message, kSecond, &later);
  std::string pattern = concat(message.substr(0, message.find('\n')), later.empty() ? "" : ": ", later);
  RE2::GlobalReplace(&pattern, kParticular, "_");
  return pattern;
}

std::vector<std::string> commandWords(const std::string& command) {
  std::vector<std::string> words = splitWords(command);
  verify(!words.empty(), "the command is empty");
  const std::optional<std::string> program = findProgram(words[0]);
  verify(program.has_value(), "there is no program ", words[0]);
  return words;
}

Tensors plainInputs(Tensors inputs) {
  for (Tensor& input : inputs) {
    if (input.type().storage() == Storage::handle) input = ir::parseLiteral(literalText(input));
  }
  return inputs;
}

Tensors anyInputs(ir::Function entry, const RunOptions& options) {
  Tensors inputs;
  const std::vector<size_t> positions = inputPositions(builtinOps(), entry);
  for (const size_t i : positions) {
    if (const ir::Attribute input = entry.argumentAttribute(i, "assay.input"))
      inputs.push_back(ir::literalValue(input));
  }
  if (inputs.size() == positions.size()) return inputs;
  InputSearch search(entry, options);
  search.findFirst();
  return plainInputs(search.blueprint().build(search.best()));
}

Trial oracleTrial(ir::Function entry, const Tensors& inputs, const RunOptions& options) {
  Trial trial{.inputs = adoptInputs(entry, inputs)};
  trial.before = Subject(entry, builtinOps()).run(adoptInputs(entry, inputs), options);
  if (trial.before.error) throw Error(*trial.before.error);
  return trial;
}

Failure withCase(Failure failure, const Trial& trial, ir::Function entry) {
  const std::string repro = reproText(trial, entry, entry);
  failure.caseText = repro.substr(repro.find('\n') + 1);
  failure.inputs = plainInputs(trial.inputs);
  return failure;
}

Failure failureFrom(const Trial& trial, ir::Function entry) {
  static const RE2 kResult(R"(result (\d+))");
  Failure failure{.kind = trial.kind, .text = concat(trial.text, "\n", counterexampleText(trial))};
  if (trial.agreement != Agreement::wrong) failure.kind += " through special values";
  if (const std::optional<Error>& error = trial.after.error) {
    failure.op = error->op;
    failure.pattern = patternOf(error->message);
  } else if (size_t result = 0; RE2::PartialMatch(trial.label, kResult, &result)) {
    failure.result = result;
    const std::vector<ir::Value> returned = entry.regions()[0].blocks().back().ops().back().operands();
    if (result < returned.size() && returned[result].definingOp()) failure.op = returned[result].definingOp().name();
  }
  return withCase(std::move(failure), trial, entry);
}

std::optional<Failure> compared(ir::Function before, ir::Function after, const CompareOptions& options,
                                const Suspect& suspect) {
  CaseResult result;
  if (const std::optional<Trial> finding = compareFunctions(before, after, options, result))
    return failureFrom(*finding, before);
  if (result.status == Status::unsupported) unsupported(result.reason);
  if (result.status == Status::limit) throwError(ErrorKind::limit, {result.reason});
  if (result.status == Status::inconclusive && suspect.onInconclusive) suspect.onInconclusive(result.reason);
  if (result.status != Status::fail) return std::nullopt;
  return withCase({.kind = "changed signature", .pattern = patternOf(result.reason), .text = result.reason},
                  oracleTrial(before, options.inputs ? *options.inputs : anyInputs(before, options.run), options.run),
                  before);
}

Failure breakdown(const char* kind, const Error& error, const Trial& trial, ir::Function entry) {
  const bool hangs = error.kind == ErrorKind::limit;
  return withCase(
      {.kind = hangs ? "hang" : kind, .pattern = hangs ? "" : patternOf(error.message), .text = error.message}, trial,
      entry);
}

std::optional<Failure> failureOfPasses(ir::Function entry, const CompareOptions& options, const Suspect& suspect) {
  std::vector<std::vector<std::string>> commands;
  std::ranges::transform(suspect.passes, std::back_inserter(commands), commandWords);
  std::string text = ir::standaloneText(entry);
  std::optional<ir::Module> after;
  try {
    for (const std::vector<std::string>& words : commands) text = runPass(words, text, options.run.maxSeconds);
    after = ir::load({"<pass>", text});
  } catch (const Error& error) {
    if (error.kind == ErrorKind::unsupported) throw;
    const Tensors inputs = options.inputs ? *options.inputs : anyInputs(entry, options.run);
    return breakdown("pass failure", error, oracleTrial(entry, inputs, options.run), entry);
  }
  return compared(entry, findEntry(*after, ""), options, suspect);
}

std::optional<Failure> failureOfBackend(ir::Function entry, CompareOptions options, const Suspect& suspect) {
  std::optional<Error> fatal;
  Tensors lastInputs;
  options.engine = [&](ir::Function function, const Tensors& inputs) {
    if (fatal) throw Error(*fatal);
    lastInputs = inputs;
    try {
      return suspect.backend->run(function, inputs);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::limit || error.kind == ErrorKind::internal) fatal = error;
      throw;
    }
  };
  try {
    std::optional<Failure> failure = compared(entry, entry, options, suspect);
    if (failure || !fatal) return failure;
  } catch (const Error&) {
    if (!fatal) throw;
  }
  return breakdown("crash", *fatal, oracleTrial(entry, lastInputs, options.run), entry);
}

std::optional<Failure> failureOfTest(ir::Function entry, const Tensors& inputs, const Suspect& suspect) {
  std::vector<std::string> words = commandWords(suspect.test);
  Failure failure =
      withCase({.kind = "test", .text = "the command exits with 0"}, oracleTrial(entry, inputs, suspect.run), entry);
  llvm::SmallString<128> path;
  const std::error_code code = llvm::sys::fs::createTemporaryFile("assay-reduce", "mlir", path);
  verify(!code, "cannot make a temporary file: ", code.message());
  const llvm::scope_exit remove([&] { std::ignore = llvm::sys::fs::remove(path); });
  words.emplace_back(path);
  writeFile(words.back(), failure.caseText);
  try {
    runPass(words, "", suspect.run.maxSeconds);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::limit) throw;
    return std::nullopt;
  }
  return failure;
}

}  // namespace

std::string Failure::signature() const {
  return concat(kind, op.empty() ? "" : " in ", op, pattern.empty() ? "" : ": ", pattern);
}

std::optional<Failure> failureOf(ir::Function entry, const std::optional<Tensors>& inputs, const Suspect& suspect) {
  if (!suspect.test.empty()) return failureOfTest(entry, inputs ? *inputs : anyInputs(entry, suspect.run), suspect);
  const CompareOptions options{.run = suspect.run, .ieee = suspect.ieee, .inputs = inputs};
  return suspect.backend != nullptr ? failureOfBackend(entry, options, suspect)
                                    : failureOfPasses(entry, options, suspect);
}

}  // namespace assay
