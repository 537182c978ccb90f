#include "interpreter/ir/attribute.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/AsmParser/AsmParser.h>
#include <re2/re2.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/weights.h"
#include "interpreter/value/convert.h"

namespace assay::ir {
namespace {

constexpr size_t kTextShown = 80;

[[noreturn]] void refuse(const Attribute& attribute, std::string_view expected) {
  if (!attribute) invalid("the attribute '", attribute.name(), "' is missing");
  std::string text = attribute.text();
  if (text.size() > kTextShown) text = text.substr(0, kTextShown) + "...";
  invalid("the attribute '", attribute.name(), "' must be ", expected, ", got ", text);
}

template <class T>
T castTo(const Attribute& attribute) {
  return mlir::dyn_cast_or_null<T>(unwrap(attribute));
}

// The data of a dialect's attribute, such as `shape<2x3>`; empty for any other.
llvm::StringRef opaqueData(const Attribute& attribute) {
  auto opaque = castTo<mlir::OpaqueAttr>(attribute);
  return opaque ? opaque.getAttrData().trim() : "";
}

template <class T>
T reparse(const Attribute& attribute, const std::string& text) {
  return mlir::dyn_cast_or_null<T>(mlir::parseAttribute(text, unwrap(attribute).getContext()));
}

// The symbol or the attributes of #tf_type.func<@f, {...}>.
Attribute functionPart(const Attribute& attribute, size_t part) {
  const auto parts = reparse<mlir::ArrayAttr>(attribute, ("[" + angleBody(opaqueData(attribute)) + "]").str());
  if (!parts || parts.size() != 2) refuse(attribute, "a function and its attributes");
  return wrap(parts[part], attribute.name());
}

// A record's body is a dictionary's, but for bare enum cases, a trailing comma and the keyword `raw`.
mlir::DictionaryAttr asDictionary(const Attribute& attribute) {
  if (const auto dictionary = castTo<mlir::DictionaryAttr>(attribute)) return dictionary;
  const llvm::StringRef data = opaqueData(attribute);
  if (data.starts_with("func<")) return asDictionary(functionPart(attribute, 1));
  if (!data.contains('<')) refuse(attribute, "a record");
  static const RE2 kKeyword(R"(^raw\b)");
  static const RE2 kBareCase(R"(= *([A-Z][A-Z0-9_]*)\b)");
  std::string body = angleBody(data).rtrim(',').str();
  RE2::Replace(&body, kKeyword, "");
  RE2::GlobalReplace(&body, kBareCase, R"(= "\1")");
  const auto dictionary = reparse<mlir::DictionaryAttr>(attribute, "{" + body + "\n}");
  if (!dictionary) refuse(attribute, "a record of distinct `name = value` entries");
  return dictionary;
}

// What follows "tfshape$" in older programs: a TensorShapeProto in protobuf's text format.
PartialShape mangledShape(const Attribute& attribute, llvm::StringRef proto) {
  static const RE2 kDimension(R"re(\s*dim\s*\{\s*(?:size:\s*(-1|\d{1,18})\s*)?(?:name:\s*"[^"]*"\s*)?\})re");
  if (proto.trim() == "unknown_rank: true") return std::nullopt;
  Shape shape;
  re2::StringPiece rest(proto.data(), proto.size());
  for (std::string size; RE2::Consume(&rest, kDimension, &size);) shape.push_back(size.empty() ? 0 : std::stoll(size));
  if (!proto.take_back(rest.size()).trim().empty()) refuse(attribute, "a shape");
  return shape;
}

template <class T>
std::vector<T> listOf(const Attribute& attribute) {
  std::vector<T> values;
  for (const Attribute& item : attribute.as<std::vector<Attribute>>()) values.push_back(item.as<T>());
  return values;
}

template <class T>
std::vector<T> numbersOf(const Attribute& attribute, TypeSet types, std::string_view expected) {
  if (castTo<mlir::ArrayAttr>(attribute)) return listOf<T>(attribute);
  const Tensor tensor = attribute ? decodeElements(unwrap(attribute)) : Tensor();
  if (!tensor.type().is(types)) refuse(attribute, expected);
  return toVector<T>(tensor);
}

}  // namespace

Attribute::Kind Attribute::kind() const {
  const mlir::Attribute attribute = unwrap(*this);
  if (!attribute) refuse(*this, "");
  if (mlir::isa<mlir::UnitAttr>(attribute)) return Kind::unit;
  if (mlir::isa<mlir::BoolAttr>(attribute)) return Kind::boolean;
  if (mlir::isa<mlir::IntegerAttr>(attribute)) return Kind::integer;
  if (mlir::isa<mlir::FloatAttr>(attribute)) return Kind::real;
  if (mlir::isa<mlir::StringAttr>(attribute)) return Kind::string;
  if (mlir::isa<mlir::TypeAttr>(attribute)) return Kind::type;
  if (mlir::isa<mlir::SymbolRefAttr>(attribute)) return Kind::symbol;
  if (mlir::isa<mlir::ArrayAttr>(attribute)) return Kind::list;
  if (mlir::isa<mlir::DictionaryAttr>(attribute)) return Kind::dictionary;
  return mlir::isa<mlir::ElementsAttr, mlir::DenseArrayAttr>(attribute) ? Kind::elements : Kind::dialect;
}

std::string Attribute::text() const { return printed(withDenseWeights(unwrap(*this))); }

Attribute Attribute::field(std::string_view name) const { return findAttribute(fields(), name); }

std::vector<Attribute> Attribute::fields() const {
  std::vector<Attribute> entries;
  for (const mlir::NamedAttribute& entry : asDictionary(*this)) {
    entries.push_back(wrap(entry.getValue(), entry.getName().strref()));
  }
  return entries;
}

void Attribute::expectFields(std::initializer_list<std::string_view> known) const {
  for (const Attribute& entry : fields()) {
    verify(llvm::is_contained(known, entry.name()), "the attribute '", name_, "' has no entry '", entry.name(), "'");
  }
}

Attribute findAttribute(std::span<const Attribute> attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? Attribute(nullptr, name) : *found;
}

template <>
bool Attribute::as() const {
  if (const auto boolean = castTo<mlir::BoolAttr>(*this)) return boolean.getValue();
  if (!castTo<mlir::UnitAttr>(*this)) refuse(*this, "a boolean");
  return true;
}

template <>
int64_t Attribute::as() const {
  const auto integer = castTo<mlir::IntegerAttr>(*this);
  if (!integer || integer.getValue().getBitWidth() > 64) refuse(*this, "an integer");
  const bool isUnsigned = integer.getType().isUnsignedInteger() || integer.getType().isInteger(1);
  return isUnsigned ? static_cast<int64_t>(integer.getValue().getZExtValue()) : integer.getValue().getSExtValue();
}

template <>
double Attribute::as() const {
  if (const auto real = castTo<mlir::FloatAttr>(*this)) return real.getValueAsDouble();
  if (kind() != Kind::integer) refuse(*this, "a number");
  return static_cast<double>(as<int64_t>());
}

template <>
std::string Attribute::as() const {
  if (const auto string = castTo<mlir::StringAttr>(*this)) return string.str();
  if (const auto symbol = castTo<mlir::SymbolRefAttr>(*this)) return symbol.getLeafReference().str();
  const llvm::StringRef data = opaqueData(*this);
  if (data.starts_with("func<")) return functionPart(*this, 0).as<std::string>();
  static const RE2 kEnumCase(R"(\w+(?:\s+|\s*<\s*)(\w+)\s*>?)");
  std::string name;
  if (!RE2::FullMatch(data.str(), kEnumCase, &name)) refuse(*this, "a string");
  return name;
}

template <>
Ints Attribute::as() const {
  return numbersOf<int64_t>(*this, kBoolean | kInteger, "a list of integers");
}

template <>
std::vector<double> Attribute::as() const {
  return numbersOf<double>(*this, kInteger | kReal, "a list of numbers");
}

template <>
std::vector<std::string> Attribute::as() const {
  return listOf<std::string>(*this);
}

template <>
std::vector<Attribute> Attribute::as() const {
  const auto list = castTo<mlir::ArrayAttr>(*this);
  if (!list) refuse(*this, "a list");
  std::vector<Attribute> items;
  for (const mlir::Attribute item : list) items.push_back(wrap(item, name_));
  return items;
}

template <>
Tensor Attribute::as() const {
  if (kind() == Kind::string) return Tensor::scalar(as<std::string>());
  if (mlir::isa<mlir::IntegerAttr, mlir::FloatAttr>(unwrap(*this))) {
    const Type& type = decodeType(castTo<mlir::TypedAttr>(*this).getType());
    if (type.form == Type::Form::unsupported) unsupported("the type ", type, " is not supported");
    if (kind() != Kind::real) return fromScalar(type.element, as<int64_t>());
    // By its bits, since a conversion would make a signalling NaN quiet.
    const uint64_t bits = castTo<mlir::FloatAttr>(*this).getValue().bitcastToAPInt().getZExtValue();
    return fromScalar(ElementType::integer(type.element.bytes() * 8, false), bits).retyped(type.element);
  }
  Tensor tensor = decodeElements(unwrap(*this));
  if (!tensor) refuse(*this, "a tensor");
  return tensor;
}

template <>
Type Attribute::as() const {
  if (const auto type = castTo<mlir::TypeAttr>(*this)) return decodeType(type.getValue());
  llvm::StringRef name = kind() == Kind::string ? castTo<mlir::StringAttr>(*this).strref() : "";
  name.consume_back("_REF");
  const auto element = name.consume_front("tfdtype$DT_") ? tensorFlowElementType(name.lower()) : std::nullopt;
  if (!element) refuse(*this, "a type");
  return {.form = Type::Form::scalar, .element = *element, .shape = Shape{}, .text = std::string(element->name())};
}

template <>
ElementType Attribute::as() const {
  const auto type = as<Type>();
  if (type.element == dtype::none) unsupported("the type ", type, " is not supported");
  return type.element;
}

template <>
PartialShape Attribute::as() const {
  llvm::StringRef string = kind() == Kind::string ? castTo<mlir::StringAttr>(*this).strref() : "";
  if (string.consume_front("tfshape$")) return mangledShape(*this, string);
  const llvm::StringRef data = opaqueData(*this);
  if (!data.starts_with("shape<")) refuse(*this, "a #tf_type.shape");
  if (angleBody(data) == "*") return std::nullopt;
  PartialShape shape = parseDimensions(angleBody(data), 'x');
  if (!shape) refuse(*this, "a #tf_type.shape");
  return shape;
}

template <>
Attribute Attribute::as() const {
  if (impl_ == nullptr) refuse(*this, "");
  return *this;
}

}  // namespace assay::ir
