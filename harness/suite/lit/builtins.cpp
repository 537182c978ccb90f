#include "harness/suite/lit/builtins.h"

#include <filesystem>
#include <map>

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include "harness/suite/lit/confinement.h"
#include "interpreter/value/error.h"
#include "interpreter/value/file.h"

namespace assay::lit {
namespace {

namespace fs = std::filesystem;

struct Invocation {
  std::span<const std::string> words;
  Streams& streams;
  const std::string& scratch;

  // Keeps the flags, which must be among the letters, and returns the other arguments.
  std::vector<std::string> operands(llvm::StringRef letters) {
    std::vector<std::string> found;
    for (const std::string& word : words.subspan(1)) {
      if (word.size() < 2 || word[0] != '-') {
        found.push_back(word);
      } else if (llvm::StringRef(word).drop_front().find_first_not_of(letters) == llvm::StringRef::npos) {
        flags += word;
      } else {
        unsupported("the built-in ", words[0], " has no flag ", word, "; allow the real one with --tool");
      }
    }
    return found;
  }

  bool has(char flag) const { return llvm::StringRef(flags).contains(flag); }
  std::string read(const std::string& path) const { return path == "-" ? streams.in : readFile(path); }

  void verifyDone(std::error_code code, const std::string& path) const {
    verify(!code, words[0], " ", path, ": ", code.message());
  }

  std::string flags;
};

std::string unescaped(llvm::StringRef text) {
  std::string result;
  for (; text.contains('\\'); text = text.split('\\').second.drop_front()) {
    const auto [plain, rest] = text.split('\\');
    const size_t escape = rest.empty() ? llvm::StringRef::npos : llvm::StringRef("nrt\\").find(rest.front());
    if (escape == llvm::StringRef::npos) unsupported(R"(the built-in echo has only the escapes \n, \r, \t and \\)");
    result += plain.str() + "\n\r\t\\"[escape];
  }
  return result + text.str();
}

Ending echo(Invocation& call) {
  std::span<const std::string> words = call.words.subspan(1);
  for (; !words.empty() && (words[0] == "-e" || words[0] == "-n"); words = words.subspan(1)) call.flags += words[0];
  const std::string text = llvm::join(words, " ");
  *call.streams.out += (call.has('e') ? unescaped(text) : text) + (call.has('n') ? "" : "\n");
  return {};
}

Ending cat(Invocation& call) {
  std::vector<std::string> files = call.operands("");
  if (files.empty()) files = {"-"};
  for (const std::string& file : files) *call.streams.out += call.read(file);
  return {};
}

Ending diff(Invocation& call) {
  static const RE2 kBlanks(R"([^\S\n]+)", RE2::Latin1);
  const std::vector<std::string> files = call.operands("ubw");
  verify(files.size() == 2, "diff takes two files");
  std::array texts{call.read(files[0]), call.read(files[1])};
  for (std::string& text : texts) {
    if (call.has('w') || call.has('b')) RE2::GlobalReplace(&text, kBlanks, call.has('w') ? "" : " ");
  }
  if (texts[0] == texts[1]) return {};
  const auto line = 1 + std::count(texts[0].begin(), std::ranges::mismatch(texts[0], texts[1]).in1, '\n');
  return {Ending::Kind::failure, concat(files[0], " and ", files[1], " differ from line ", line)};
}

Ending makeFolders(Invocation& call) {
  const std::vector<std::string> paths = call.operands("p");
  verify(!paths.empty(), "mkdir needs a folder");
  for (const std::string& path : paths) {
    verifyInside(path, call.scratch);
    std::error_code code;
    const fs::path folder = fs::path(path).lexically_normal();  // so that no folder before a `..` is made
    call.has('p') ? fs::create_directories(folder, code) : fs::create_directory(folder, code);
    call.verifyDone(code, path);
  }
  return {};
}

Ending removeFiles(Invocation& call) {
  const std::vector<std::string> paths = call.operands("frR");
  verify(!paths.empty(), "rm needs a file");
  for (const std::string& path : paths) {
    verifyInside(path, call.scratch);
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(path, ignored);
    if (!fs::exists(status) && !call.has('f')) return {Ending::Kind::failure, "rm: there is no " + path};
    if (fs::is_directory(status) && !call.has('r') && !call.has('R'))
      return {Ending::Kind::failure, concat("rm: ", path, " is a folder")};
    std::error_code code;
    fs::remove_all(path, code);
    call.verifyDone(code, path);
  }
  return {};
}

Ending changeFolder(Invocation& call) {
  verify(call.words.size() == 2, "cd takes one folder");
  if (!isInside(call.words[1], call.scratch)) unsupported("a RUN line can enter only the folders under %t's");
  std::error_code code;
  fs::current_path(call.words[1], code);
  call.verifyDone(code, call.words[1]);
  return {};
}

Ending lacking(Invocation& call) { unsupported("lit's built-in ", call.words[0], " is not supported"); }

using Builtins = std::map<std::string, Ending (*)(Invocation&)>;

const Builtins& builtins() {
  static const Builtins table{{":", [](Invocation&) { return Ending(); }},
                              {"cat", cat},
                              {"cd", changeFolder},
                              {"diff", diff},
                              {"echo", echo},
                              {"mkdir", makeFolders},
                              {"rm", removeFiles},
                              {"env", lacking},
                              {"export", lacking},
                              {"popd", lacking},
                              {"pushd", lacking},
                              {"ulimit", lacking},
                              {"umask", lacking}};
  return table;
}

}  // namespace

bool isBuiltin(const std::string& program) { return builtins().contains(program); }

Ending runBuiltin(std::span<const std::string> words, Streams& streams, const std::string& scratch) {
  Invocation call{words, streams, scratch};
  return builtins().at(words[0])(call);
}

}  // namespace assay::lit
