#include "interpreter/value/lost_numbers.h"

#include <algorithm>
#include <cmath>

#include <re2/re2.h>

#include "interpreter/value/convert.h"

namespace assay {
namespace {

// The elements or the one number of a literal, and the name of its float type.
constexpr const char* kLiteral =
    R"((dense<[^>"]*>|-?\d+\.\d*(?:[eE][-+]?\d+)?)\s*:\s*(?:tensor<[\dx ]*)?(?:complex<)?(b?f\d\w*))";

void checkElements(re2::StringPiece elements, const std::string& typeName) {
  const std::optional<ElementType> type = ElementType::named(typeName);
  if (!type) return;
  static const RE2 kDecimal(R"((-?(\d+\.\d*)(?:[eE][-+]?\d+)?))");
  for (std::string text, digits; RE2::FindAndConsume(&elements, kDecimal, &text, &digits);) {
    const double meant = std::strtod(text.c_str(), nullptr);
    const auto held = elementAt<double>(fromScalar(*type, meant), 0);
    const bool vanishes = held == 0 && digits.find_first_not_of("0.") != std::string::npos;
    // A type without an infinity gives its largest number, which a short decimal just above may stand for.
    verify(std::isfinite(held) && !vanishes && std::abs(meant) / 1.5 <= type->largestFinite(), *type, " cannot hold ",
           text, ", which would become ", held);
  }
}

}  // namespace

void refuseLostNumbers(std::string_view literal) {
  if (literal.find('.') == std::string_view::npos) return;
  static const RE2 kTyped(concat(R"("(?:[^"\\]|\\.)*"|)", kLiteral), RE2::Latin1);
  re2::StringPiece rest(literal.data(), literal.size());
  re2::StringPiece elements;
  for (std::string type; RE2::FindAndConsume(&rest, kTyped, &elements, &type);) checkElements(elements, type);
}

void refuseLostNumbersOfCases(std::string_view module, const Location& start) {
  size_t last = std::string_view::npos;
  for (size_t at = module.find("assay."); at != std::string_view::npos; at = module.find("assay.", at + 1)) last = at;
  if (last == std::string_view::npos) return;
  // Strings and comments are matched only to be passed over.
  static const RE2 kAttribute(concat(R"("(?:[^"\\\n]|\\.)*"|//[^\n]*|assay\.(?:input|expect)\s*=\s*)", kLiteral),
                              RE2::Latin1);
  re2::StringPiece rest(module.data(), module.size());
  re2::StringPiece elements;
  try {
    for (std::string type; rest.data() <= &module[last] && RE2::FindAndConsume(&rest, kAttribute, &elements, &type);)
      checkElements(elements, type);
  } catch (Error& error) {
    const std::string_view before = module.substr(0, elements.data() - module.data());
    error.location = {start.file, start.line + static_cast<int>(std::ranges::count(before, '\n')),
                      static_cast<int>(before.size() - before.rfind('\n'))};
    throw;
  }
}

}  // namespace assay
