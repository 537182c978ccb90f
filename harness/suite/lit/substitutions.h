// What lit replaces in a RUN line. All but the last step leave `%%` as it is.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/StringRef.h>

namespace assay::lit {

// `%(line)`, `%(line+N)` and `%(line-N)`.
std::string withLineNumbers(std::string text, int line);

// `%if CONDITION %{ ... %} %else %{ ... %}`. The branches that are dropped are added to `untaken`.
std::string takeBranches(std::string_view text, const std::set<std::string>& features,
                         std::vector<std::string>& untaken);

// What DEFINE and REDEFINE have said so far.
class Definitions {
 public:
  // `text` is `%{name} = value`.
  void define(std::string_view text, bool isNew);
  // Each is applied once, the newest first, so a value can use those that were defined before it.
  std::string expand(std::string text) const;

 private:
  std::vector<std::pair<std::string, std::string>> entries_;
};

// `%s`, `%t` and their like. They are applied to words that are already split, so that a path stays one word whatever
// it holds.
class Paths {
 public:
  // `others` are more names, with their values.
  Paths(const std::string& file, const std::string& scratch, std::vector<std::pair<std::string, std::string>> others);

  // Whatever else looks like a substitution is unsupported. In a word that `holdsText`, `%name` is taken for a value of
  // the IR. `%{readfile:PATH}` stays until its command runs.
  std::string apply(std::string_view word, bool holdsText) const;

 private:
  // The value of the substitution that `rest` starts with, which is consumed.
  std::optional<std::string> take(llvm::StringRef& rest) const;

  std::vector<std::pair<std::string, std::string>> values_;
  std::map<std::string, std::string> paths_;  // by their letters
};

// `%{readfile:PATH}`.
std::string withFileContents(std::string word);

}  // namespace assay::lit
