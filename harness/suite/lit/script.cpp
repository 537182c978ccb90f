#include "harness/suite/lit/script.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include "harness/suite/lit/conditions.h"
#include "harness/suite/lit/substitutions.h"
#include "interpreter/read/formats.h"
#include "interpreter/read/lines.h"
#include "interpreter/value/error.h"

namespace assay::lit {
namespace {

constexpr int kMostRetries = 100;

struct Directive {
  std::string keyword;
  int line;
  std::string text;

  bool isCommand() const { return keyword == "RUN:" || keyword.ends_with("DEFINE:"); }
  bool isContinued() const { return text.ends_with('\\'); }
};

struct Keyword {
  llvm::StringRef before;
  llvm::StringRef name;
  llvm::StringRef after;
};

// lit takes the first keyword of a line, even one that ends a longer word.
std::optional<Keyword> keywordIn(llvm::StringRef line) {
  static const RE2 kKeyword(R"((RUN:|REQUIRES:|UNSUPPORTED:|XFAIL:|ALLOW_RETRIES:|DEFINE:|REDEFINE:|END\.))",
                            RE2::Latin1);
  // Each keyword has one of these letters, and few lines of code do.
  const bool mayHoldOne = line.contains('N') || line.contains('E') || line.contains('X');
  if (!mayHoldOne || !RE2::PartialMatch({line.data(), line.size()}, kKeyword)) return std::nullopt;
  const std::string blanked = ir::blankStrings(line);
  re2::StringPiece name;
  if (!RE2::PartialMatch(blanked, kKeyword, &name)) return std::nullopt;
  const size_t start = name.data() - blanked.data();
  return Keyword{line.take_front(start), line.substr(start, name.size()), line.substr(start + name.size()).rtrim()};
}

class Reader {
 public:
  explicit Reader(const std::set<std::string>& features) : features_(features) {}

  Script read(const ir::Source& source) {
    line = source.firstLine - 1;
    for (const llvm::StringRef text : llvm::split(source.text, '\n')) {
      ++line;
      const std::optional<Keyword> keyword = keywordIn(text);
      if (!keyword) continue;
      verify(!text.rtrim().contains('\r'), "lines must end with LF or CRLF, not with CR alone");
      take(*keyword);
    }
    for (const Directive& directive : directives_) {
      line = directive.line;
      verify(!directive.isContinued(), "the ", directive.keyword, " line is continued, but no other follows");
      if (!directive.isCommand()) obey(directive);
    }
    if (!script_.skip) expandCommands();
    return std::move(script_);
  }

  int line = 0;  // that is being read

 private:
  void take(const Keyword& keyword) {
    if (end_) {
      verify(end_->before.empty() || !llvm::isAlnum(end_->before.back()),
             "lit never reads this line, since it takes the end of an earlier word for END.");
      script_.idleCommands.push_back(keyword.after.str());
    } else if (keyword.name != "END.") {
      add({keyword.name.str(), line, keyword.after.str()});
    } else if (keyword.after.empty()) {
      end_ = keyword;
    }
  }

  // RUN lines and definitions are one sequence, and each kind of condition is another.
  void add(Directive next) {
    if (next.isCommand()) next.text = withLineNumbers(next.text, line);
    const auto earlier = llvm::reverse(directives_);
    const auto last = llvm::find_if(earlier, [&](const Directive& directive) {
      return next.isCommand() ? directive.isCommand() : directive.keyword == next.keyword;
    });
    if (last == earlier.end() || last->keyword != next.keyword || !last->isContinued()) {
      directives_.push_back(std::move(next));
      return;
    }
    last->text.pop_back();
    const std::string trimmed = llvm::StringRef(next.text).ltrim().str();
    if (next.keyword.ends_with("DEFINE:")) {
      verify(!trimmed.empty(), "the continuation of a definition is empty");
      last->text = llvm::StringRef(last->text).rtrim().str() + " " + trimmed;
    } else {
      last->text += next.isCommand() ? next.text : trimmed;
    }
  }

  void obey(const Directive& directive) {
    const llvm::StringRef text = llvm::StringRef(directive.text).trim();
    if (directive.keyword == "ALLOW_RETRIES:") {
      verify(!text.getAsInteger(10, script_.retries) && script_.retries >= 0 && script_.retries <= kMostRetries,
             "ALLOW_RETRIES takes a number from 0 to ", kMostRetries);
      return;
    }
    const bool isRequirement = directive.keyword == "REQUIRES:";
    if (!llvm::is_contained(evaluateConditions(text, features_), !isRequirement)) return;
    if (directive.keyword == "XFAIL:") {
      script_.expectsFailure = true;
    } else if (!script_.skip) {
      script_.skip = {line, (isRequirement ? "requires " : "unsupported with ") + text.str()};
    }
  }

  void expandCommands() {
    Definitions definitions;
    for (const Directive& directive : directives_) {
      line = directive.line;
      if (directive.keyword == "RUN:") {
        std::vector<std::string> untaken;
        const std::string command = definitions.expand(takeBranches(directive.text, features_, untaken));
        script_.commands.push_back({line, llvm::StringRef(command).trim().str()});
        for (const std::string& branch : untaken) script_.idleCommands.push_back(definitions.expand(branch));
      } else if (directive.isCommand()) {
        definitions.define(directive.text, directive.keyword == "DEFINE:");
      }
    }
  }

  const std::set<std::string>& features_;
  std::vector<Directive> directives_;
  std::optional<Keyword> end_;
  Script script_;
};

}  // namespace

bool hasRunLines(const ir::Source& source) {
  if (ir::isBinary(source)) return false;
  return llvm::any_of(llvm::split(source.text, '\n'), [](llvm::StringRef line) {
    const std::optional<Keyword> keyword = line.contains("RUN:") ? keywordIn(line) : std::nullopt;
    if (!keyword || keyword->name != "RUN:") return false;
    // An argument named %DRY_RUN makes no lit test of its file.
    return keyword->before.trim().empty() || keyword->before.contains("//") ||
           keyword->before.find_first_of("#;") != llvm::StringRef::npos;
  });
}

Script readScript(const ir::Source& source, const std::set<std::string>& features) {
  if (ir::isBinary(source)) return {};
  Reader reader(features);
  try {
    return reader.read(source);
  } catch (Error& error) {
    error.location = {source.file, reader.line, 1};
    throw;
  }
}

}  // namespace assay::lit
