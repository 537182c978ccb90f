// Ops that write values as text.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/strings/string_mapping.h"

namespace assay {
namespace {

template <class... Values>
std::string printed(const std::string& format, Values... values) {
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), values...), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), values...);
  return text;
}

// The attributes are the parts of a printf conversion, which booleans ignore.
Kernel asString(OpView& op) {
  const ElementType type = op.operandType(0).element;
  if (type.is(kVariant)) unsupported("the text of a variant is the engine's own");
  const int64_t precision = op.attr("precision", -1);
  const int64_t width = op.attr("width", -1);
  const bool scientific = op.attr("scientific", false);
  const bool shortest = op.attr("shortest", false);
  const std::string fill = op.attr("fill", "");
  require(type.is(kInexact) || (precision < 0 && !scientific && !shortest), "elements of type ", type,
          " take no precision and no notation");
  require(!scientific || !shortest, "cannot be both scientific and shortest");
  require(fill.size() <= 1 && fill.find_first_not_of(" +-0#") == std::string::npos, "cannot fill with ", quoted(fill));
  const std::string flags =
      concat("%", fill, width > 0 ? concat(width) : "", precision >= 0 ? concat(".", precision) : "");
  const std::string real =
      flags + (scientific ? "e" : "") + (shortest ? "g" : "") + (scientific || shortest ? "" : "f");

  return [flags, real, width, least = std::max<int64_t>({width, precision, 0})](const Tensor& x) {
    checkStringBytes(checkedMultiply(least, x.size()));
    if (x.type() == dtype::string && width <= 0) return x;
    const auto textOf = [&](int64_t i) -> std::string {
      if (x.type() == dtype::string) return printed(flags + "s", x.elements<std::string>()[i].c_str());
      if (x.type() == dtype::i1) return x.elements<bool>()[i] ? "true" : "false";
      if (x.type().is(kSigned)) return printed(flags + "ld", elementAt<int64_t>(x, i));
      if (x.type().is(kUnsigned)) return printed(flags + "lu", elementAt<uint64_t>(x, i));
      const auto value = elementAt<Complex128>(x, i);
      return x.type().is(kReal) ? printed(real, value.real())
                                : printed(concat("(", real, ",", real, ")"), value.real(), value.imag());
    };
    Tensor result(dtype::string, x.shape());
    std::ranges::transform(math::sequence(x.size()), result.mutableElements<std::string>().begin(), textOf);
    return result;
  };
}

// As in C, but bytes past ASCII stay as they are.
std::string escaped(std::string_view text) {
  constexpr std::string_view kSpecial = "\n\r\t\"'\\";
  std::string out;
  for (const char byte : text) {
    if (const size_t found = kSpecial.find(byte); found != std::string_view::npos) {
      out += {'\\', "nrt\"'\\"[found]};
    } else {
      out += (byte & 0xE0) == 0 || byte == 0x7F ? printed("\\%03o", byte) : std::string(1, byte);
    }
  }
  return out;
}

// With the digits that the type always keeps, or if those do not read back, with all that it needs.
std::string realText(double value, bool wide) {
  if (std::isnan(value)) return "nan";
  std::string brief = printed("%.*g", wide ? 15 : 6, value);
  const double read = wide ? std::strtod(brief.c_str(), nullptr) : std::strtof(brief.c_str(), nullptr);
  return read == value ? brief : printed("%.*g", wide ? 17 : 9, value);
}

std::string elementText(const Tensor& x, int64_t position) {
  if (x.type() == dtype::string) return concat("\"", escaped(x.elements<std::string>()[position]), "\"");
  if (x.type().is(kReal)) return realText(elementAt<double>(x, position), x.type() == dtype::f64);
  if (x.type().is(kUnsigned)) return concat(elementAt<uint64_t>(x, position));
  if (x.type().is(kComplex)) return "?";
  if (!x.type().is(kBoolean | kSigned | kQint)) unsupported("formatting elements of type ", x.type());
  return concat(elementAt<int64_t>(x, position));
}

// Nested brackets in NumPy's manner, with at most `edge` items at either end of each axis.
void appendSummary(Context& context, std::string& out, const Tensor& x, int64_t edge, int64_t axis, int64_t position) {
  context.step();
  if (axis == x.rank()) return tf::appendWithinLimit(out, "", edge == 0 ? "..." : elementText(x, position));
  const int64_t depth = x.rank() - axis - 1;
  const std::string gap = depth == 0 ? " " : std::string(depth, '\n') + std::string(axis + 1, ' ');
  const int64_t length = x.dim(axis);
  out += '[';
  for (int64_t i = 0; i < length; ++i) {
    if (i > 0 || edge == 0) out += gap;
    if (i >= edge && i < length - edge) {
      out += "...";
      i = length - edge - 1;
    } else {
      appendSummary(context, out, x, edge, axis + 1, position * length + i);
    }
  }
  out += ']';
}

// An imported op has the dialect's default in `strtemplate` beside the `template` of its graph.
Kernel stringFormat(OpView& op) {
  const std::string pattern = op.attr("template", op.attr("strtemplate", "%s"));
  const std::string placeholder = op.attr("placeholder", "%s");
  verify(!placeholder.empty(), "the placeholder is empty");
  std::vector<std::string> pieces;
  for (size_t start = 0; start <= pattern.size();) {
    const size_t end = std::min(pattern.find(placeholder, start), pattern.size());
    pieces.push_back(pattern.substr(start, end - start));
    start = end + placeholder.size();
  }
  require(pieces.size() == op.operandCount() + 1, "the template has ", counted(pieces.size() - 1, "placeholder"),
          " for ", counted(op.operandCount(), "operand"));
  return [pieces, edge = op.attr("summarize", 3)](Context& context, const Tensors& values) {
    std::string text = pieces[0];
    for (size_t i = 0; i < values.size(); ++i) {
      const int64_t size = values[i].size();
      appendSummary(context, text, values[i], edge < 0 ? size : std::min(edge, size), 0, 0);
      text += pieces[i + 1];
    }
    return Tensor::scalar(std::move(text));
  };
}

}  // namespace

void addTfFormatting(Registry& ops) {
  ops.add("tf.AsString", asString, {.types = kBoolean | kNumeric | kString | kVariant},
          Flow::elementwise | Fact::readsBits);
  ops.add("tf.StringFormat", stringFormat, Fact::readsBits);
}

}  // namespace assay
