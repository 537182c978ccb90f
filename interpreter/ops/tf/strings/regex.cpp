// Regular expressions, through the library that the engine uses.
#include <re2/re2.h>

#include "interpreter/exec/registry.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

std::shared_ptr<const RE2> compile(const std::string& pattern) {
  auto regex = std::make_shared<const RE2>(pattern, RE2::Quiet);
  require(regex->ok(), "bad regular expression ", quoted(pattern), ": ", regex->error());
  return regex;
}

Tensor matches(const Tensor& x, const RE2& regex) {
  return tf::mapStrings(x, [&](const std::string& text) { return RE2::FullMatch(text, regex); });
}

Tensor replaced(const Tensor& x, const RE2& regex, const std::string& rewrite, bool all) {
  return tf::mapStrings(x, [&](std::string text) {
    if (all) {
      // Each match adds at least the plain characters of the rewrite.
      const size_t plain = rewrite.size() - std::min<size_t>(rewrite.size(), 2 * std::ranges::count(rewrite, '\\'));
      if (std::string rest = text; std::cmp_greater((text.size() + 1) * plain, mostTensorBytes()))
        checkStringBytes(RE2::GlobalReplace(&rest, regex, "") * plain);
      RE2::GlobalReplace(&text, regex, rewrite);
    } else {
      RE2::Replace(&text, regex, rewrite);
    }
    return text;
  });
}

Tensor fullMatch(const Tensor& x, const std::string& pattern) { return matches(x, *compile(pattern)); }

Kernel staticFullMatch(OpView& op) {
  return [regex = compile(op.attr<std::string>("pattern"))](const Tensor& x) { return matches(x, *regex); };
}

Kernel replace(OpView& op) {
  return
      [all = op.attr("replace_global", true)](const Tensor& x, const std::string& pattern, const std::string& rewrite) {
        return replaced(x, *compile(pattern), rewrite, all);
      };
}

Kernel staticReplace(OpView& op) {
  return
      [all = op.attr("replace_global", true), rewrite = op.attr<std::string>("rewrite"),
       regex = compile(op.attr<std::string>("pattern"))](const Tensor& x) { return replaced(x, *regex, rewrite, all); };
}

}  // namespace

void addTfRegex(Registry& ops) {
  const Registry::Shared all(ops, elementwiseIn({0}));
  constexpr OpTraits kStrings{.types = kString};
  ops.add("tf.RegexFullMatch", fullMatch, kStrings);
  ops.add("tf.RegexReplace", replace, kStrings);
  ops.add("tf.StaticRegexFullMatch", staticFullMatch, kStrings);
  ops.add("tf.StaticRegexReplace", staticReplace, kStrings);
}

}  // namespace assay
