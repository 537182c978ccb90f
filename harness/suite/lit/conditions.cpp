#include "harness/suite/lit/conditions.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include "interpreter/value/error.h"

namespace assay::lit {
namespace {

constexpr int kDeepestCondition = 100;

class Conditions {
 public:
  Conditions(std::string_view text, const std::set<std::string>& features) : rest_(text), features_(features) {}

  std::vector<bool> list() {
    std::vector<bool> values{disjunction(0)};
    while (take(",") && !rest_.trim().empty()) values.push_back(disjunction(0));
    verify(rest_.trim().empty(), "a condition cannot go on with ", quoted(rest_));
    return values;
  }

 private:
  bool take(llvm::StringRef token) { return (rest_ = rest_.ltrim()).consume_front(token); }

  bool disjunction(int depth) {
    bool value = conjunction(depth);
    while (take("||")) value = conjunction(depth) || value;
    return value;
  }

  bool conjunction(int depth) {
    bool value = term(depth);
    while (take("&&")) value = term(depth) && value;
    return value;
  }

  bool term(int depth) {
    verify(depth < kDeepestCondition, "a condition nests too deeply");
    if (take("!")) return !term(depth + 1);
    if (take("*")) return true;
    if (!take("(")) return feature();
    const bool value = disjunction(depth + 1);
    verify(take(")"), "a condition lacks a closing parenthesis");
    return value;
  }

  // What stands between double braces is a regular expression.
  bool feature() {
    static const RE2 kPart(R"(([-+=.\w]+)|\{\{(.+?)\}\})");
    re2::StringPiece rest(rest_.data(), rest_.size());
    std::string pattern;
    for (std::string literal, regex; RE2::Consume(&rest, kPart, &literal, &regex);) {
      pattern += regex.empty() ? RE2::QuoteMeta(literal) : "(?:" + regex + ")";
    }
    const RE2 matcher(pattern, RE2::Quiet);
    verify(!pattern.empty() && matcher.ok(), "a condition needs a feature before ", quoted(rest_));
    rest_ = rest_.take_back(rest.size());
    return pattern == "true" ||
           llvm::any_of(features_, [&](const std::string& name) { return RE2::FullMatch(name, matcher); });
  }

  llvm::StringRef rest_;
  const std::set<std::string>& features_;
};

}  // namespace

std::vector<bool> evaluateConditions(std::string_view list, const std::set<std::string>& features) {
  return Conditions(list, features).list();
}

}  // namespace assay::lit
