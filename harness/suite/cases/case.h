// A case is one named thing to run and judge.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "harness/suite/lit/ending.h"
#include "interpreter/exec/program.h"
#include "interpreter/ir/module.h"
#include "interpreter/read/source.h"
#include "reports/errors.h"

namespace assay {

struct CallerMemory;

using reports::CaseResult;
using reports::Status;

class Backend;

struct CaseOptions {
  RunOptions run;
  // The outside programs that RUN lines may start: a name, and the words of its command.
  std::map<std::string, std::vector<std::string>> tools;
  std::set<std::string> namedPaths;  // as opposed to those that were found under them
  std::set<std::string> features;    // for REQUIRES, UNSUPPORTED and XFAIL
  std::string scratch;               // the folder under which %t lies
  std::shared_ptr<Backend> backend;  // that runs the programs, if the interpreter does not
  lit::AssayCommand runAssay;        // for the RUN lines that start assay
  // Called before a module is parsed. An error that it throws counts as the module's.
  std::function<void(const ir::Source&)> beforeLoad = [](const ir::Source&) {};
};

struct Case {
  std::string id;
  std::string file;
  int line = 0;
  // Starts from a pass. An error that it throws becomes the result.
  std::function<void(CaseResult&)> run;
};

// Takes each case as it is found. A case can run only during the call.
using CaseSink = std::function<void(const Case&)>;

// The program that a discovered path stands for: the file itself, or a case folder's.
ir::Source openCase(const std::string& path, const CaseOptions& options);
// One that the case at `path` names.
ir::Source openInCase(const std::string& path, const std::string& program, const CaseOptions& options);

// That program, with the ids of the cases in it.
class CaseFile {
 public:
  CaseFile(const std::string& path, const CaseOptions& options);

  const std::string& path() const { return source_.file; }
  const ir::Source& source() const { return source_; }

  // `file::@name`. Where the name is `main` or an earlier case has it, a digest of the function follows.
  std::string idOf(ir::Function function);
  // For a case that is a whole module: `file::module`, and a digest of its text without the comment lines.
  std::string idOf(const ir::Source& module);

  // Parses each module in turn. One that cannot be loaded becomes a case that says so.
  void forEachModule(const CaseSink& sink, const std::function<void(const ir::Source&, const ir::Module&)>& visit);
  void withModule(const ir::Source& source, const CaseSink& sink, const std::function<void(const ir::Module&)>& visit);

 private:
  std::string unique(std::string id);

  const CaseOptions& options_;
  ir::Source source_;
  std::map<std::string, int> ids_;
};

Case failedCase(std::string id, std::string file, const Error& error);

// Runs a function, and adds the ops that it reaches to the result even if it throws.
Tensors runForCase(ir::Function entry, Tensors inputs, const RunOptions& options, CaseResult& result,
                   CallerMemory* memory = nullptr);

CaseResult runCase(const Case& testCase);

}  // namespace assay
