#include "checkers/dead_directives.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include "checkers/diagnostics.h"
#include "interpreter/read/formats.h"
#include "interpreter/read/lines.h"

namespace assay {
namespace {

// A comment, taken apart as if it were a directive: `// CHECK-NEXT{LITERAL}: rest`.
struct Comment {
  int line;
  std::string text;  // without its slashes
  std::string word;
  std::string modifier;
  std::string colon;  // with any blanks before it
  std::string rest;
};

std::vector<Comment> commentsOf(const ir::Source& source) {
  std::vector<Comment> comments;
  int number = source.firstLine - 1;
  for (const llvm::StringRef line : llvm::split(source.text, '\n')) {
    Comment comment{++number, llvm::StringRef(ir::commentOf(line)).ltrim('/').trim().str()};
    if (comment.text.empty()) continue;
    llvm::StringRef rest = comment.text;
    const auto take = [&](size_t size) { return std::exchange(rest, rest.substr(size)).take_front(size).str(); };
    comment.word = take(rest.find_if_not([](char c) { return llvm::isAlnum(c) || c == '_' || c == '-'; }));
    if (rest.starts_with("{") && !rest.starts_with("{{")) comment.modifier = take(rest.find('}') + 1);
    if (rest.ltrim().starts_with(":")) comment.colon = take(rest.find(':') + 1);
    comment.rest = rest.ltrim();
    comments.push_back(std::move(comment));
  }
  return comments;
}

// One letter is added, dropped or changed, or two have changed places.
bool isSlipOf(llvm::StringRef word, llvm::StringRef meant) {
  const unsigned distance = word.edit_distance(meant, true, 2);
  return distance <= 1 || (distance == 2 && std::ranges::is_permutation(word, meant));
}

bool isUpperCase(llvm::StringRef word) { return word.upper() == word; }

bool isProse(const std::string& text) {
  static const RE2 kWords(R"([A-Za-z']+,? +[A-Za-z'-]+,? +[A-Za-z`])", RE2::Latin1);
  static const RE2 kPattern(R"(\{\{|\[\[)");
  re2::StringPiece rest(text);
  return RE2::Consume(&rest, kWords) && !RE2::PartialMatch(text, kPattern);
}

bool isPattern(const std::string& text) {
  static const RE2 kPattern(R"(\{\{.*\}\}|\[\[[A-Za-z_#@$].*\]\]|^[%@"]|^(?:dense|tensor)<|^func[. ])", RE2::Latin1);
  return RE2::PartialMatch(text, kPattern);
}

bool isCommand(const std::string& text) {
  static const RE2 kCommand(R"(%[stS]\b|\| *FileCheck\b|^\|)", RE2::Latin1);
  return RE2::PartialMatch(text, kCommand);
}

bool isCondition(const std::string& text) {
  static const RE2 kCondition(R"((?:[!( ]*(?:\*|(?:[-+=.\w]|\{\{.+\}\})+)[) ]*(?:&&|\|\||,|$))+)", RE2::Latin1);
  return RE2::FullMatch(text, kCondition);
}

bool isSwitchedOff(const std::string& word) {
  static const RE2 kMarked(
      R"((?i)(?:^|[-_])(?:DISABLED?|TODO|FIXME|XXX|SKIP(?:PED)?|BROKEN|OFF|IGNORED?|UNUSED|COM)(?:$|[-_]))"
      R"(|^(?:X+|NO|DONT|DISABLED?|TODO)[-_]?(?:CHECK|RUN)|^DO-NOT$)");
  return RE2::PartialMatch(word, kMarked);
}

// Without a suffix that FileCheck knows.
std::string prefixOf(std::string word) {
  static const RE2 kSuffix(R"(-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+)$)");
  RE2::Replace(&word, kSuffix, "");
  return word;
}

class Finder {
 public:
  Finder(const std::vector<Comment>& comments, DirectiveReaders readers) : readers_(std::move(readers)) {
    static const RE2 kLive("RUN:|DEFINE:");
    std::string command;
    for (const Comment& comment : comments) {
      if (RE2::PartialMatch(comment.text, kLive)) continue;
      command += comment.text + " ";
      if (!comment.text.ends_with('\\')) noteIdle(std::exchange(command, ""));
    }
    for (const std::string& idle : readers_.idleCommands) noteIdle(idle);
  }

  // Why the comment is dead; empty if it is a live directive or none at all.
  std::string faultOf(const Comment& comment) const {
    const bool isLive = comment.colon == ":" && (comment.word == "RUN" || readers_.prefixes.contains(comment.word));
    if (comment.word.empty() || (isLive && comment.modifier.empty()) || isSwitchedOff(comment.word)) return "";
    if (std::string fault = asKeyword(comment); !fault.empty()) return fault;
    if (std::string fault = asExpectation(comment); !fault.empty()) return fault;
    return asDirective(comment);
  }

 private:
  void noteIdle(const std::string& command) {
    static const RE2 kPrefixes(R"(-check-prefix(?:es)?[= ]+["']?([\w,-]+))", RE2::Latin1);
    static const RE2 kDefault(R"((?i)\|[ \\]*\S*FileCheck|FileCheck\S* .*%s)", RE2::Latin1);
    re2::StringPiece rest(command);
    std::string list;
    while (RE2::FindAndConsume(&rest, kPrefixes, &list)) {
      for (const llvm::StringRef prefix : llvm::split(list, ',')) idle_.insert(prefix.str());
    }
    if (list.empty() && RE2::PartialMatch(command, kDefault)) idle_.insert("CHECK");
    if (llvm::StringRef(command).contains("-verify-diagnostics")) readers_.verifiesDiagnostics = true;
  }

  std::string asKeyword(const Comment& comment) const {
    const std::string upper = llvm::StringRef(comment.word).upper();
    const bool isUpper = upper == comment.word;
    for (const std::string keyword : {"RUN", "REQUIRES", "UNSUPPORTED", "XFAIL", "DEFINE", "REDEFINE"}) {
      const bool isRun = keyword == "RUN";
      const bool isDefinition = keyword.ends_with("DEFINE");
      if (!isSlipOf(upper, keyword)) continue;
      const bool fits = isRun          ? isCommand(comment.rest) || (isUpper && comment.rest.starts_with("assay "))
                        : isDefinition ? comment.rest.starts_with("%{")
                                       : isCondition(comment.rest);
      if (!fits) continue;
      if (comment.word.ends_with(keyword) && comment.colon == ":")
        return isRun || readers_.readsConditions ? "" : "has no effect in a file without RUN lines or checks";
      if (comment.word == keyword) return "lacks its colon";
      // `Requires: C++20` and `Unsupported: complex` are as likely to be prose.
      const bool isMeant = isUpper || isRun || isDefinition || keyword == "XFAIL" ||
                           (readers_.readsConditions && llvm::isLower(comment.word[0]));
      if (isMeant && (isUpper || !comment.colon.empty())) return "looks like a misspelling of " + keyword;
    }
    return "";
  }

  std::string asExpectation(const Comment& comment) const {
    static const RE2 kParts(R"(([A-Za-z]+)([-_ ]?)([A-Za-z]*)(?:[-_]\w+)?(.*))", RE2::Latin1);
    static const RE2 kArgument(R"(^\s*(?:@|:?\s*[{"]|$)|\{\{)", RE2::Latin1);
    std::string first;
    std::string joint;
    std::string second;
    std::string rest;
    if (!RE2::FullMatch(comment.text, kParts, &first, &joint, &second, &rest)) return "";
    const std::string verb = llvm::StringRef(first).lower();
    const auto isSeverity = [&](const char* name) { return isSlipOf(llvm::StringRef(second).lower(), name); };
    if (!isSlipOf(verb, "expected") && !isSlipOf(verb, "expect")) return "";
    if (holdsExpectation("// " + comment.text))
      return readers_.verifiesDiagnostics ? "" : "needs a RUN line with -verify-diagnostics";
    const bool hasBraces = llvm::StringRef(rest).contains("{{");
    const bool isMeant = std::ranges::any_of(std::array{"error", "warning", "remark", "note"}, isSeverity)
                             ? hasBraces || (joint == "-" && !isUpperCase(first) && RE2::PartialMatch(rest, kArgument))
                             : hasBraces && joint == "-";
    return isMeant && !readers_.prefixes.contains(prefixOf(comment.word)) && !readers_.prefixes.contains(comment.word)
               ? "is not of the form expected-error@+1 {{text}}, with nothing after it"
               : "";
  }

  std::string asDirective(const Comment& comment) const {
    const std::string& word = comment.word;
    const std::string prefix = prefixOf(word);
    const bool hasSuffix = prefix != word;
    if (readers_.prefixes.contains(word) || readers_.prefixes.contains(prefix)) {
      if (comment.colon == ":")
        return comment.modifier.empty() || comment.modifier == "{LITERAL}" ? "" : "has a misspelt modifier";
      return !comment.colon.empty() || readsAsDirective(comment, prefix) ? "lacks its colon" : "";
    }
    if (idle_.contains(word) || idle_.contains(prefix)) return "";
    if (readers_.allowsLabels && word.ends_with("-LABEL")) return "";
    for (const std::string& used : readers_.prefixes) {
      if (misspells(comment, used))
        return "looks like a misspelling of a directive of " + used + ", or has a prefix that no RUN line uses";
    }
    const bool isMeant = prefix == "CHECK"
                             ? !comment.colon.empty() || (hasSuffix && !isProse(comment.rest))
                             : !comment.colon.empty() && isUpperCase(word) && (hasSuffix || hasVariables(comment));
    return isMeant || misspells(comment, "CHECK") ? "has a prefix that no RUN line uses" : "";
  }

  // Of a comment that lacks the colon or the capitals. A prefix such as CPU or A may well start a sentence.
  static bool readsAsDirective(const Comment& comment, const std::string& prefix) {
    static const RE2 kSpacedSuffix(R"(^(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY):)");
    if (isProse(comment.rest)) return false;
    return comment.word.size() > prefix.size() || isPattern(comment.rest) ||
           RE2::PartialMatch(comment.rest, kSpacedSuffix) || (prefix.starts_with("CHECK") && !comment.rest.empty());
  }

  bool hasVariables(const Comment& comment) const {
    static const RE2 kVariable(R"(\{\{.*\}\}|%\[\[)", RE2::Latin1);
    return !readers_.prefixes.empty() &&
           !llvm::is_contained({"RUN", "NOTE", "DEFINE", "REDEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL"},
                               llvm::StringRef(comment.word)) &&
           RE2::PartialMatch(comment.rest, kVariable);
  }

  static bool misspells(const Comment& comment, const std::string& used) {
    const std::string upper = llvm::StringRef(comment.word).upper();
    const std::string prefix = prefixOf(upper);
    const bool hasColon = !comment.colon.empty();
    const bool isUpper = upper == comment.word;
    if (prefix == used)
      return (hasColon && prefix != upper) || ((hasColon || prefix != upper) && readsAsDirective(comment, used));
    if (comment.word.starts_with(used + "-") || comment.word.starts_with(used + "_"))
      return isUpper || used == "CHECK" ? hasColon || isPattern(comment.rest) : hasColon && isPattern(comment.rest);
    if (!hasColon || upper.ends_with("RUN")) return false;
    if (isUpper && upper.starts_with(used) && prefixOf(used + "-" + upper.substr(used.size())) == used) return true;
    if (used.size() < 5) return isUpper && isSlipOf(prefix, used) && isPattern(comment.rest);
    if (isSlipOf(prefix, used))
      return isUpper ? !isProse(comment.rest) || !prefix.starts_with(used) : isPattern(comment.rest);
    return isUpper && llvm::StringRef(prefix).edit_distance(used) <= 2 && isPattern(comment.rest);
  }

  DirectiveReaders readers_;
  std::set<std::string> idle_;  // the prefixes of commands that do not run
};

}  // namespace

std::vector<Error> findDeadDirectives(const ir::Source& source, DirectiveReaders readers) {
  if (ir::isBinary(source)) return {};
  const std::vector<Comment> comments = commentsOf(source);
  const Finder finder(comments, std::move(readers));
  std::vector<Error> dead;
  for (const Comment& comment : comments) {
    const std::string fault = finder.faultOf(comment);
    if (fault.empty()) continue;
    dead.emplace_back(ErrorKind::invalid, concat("dead directive: ", comment.word, " ", fault),
                      Location{source.file, comment.line, 1});
  }
  return dead;
}

}  // namespace assay
