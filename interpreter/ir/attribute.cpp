#include "interpreter/ir/attribute.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/AsmParser/AsmParser.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/terms.h"
#include "interpreter/ir/weights.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/wide_integer.h"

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

// MLIR's own attribute where a dialect's holds one; null if it is none.
mlir::Attribute builtinIn(const Attribute& attribute, Terms terms) {
  return mlir::parseAttribute(textOf(terms), unwrap(attribute).getContext());
}

// The symbol or the attributes of #tf_type.func<@f, {...}>.
Attribute functionPart(const Attribute& attribute, size_t part) {
  const std::vector<Terms> parts = itemsOf(bodyOf(attribute));
  const mlir::Attribute found = parts.size() == 2 ? builtinIn(attribute, parts[part]) : nullptr;
  if (!found) refuse(attribute, "a function and its attributes");
  return wrap(found, attribute.name());
}

// An enum's case stands bare in a record, and is read as a string.
mlir::Attribute entryValue(const Attribute& record, Terms value) {
  if (value.size() != 1 || !llvm::isUpper(value[0].text[0])) return builtinIn(record, value);
  return mlir::StringAttr::get(unwrap(record).getContext(), value[0].text);
}

// From `gather<name = value, ...>`. A convolution's has the keyword `raw` first.
mlir::DictionaryAttr readRecord(const Attribute& record) {
  constexpr std::string_view kEntries = "a record of distinct `name = value` entries";
  if (!opaqueData(record).ends_with(">")) refuse(record, "a record");
  Terms body = bodyOf(record);
  if (!body.empty() && body[0].text == "raw") body = body.subspan(1);
  mlir::NamedAttrList entries;
  for (const Terms item : itemsOf(body)) {
    const bool isNamed = item.size() > 2 && item[1].text == "=" && !item[0].name().empty();
    const mlir::Attribute value = isNamed ? entryValue(record, item.subspan(2)) : nullptr;
    if (!value) refuse(record, kEntries);
    entries.append(item[0].name(), value);
  }
  if (entries.findDuplicate()) refuse(record, kEntries);
  return entries.getDictionary(unwrap(record).getContext());
}

mlir::DictionaryAttr asDictionary(const Attribute& attribute) {
  if (const auto dictionary = castTo<mlir::DictionaryAttr>(attribute)) return dictionary;
  if (!attribute) refuse(attribute, "a record");
  if (opaqueData(attribute).starts_with("func<")) return asDictionary(functionPart(attribute, 1));
  mlir::DictionaryAttr& record = ModuleData::of(unwrap(attribute).getContext()).records[attribute.impl()];
  if (!record) record = readRecord(attribute);
  return record;
}

// What follows "tfshape$" in older programs: a TensorShapeProto in protobuf's text format.
PartialShape mangledShape(const Attribute& attribute, llvm::StringRef proto) {
  if (proto.trim() == "unknown_rank: true") return std::nullopt;
  Shape shape;
  const std::vector<Term> terms = termsOf(proto);
  for (size_t i = 0; i < terms.size(); i += 2) {
    if (terms[i].text != "dim" || i + 1 == terms.size() || !terms[i + 1].isGroup('{')) refuse(attribute, "a shape");
    const Terms fields = terms[i + 1].inside;
    const bool hasSize = fields.size() > 2 && fields[0].text == "size" && fields[1].text == ":";
    const Terms rest = fields.subspan(hasSize ? 3 : 0);
    shape.push_back(hasSize ? fields[2].integer() : 0);
    if (shape.back() < kDynamic || (!rest.empty() && (rest.size() != 3 || rest[0].text != "name")))
      refuse(attribute, "a shape");
  }
  return shape;
}

// #complex.number<:f32 1.0, 2.0>, whether or not its dialect is loaded; no value for any other attribute.
Tensor complexNumber(const Attribute& attribute) {
  const auto opaque = castTo<mlir::OpaqueAttr>(attribute);
  if ((opaque ? opaque.getDialectNamespace().strref() : unwrap(attribute).getDialect().getNamespace()) != "complex")
    return {};
  const Terms body = bodyOf(attribute);
  const std::optional<ElementType> type =
      body.size() == 5 ? ElementType::named(concat("complex<", body[1].text, ">")) : std::nullopt;
  if (!type) refuse(attribute, "a complex number");
  const auto part = [&](size_t at) {
    return wrap(builtinIn(attribute, body.subspan(at, 1)), attribute.name()).as<double>();
  };
  return convert(Tensor::scalar(Complex128(part(2), part(4))), *type);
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
  // `comparison_direction LT` or `precision<HIGH>`
  const std::vector<Term> terms = termsOf(data);
  Terms name = terms.size() == 2 ? Terms(terms).last(1) : Terms();
  if (!name.empty() && name[0].isGroup('<')) name = name[0].inside;
  if (name.size() != 1 || !llvm::isAlnum(name[0].text[0])) refuse(*this, "a string");
  return std::string(name[0].text);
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
    // A float too goes by its bits, since a conversion would make a signalling NaN quiet.
    const auto real = castTo<mlir::FloatAttr>(*this);
    Tensor number(type.element);
    storeBits(real ? real.getValue().bitcastToAPInt() : castTo<mlir::IntegerAttr>(*this).getValue(), type.element,
              number.mutableData(), 0);
    return number;
  }
  if (const Tensor number = complexNumber(*this)) return number;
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
