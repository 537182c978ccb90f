#include "checkers/dead_directives.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include "interpreter/value/error.h"

namespace assay {
namespace {

// The first word of a comment, such as CHECK-NEXT.
struct Word {
  int line;
  std::string text;
  std::string prefix;  // without a suffix that FileCheck knows
  bool hasColon;
};

std::vector<Word> leadingWords(const ir::Source& source) {
  static const RE2 kLeading(R"(//+[ \t]*([A-Z][\w-]*)(?:\{\w+\})?(:?))", RE2::Latin1);
  static const RE2 kSuffix(R"(-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+)$)");
  std::vector<Word> words;
  int number = source.firstLine;
  for (const llvm::StringRef line : llvm::split(source.text, '\n')) {
    Word word{number++};
    const size_t start = line.find("//");
    if (start == llvm::StringRef::npos) continue;
    re2::StringPiece comment(line.data() + start, line.size() - start);
    std::string colon;
    if (!RE2::Consume(&comment, kLeading, &word.text, &colon)) continue;
    word.prefix = word.text;
    RE2::Replace(&word.prefix, kSuffix, "");
    word.hasColon = !colon.empty();
    words.push_back(std::move(word));
  }
  return words;
}

// Why the word is dead; empty if it is a live directive or none at all.
std::string faultOf(const Word& word, const std::set<std::string>& inUse, const std::set<std::string>& written) {
  if (word.text == "RUN" || inUse.contains(word.text) || inUse.contains(word.prefix))
    return word.hasColon ? "" : "lacks its colon";
  const llvm::StringRef text = word.text;
  if (written.contains(word.prefix)) return word.hasColon ? "has a prefix that no RUN line uses" : "";
  for (const std::string& prefix : inUse) {
    if (text.starts_with(prefix + "-") || text.starts_with(prefix + "_")) {
      return "has a misspelt suffix, or a prefix that no RUN line uses";
    }
    if (word.hasColon && prefix.size() >= 5 && text.upper() == text && text.edit_distance(prefix) <= 2) {
      return "looks like a misspelling of " + prefix;
    }
  }
  return word.hasColon && text.starts_with("CHECK") ? "has a prefix that no RUN line uses" : "";
}

}  // namespace

std::vector<std::string> findDeadDirectives(const ir::Source& source, const std::set<std::string>& prefixes) {
  const std::vector<Word> words = leadingWords(source);
  // A word that stands anywhere with one of FileCheck's suffixes is surely meant as a prefix.
  std::set<std::string> written;
  for (const Word& word : words) {
    if (word.hasColon && word.prefix != word.text) written.insert(word.prefix);
  }
  std::vector<std::string> warnings;
  for (const Word& word : words) {
    const std::string fault = faultOf(word, prefixes, written);
    if (!fault.empty())
      warnings.push_back(concat(source.file, ":", word.line, ": warning: dead directive: ", word.text, " ", fault));
  }
  return warnings;
}

}  // namespace assay
