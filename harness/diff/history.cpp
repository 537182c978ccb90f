#include "harness/diff/history.h"

#include <algorithm>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "harness/engines/models.h"
#include "interpreter/read/dumps.h"
#include "interpreter/read/formats.h"
#include "interpreter/read/hlo/dumps.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

constexpr const char* kNothingToCompare = "there is nothing to compare with: give AFTER, --pass or --backend";

std::vector<std::string> filesIn(const std::string& folder, std::initializer_list<llvm::StringRef> extensions) {
  std::vector<std::string> paths;
  std::error_code code;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, code, false), end; !code && entry != end;
       entry.increment(code)) {
    if (llvm::is_contained(extensions, llvm::sys::path::extension(entry->path()))) paths.push_back(entry->path());
  }
  if (code) throw Error(ErrorKind::invalid, "cannot list the folder: " + code.message(), {folder});
  return paths;
}

// The programs under a folder, by name, with the numbers in names in numerical order.
std::vector<std::string> dumpsIn(const std::string& folder) {
  std::vector<std::string> paths = filesIn(folder, {".mlir", ".mlirbc", ".hlo"});
  if (paths.empty()) throw Error(ErrorKind::invalid, "the folder has no .mlir, .mlirbc or .hlo file", {folder});
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    const int order = llvm::sys::path::filename(a).compare_numeric(llvm::sys::path::filename(b));
    return order != 0 ? order < 0 : a < b;
  });
  return paths;
}

// The start of a log stands for the program after the last pass in it.
History historyOfLog(const ir::Source& log) {
  const std::vector<ir::Dump> dumps = ir::dumpsOfLog(log.text);
  verify(dumps.size() > 1, kNothingToCompare);
  const auto first = std::ranges::find(dumps, "", &ir::Dump::symbol);
  verify(dumps.end() - first > 1, "no dump in the log follows one of a module; use -mlir-print-ir-module-scope");
  const auto upTo = [log](std::string_view dump) {
    return ir::Source{.file = log.file, .text = {log.text.begin(), dump.end()}, .owner = log.owner};
  };
  History history{upTo(first->text)};
  for (auto dump = first + 1; dump != dumps.end(); ++dump) {
    const std::string_view title = dump->title.empty() ? "the output" : dump->title;
    history.stages.push_back({concat("dump ", dump - dumps.begin() + 1, " (", title, ")"),
                              [upTo, last = dump->text](const ir::Source&, const RunOptions&) { return upTo(last); }});
  }
  return history;
}

// Equal for two sources only if they are one program.
std::string meaningOf(const ir::Source& source) try { return ir::load(source).print(); } catch (const Error&) {
  return std::string(source.text);
}

}  // namespace

std::vector<Stage> stagesOf(const Passes& passes) {
  std::vector<Stage> stages;
  for (const std::shared_ptr<Pass>& pass : passes) {
    const auto rewrite = [pass](const ir::Source& previous, const RunOptions& options) {
      const std::string text = ir::isMlir(previous) ? std::string(previous.text) : ir::load(previous).print();
      return ir::sourceOf(pass->name(), pass->rewrite(text, options));
    };
    stages.push_back({concat("pass ", stages.size() + 1, " (", pass->name(), ")"), rewrite});
  }
  return stages;
}

// XLA dumps the module at the start of each pipeline too, and many passes change only copies, layouts or names.
std::vector<History> xlaHistoriesIn(const std::string& folder) {
  if (!llvm::sys::fs::is_directory(folder)) return {};
  std::vector<History> histories;
  for (const std::vector<ir::hlo::PassDump>& dumps : ir::hlo::modulesAmong(filesIn(folder, {".txt"}))) {
    History& history = histories.emplace_back(History{ir::openFile(dumps[0].path)});
    std::string last = meaningOf(history.first);
    for (const ir::hlo::PassDump& dump : std::span(dumps).subspan(1)) {
      const std::string before = std::exchange(last, meaningOf(ir::openFile(dump.path)));
      if (before == last && (&dump != &dumps.back() || !history.stages.empty())) continue;
      history.stages.push_back(
          {dump.pass.empty() ? dump.path : concat("pass ", dump.pass, " (", dump.path, ")"),
           [path = dump.path](const ir::Source&, const RunOptions&) { return ir::openFile(path); }});
    }
  }
  return histories;
}

History historyOf(const std::vector<std::string>& paths, const Passes& passes,
                  const std::function<ir::Source(const std::string& path)>& open) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (llvm::sys::fs::is_directory(path) && !isTensorFlowModel(path)) {
      std::ranges::copy(dumpsIn(path), std::back_inserter(files));
    } else if (!path.empty()) {
      files.push_back(path);
    }
  }
  verify(!files.empty(), kNothingToCompare);
  verify(std::ranges::count(files, "-") < 2, "only one program can come from standard input");
  if (files.size() + passes.size() == 1) return historyOfLog(open(files[0]));
  History history{open(files[0])};
  for (const std::string& path : std::span(files).subspan(1))
    history.stages.push_back(
        {path == "-" ? "<stdin>" : path, [open, path](const ir::Source&, const RunOptions&) { return open(path); }});
  std::ranges::move(stagesOf(passes), std::back_inserter(history.stages));
  return history;
}

}  // namespace assay
