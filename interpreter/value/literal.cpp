#include "interpreter/value/literal.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include <llvm/ADT/StringExtras.h>

#include "interpreter/value/convert.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/wide_integer.h"

namespace assay {
namespace {

enum class NonFinite : uint8_t { byName, asBits };

// A narrower float is shown as the f32 that it equals. MLIR reads a decimal as a double and rounds that, which for a
// very few values gives a neighbour: those get the digits of their double.
std::string shortestDecimal(double value, ElementType type) {
  if (type == dtype::f64) return concat(value);
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), &digits.back(), static_cast<float>(value), std::chars_format::scientific);
  const double read = std::strtod(digits.data(), nullptr);
  return concat(static_cast<float>(read) == value ? read : value);
}

std::string floatText(const std::byte* stored, ElementType type, NonFinite style) {
  double value = 0;
  convertElements(type, stored, dtype::f64, &value, 1);
  if (!std::isfinite(value)) {
    if (style == NonFinite::byName) return std::isnan(value) ? "nan" : concat(value);
    uint64_t bits = 0;
    std::memcpy(&bits, stored, type.bytes());
    return "0x" + llvm::utohexstr(bits);
  }
  std::string text = shortestDecimal(value, type);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string elementText(const Tensor& tensor, int64_t position, NonFinite style) {
  const ElementType type = tensor.type();
  const std::byte* stored = static_cast<const std::byte*>(tensor.data()) + position * type.bytes();
  if (type.is(kBoolean)) return elementAt<bool>(tensor, position) ? "true" : "false";
  if (type.is(kString)) return quoted(tensor.elements<std::string>()[position]);
  if (type.is(kReal)) return floatText(stored, type, style);
  if (type.is(kComplex)) {
    const ElementType part = type.component();
    return concat("(", floatText(stored, part, style), ",", floatText(stored + part.bytes(), part, style), ")");
  }
  if (isWide(type)) return llvm::toString(loadBits(type, tensor.data(), position), 10, type.is(kSigned));
  if (type.storage() == Storage::u64) return concat(elementAt<uint64_t>(tensor, position));
  return concat(elementAt<int64_t>(tensor, position));
}

void appendElements(std::string& out, const Tensor& tensor, int64_t axis, int64_t& position) {
  if (axis == tensor.rank()) {
    out += elementText(tensor, position++, NonFinite::asBits);
    return;
  }
  out += '[';
  for (int64_t i = 0; i < tensor.dim(axis); ++i) {
    if (i > 0) out += ", ";
    appendElements(out, tensor, axis + 1, position);
  }
  out += ']';
}

std::string objectText(const Tensor& value) {
  const Object* object = value.size() == 1 ? value.elements<Handle>()[0].get() : nullptr;
  if (const auto* tuple = dynamic_cast<const Tuple*>(object)) {
    std::string text;
    for (const Tensor& member : tuple->members) text += (text.empty() ? "" : ", ") + literalText(member);
    return "[" + text + "]";
  }
  const auto* variable = dynamic_cast<const Variable*>(object);
  return variable != nullptr && variable->value ? literalText(variable->value) : quoted(describe(value));
}

}  // namespace

std::string literalText(const Tensor& value) {
  if (value.type().storage() == Storage::handle) return objectText(value);
  if (value.type().is(kOpaque)) return "unit";
  std::string out = "dense<";
  int64_t position = 0;
  if (value.size() > 0) appendElements(out, value, 0, position);
  return concat(out, "> : ", tensorTypeText(value.shape(), value.type().storageType().name()));
}

std::string elementText(const Tensor& tensor, int64_t position) {
  return elementText(tensor, position, NonFinite::byName);
}

}  // namespace assay
