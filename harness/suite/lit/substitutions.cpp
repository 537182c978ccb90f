#include "harness/suite/lit/substitutions.h"

#include <filesystem>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <re2/re2.h>

#include "harness/suite/lit/conditions.h"
#include "interpreter/value/error.h"
#include "interpreter/value/file.h"

namespace assay::lit {
namespace {

constexpr int kDeepestBranch = 100;
constexpr size_t kLongestCommand = 1 << 20;
constexpr llvm::StringLiteral kReadFile = "%{readfile:";

// Moves one character, or an escaped percent sign.
void copyNext(llvm::StringRef& from, std::string& to) {
  const size_t size = from.starts_with("%%") ? 2 : 1;
  to += from.take_front(size);
  from = from.drop_front(size);
}

class Branches {
 public:
  Branches(std::string_view text, const std::set<std::string>& features, std::vector<std::string>& untaken)
      : rest_(text), features_(features), untaken_(untaken) {}

  std::string text(int depth) {
    verify(depth < kDeepestBranch, "%if nests too deeply");
    std::string result;
    while (!rest_.empty() && (depth == 0 || !rest_.starts_with("%}"))) {
      if (rest_.consume_front("%if ")) {
        result += choice(depth + 1);
      } else {
        copyNext(rest_, result);
      }
    }
    verify(depth == 0 || rest_.consume_front("%}"), "a branch of %if lacks its %}");
    return result;
  }

 private:
  std::string choice(int depth) {
    verify(rest_.contains("%{"), "%if lacks its %{");
    const std::vector<bool> condition = evaluateConditions(rest_.split("%{").first, features_);
    verify(condition.size() == 1, "%if takes one condition");
    rest_ = rest_.split("%{").second;
    std::string taken = text(depth);
    std::string dropped;
    if (llvm::StringRef ahead = rest_.ltrim(); ahead.consume_front("%else")) {
      rest_ = ahead.ltrim();
      verify(rest_.consume_front("%{"), "%else lacks its %{");
      dropped = text(depth);
    }
    if (!condition[0]) std::swap(taken, dropped);
    untaken_.push_back(std::move(dropped));
    return taken;
  }

  llvm::StringRef rest_;
  const std::set<std::string>& features_;
  std::vector<std::string>& untaken_;
};

// `text` starts at a percent sign, and no substitution of ours stands there by itself.
void refuseUnknown(llvm::StringRef text, bool holdsText) {
  static const RE2 kBraced(R"(^(%\{[^{}]*\}|%\(line[^)]*\)|%else\b|%if\b))", RE2::Latin1);
  static const RE2 kNamed(R"(^(%[A-Za-z_]\w*))", RE2::Latin1);
  static const RE2 kArgument(R"(%arg\d+)");
  const re2::StringPiece piece(text.data(), text.size());
  std::string name;
  if (RE2::PartialMatch(piece, kBraced, &name) ||
      (!holdsText && RE2::PartialMatch(piece, kNamed, &name) && !RE2::FullMatch(name, kArgument)))
    unsupported("there is no substitution ", name, "; write %% for a percent sign");
}

}  // namespace

std::string withLineNumbers(std::string text, int line) {
  static const RE2 kLine(R"((%\(line(?: *([+-]) *(\d{1,9}))?\)))", RE2::Latin1);
  re2::StringPiece whole;
  for (std::string sign, digits; RE2::PartialMatch(text, kLine, &whole, &sign, &digits);)
    text.replace(whole.data() - text.data(), whole.size(),
                 concat(line + (sign.empty() ? 0 : std::stoi(sign + digits))));
  return text;
}

std::string takeBranches(std::string_view text, const std::set<std::string>& features,
                         std::vector<std::string>& untaken) {
  return Branches(text, features, untaken).text(0);
}

void Definitions::define(std::string_view text, bool isNew) {
  static const RE2 kDefinition(R"(\s*(%\{[_a-zA-Z][-:\w]*\})\s*=\s*(.*?)\s*)", RE2::Latin1);
  static const RE2 kBuiltIn(R"(%\{(?:pathsep|s:basename|t:stem|fs-(?:src-root|tmp-root|sep)|[sSpt]:real)\})");
  std::string name;
  std::string value;
  verify(RE2::FullMatch({text.data(), text.size()}, kDefinition, &name, &value),
         "a definition has the form %{name} = value");
  const auto found = std::ranges::find(entries_, name, &decltype(entries_)::value_type::first);
  const bool isDefined = found != entries_.end() || RE2::FullMatch(name, kBuiltIn);
  verify(isNew != isDefined, name, isNew ? " is already defined; use REDEFINE" : " is not defined yet; use DEFINE");
  if (found != entries_.end()) {
    found->second = value;
  } else {
    entries_.emplace(isNew ? entries_.end() : entries_.begin(), name, value);
  }
}

std::string Definitions::expand(std::string text) const {
  for (const auto& [name, value] : llvm::reverse(entries_)) {
    std::string result;
    for (llvm::StringRef rest = text; !rest.empty();) {
      if (!rest.consume_front(name)) {
        copyNext(rest, result);
        continue;
      }
      result += value;
      if (result.size() > kLongestCommand)
        throwError(ErrorKind::limit, {"the definitions make a command of more than ", kLongestCommand, " bytes"});
    }
    text = std::move(result);
  }
  return text;
}

Paths::Paths(const std::string& file, const std::string& scratch,
             std::vector<std::pair<std::string, std::string>> others) {
  const llvm::StringRef parent = llvm::sys::path::parent_path(file);
  const std::string folder = parent.empty() ? "." : parent.str();
  const std::string name = llvm::sys::path::filename(file).str();
  const std::string temporary = concat(scratch, "/", name, ".tmp");
  values_ = {{"%%", "%"},         {"%{pathsep}", ":"},     {"%basename_t", name},   {"%{s:basename}", name},
             {"%{t:stem}", name}, {"%{fs-src-root}", "/"}, {"%{fs-tmp-root}", "/"}, {"%{fs-sep}", "/"},
             {"%/et", temporary}};
  std::ranges::move(others, std::back_inserter(values_));
  // LLVM 22 has dropped %T, but tests that were written for assay have it.
  paths_ = {{"s", file}, {"S", folder}, {"p", folder}, {"t", temporary}, {"T", scratch}};
}

std::optional<std::string> Paths::take(llvm::StringRef& rest) const {
  static const RE2 kPath(R"(%([/:]?)([sSptT])|%\{/?([sSpt]):(real|regex_replacement)\})");
  static const RE2 kSpecial("[@&]", RE2::Latin1);
  for (const auto& [name, value] : values_) {
    if (rest.consume_front(name)) return value;
  }
  re2::StringPiece piece(rest.data(), rest.size());
  std::string mark;
  std::string letter;
  std::string bracedLetter;
  std::string form;
  if (!RE2::Consume(&piece, kPath, &mark, &letter, &bracedLetter, &form)) return std::nullopt;
  rest = rest.take_back(piece.size());
  std::string path = paths_.at(letter + bracedLetter);
  std::error_code code;
  if (mark == ":") return std::filesystem::absolute(path, code).lexically_normal().relative_path().string();
  if (form == "real") return std::filesystem::weakly_canonical(std::filesystem::absolute(path, code), code).string();
  if (!form.empty()) RE2::GlobalReplace(&path, kSpecial, R"(\\\0)");
  return path;
}

std::string Paths::apply(std::string_view word, bool holdsText) const {
  static const RE2 kLongerName(R"(^%(?:[sSp][A-Za-z]|target_))", RE2::Latin1);
  if (word == "%s") return paths_.at("s");
  std::string result;
  for (llvm::StringRef rest = word; !rest.empty();) {
    if (rest.front() == '%' && !rest.starts_with(kReadFile)) {
      // lit would read the %s of `%shlibext` or `%sum` as the file, which nobody means.
      if (RE2::PartialMatch({rest.data(), rest.size()}, kLongerName)) refuseUnknown(rest, false);
      if (const std::optional<std::string> value = take(rest)) {
        result += *value;
        continue;
      }
      refuseUnknown(rest, holdsText);
    }
    copyNext(rest, result);
  }
  return result;
}

std::string withFileContents(std::string word) {
  for (size_t start = word.find(kReadFile); start != std::string::npos; start = word.find(kReadFile, start)) {
    const size_t end = word.find('}', start);
    verify(end != std::string::npos, "%{readfile: lacks its }");
    const std::string contents = readFile(llvm::StringRef(word).slice(start + kReadFile.size(), end).str());
    word.replace(start, end + 1 - start, contents);
    start += contents.size();
  }
  return word;
}

}  // namespace assay::lit
