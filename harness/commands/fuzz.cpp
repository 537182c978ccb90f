// assay fuzz.
#include <map>

#include <llvm/Support/FileSystem.h>

#include "harness/commands/commands.h"
#include "harness/diff/passes.h"
#include "harness/fuzz/generate.h"
#include "harness/lit/shell.h"
#include "harness/reduce/reducer.h"
#include "interpreter/ir/module.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

constexpr int64_t kProgressEvery = 100;

// The failures that reduce to one signature.
struct Group {
  std::string file;
  size_t programs = 0;
};

class Campaign {
 public:
  Campaign(const Arguments& arguments, const Console& console, Backend* backend)
      : arguments_(arguments),
        console_(console),
        suspect_{
            .passes = arguments.passes, .backend = backend, .run = arguments.run, .ieee = arguments.floats == "ieee"} {}

  int run() {
    for (int64_t i = 0; i < arguments_.count; ++i) {
      if (i > 0 && i % kProgressEvery == 0) console_.err(tally());
      tryProgram(arguments_.run.seed + i);
    }
    for (const auto& [signature, group] : groups_)
      console_.out(concat(group.file, ": ", signature, " (", counted(group.programs, "program"), ")\n"));
    console_.out(tally());
    if (failed_ > 0) return kExitFinding;
    if (limited_ > 0) return kExitLimit;
    return clean_ > 0 ? kExitSuccess : kExitUnsupported;
  }

 private:
  std::string tally() const {
    return concat(counted(clean_ + failed_ + refused_ + limited_, "program"), ": ", clean_, " showed no failure, ",
                  failed_, " failed, ", refused_, " unsupported, ", limited_, " at a limit\n");
  }

  std::string commandFor(uint64_t seed) const {
    std::string line = "assay fuzz --dialect " + arguments_.dialect;
    for (const std::string& pass : arguments_.passes) line += " --pass " + lit::shellQuoted(pass);
    if (!arguments_.backend.empty()) line += " --backend " + lit::shellQuoted(arguments_.backend);
    return concat(line, suspect_.ieee ? " --floats ieee" : "", " --seed ", seed, " --count 1 --output-dir ",
                  lit::shellQuoted(arguments_.outputDir));
  }

  void tryProgram(uint64_t seed) {
    const fuzz::Dialect& dialect = arguments_.dialect == "tf" ? fuzz::tfDialect() : fuzz::stablehloDialect();
    const std::string name = concat("seed-", seed, ".mlir");
    const std::string text = fuzz::generateProgram(dialect, seed, suspect_.ieee);
    const ir::Module module({name, text});
    const ir::Function entry = module.functions().front();
    std::optional<Failure> failure;
    try {
      failure = failureOf(entry, fuzz::inputsOf(entry), suspect_);
    } catch (const Error& error) {
      if (error.kind != ErrorKind::unsupported && error.kind != ErrorKind::limit) throw;
      ++(error.kind == ErrorKind::limit ? limited_ : refused_);
      const std::string file = concat(arguments_.outputDir, "/untested/", name);
      writeFile(file, text);
      return console_.err(concat(file, ": note: ", error.message.substr(0, error.message.find('\n')), "\n"));
    }
    ++(failure ? failed_ : clean_);
    if (!failure) return;
    writeFile(concat(arguments_.outputDir, "/failures/", name), failure->caseText);
    const auto [known, isNew] = reducedSignatures_.try_emplace(failure->signature());
    if (isNew) known->second = reduceFailure(entry, std::move(*failure), seed);
    ++groups_[known->second].programs;
  }

  // Returns the signature that it has then. The first of each is written.
  std::string reduceFailure(ir::Function entry, Failure failure, uint64_t seed) {
    console_.err(concat("seed ", seed, ": reducing ", failure.signature(), "\n"));
    const Reduction reduction =
        reduce(entry, std::move(failure), suspect_, {.maxTrials = arguments_.maxTrials, .command = commandFor(seed)});
    std::string signature = reduction.failure.signature();
    const std::string file = concat(arguments_.outputDir, "/reduced/seed-", seed, ".mlir");
    if (groups_.try_emplace(signature, Group{file}).second) writeFile(file, reduction.text);
    return signature;
  }

  const Arguments& arguments_;
  const Console& console_;
  Suspect suspect_;
  std::map<std::string, std::string> reducedSignatures_;  // by the signature before reduction
  std::map<std::string, Group> groups_;
  int64_t clean_ = 0;
  int64_t failed_ = 0;
  int64_t refused_ = 0;
  int64_t limited_ = 0;
};

}  // namespace

int fuzzCommand(const Arguments& arguments, const Console& console) {
  verify(!arguments.passes.empty() || !arguments.backend.empty(), "there is nothing to test: give --pass or --backend");
  // A command that fails on every program is a mistake, and no finding.
  for (const std::string& pass : arguments.passes)
    runPass(lit::splitWords(pass), "module {\n}\n", arguments.run.maxSeconds);
  const std::error_code code = llvm::sys::fs::create_directories(arguments.outputDir);
  verify(!code && llvm::sys::fs::is_directory(arguments.outputDir), "cannot make the folder ", arguments.outputDir);
  std::optional<Backend> backend;
  if (!arguments.backend.empty()) backend.emplace(arguments.backend, arguments.run.maxSeconds);
  return Campaign(arguments, console, backend ? &*backend : nullptr).run();
}

}  // namespace assay
