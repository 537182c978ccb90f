// Decodes MLIR's types, the opaque ones of other dialects included.
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/BuiltinTypes.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/terms.h"
#include "interpreter/value/buffer.h"
#include "interpreter/value/wide_integer.h"

namespace assay::ir {
namespace {

using Form = Type::Form;

// A decoded type has a copy of each member, with its text, so its size is cubic in its depth.
constexpr int kDeepestType = 100;

bool isTooDeep(std::string_view text) {
  int depth = 0;
  return std::ranges::any_of(
      text, [&](char c) { return (depth = std::max(depth + (c == '<') - (c == '>'), 0)) > kDeepestType; });
}

Type formOnly(Form form) { return {.form = form}; }

Type scalarOf(std::optional<ElementType> element) {
  return element ? Type{.form = Form::scalar, .element = *element, .shape = Shape{}} : formOnly(Form::unsupported);
}

Type withMembers(ElementType element, std::optional<llvm::ArrayRef<mlir::Type>> members) {
  if (!members) return formOnly(Form::unsupported);
  Type type = scalarOf(element);
  for (const mlir::Type member : *members) type.members.push_back(decodeType(member));
  return type;
}

Type decodeQuantized(mlir::quant::QuantizedType type) {
  if (mlir::isa<mlir::quant::CalibratedQuantizedType>(type)) return decodeType(type.getExpressedType());
  Quantization quantization;
  if (const auto perTensor = mlir::dyn_cast<mlir::quant::UniformQuantizedType>(type)) {
    quantization.scales = {perTensor.getScale()};
    quantization.zeroPoints = {perTensor.getZeroPoint()};
  } else if (const auto perAxis = mlir::dyn_cast<mlir::quant::UniformQuantizedPerAxisType>(type)) {
    quantization.axis = perAxis.getQuantizedDimension();
    quantization.scales = perAxis.getScales().vec();
    quantization.zeroPoints = perAxis.getZeroPoints().vec();
  } else {
    return formOnly(Form::unsupported);
  }
  quantization.expressed = decodeType(type.getExpressedType()).element;
  if (!type.getStorageType().isInteger() || type.getStorageTypeIntegralWidth() < 2 ||
      !quantization.expressed.is(kReal)) {
    return formOnly(Form::unsupported);
  }
  quantization.storage = ElementType::integer(static_cast<int>(type.getStorageTypeIntegralWidth()), type.isSigned());
  quantization.min = type.getStorageTypeMin();
  quantization.max = type.getStorageTypeMax();
  return scalarOf(ElementType::quantized(quantization));
}

Type decodeTensorFlow(mlir::OpaqueType opaque) {
  const llvm::StringRef data = opaque.getTypeData();
  llvm::StringRef name = data.split('<').first;
  if (name == "control") return scalarOf(dtype::token);
  const bool isReference = name.consume_back("ref");
  Type type = scalarOf(tensorFlowElementType(name));
  if (type.form == Form::unsupported) return type;
  if (type.element.is(kResource | kVariant) && data.contains('<')) type = withMembers(type.element, membersOf(opaque));
  if (isReference) type.form = Form::reference;
  return type;
}

Type decodeOpaque(mlir::OpaqueType type) {
  const llvm::StringRef dialect = type.getDialectNamespace();
  const llvm::StringRef name = type.getTypeData().split('<').first;
  if (dialect == "tf_type" || dialect == "tf") return decodeTensorFlow(type);
  if (dialect == "util" && name == "ptr") return scalarOf(dtype::resource);
  const bool isHlo = dialect == "stablehlo" || dialect == "mhlo";
  if ((isHlo || dialect == "tf_executor" || dialect == "tfl") && (name == "token" || name == "control")) {
    return scalarOf(dtype::token);
  }
  if (isHlo && (name == "future" || name == "async_bundle")) {
    return {.form = Form::any, .members = withMembers(dtype::object, membersOf(type)).members};
  }
  return formOnly(dialect == "tfr" ? Form::any : Form::unsupported);
}

Shape decodeBounds(mlir::Attribute encoding) {
  const auto opaque = mlir::dyn_cast_or_null<mlir::OpaqueAttr>(encoding);
  if (!opaque || !opaque.getAttrData().contains("bounds")) return {};
  llvm::StringRef list = angleBody(opaque.getAttrData());
  if (list.contains('[')) list = list.split('[').second.split(']').first;
  return parseDimensions(list, ',').value_or(Shape{});
}

PartialShape shapeOf(mlir::ShapedType type) {
  if (!type.hasRank()) return std::nullopt;
  Shape shape = type.getShape().vec();
  std::ranges::replace(shape, mlir::ShapedType::kDynamic, kDynamic);
  return shape;
}

Type decodeTensor(mlir::TensorType tensor) {
  // Printing a scale for each channel is slow, and the element's own text is not needed.
  const auto perAxis = mlir::dyn_cast<mlir::quant::UniformQuantizedPerAxisType>(tensor.getElementType());
  Type type = perAxis ? decodeQuantized(perAxis) : decodeType(tensor.getElementType());
  if (type.form != Form::scalar && type.form != Form::reference) return formOnly(Form::unsupported);
  if (type.form == Form::scalar) type.form = Form::tensor;
  type.shape = shapeOf(tensor);
  if (const auto ranked = mlir::dyn_cast<mlir::RankedTensorType>(tensor))
    type.bounds = decodeBounds(ranked.getEncoding());
  return type;
}

Type decodeVector(mlir::VectorType vector) {
  const Type& item = decodeType(vector.getElementType());
  if (item.form != Form::scalar) return formOnly(Form::unsupported);
  Type type{.form = Form::vector, .element = item.element, .shape = shapeOf(vector)};
  if (!vector.isScalable()) return type;
  for (const auto [size, isScalable] : llvm::zip(*type.shape, vector.getScalableDims()))
    type.multiples.push_back(isScalable ? std::exchange(size, kDynamic) : 0);
  return type;
}

// Its one member is the type of its elements, if they are vectors or memrefs.
Type decodeMemRef(mlir::BaseMemRefType memref) {
  const Type& item = decodeType(memref.getElementType());
  Type type{.form = Form::buffer, .element = item.element, .shape = shapeOf(memref)};
  if (item.form == Form::vector || item.form == Form::buffer) {
    type.members = {item};
    if (item.form == Form::buffer) type.element = dtype::buffer;
  } else if (item.form != Form::scalar || !item.element.isPlain()) {
    return formOnly(Form::unsupported);
  }
  static_assert(kAnyStride == mlir::ShapedType::kDynamic);
  const auto ranked = mlir::dyn_cast<mlir::MemRefType>(memref);
  llvm::SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (ranked && ranked.getLayout().isIdentity() && !mlir::isa<mlir::StridedLayoutAttr>(ranked.getLayout())) {
    type.layout = Ints(ranked.getRank(), kPackedStride);
  } else if (ranked && succeeded(ranked.getStridesAndOffset(strides, offset))) {
    type.layout = Ints(strides.begin(), strides.end());
  }
  if (type.layout) type.layout->push_back(offset);
  return type;
}

Type decode(mlir::Type type, const std::string& text) {
  if (const auto tensor = mlir::dyn_cast<mlir::TensorType>(type)) return decodeTensor(tensor);
  if (const auto vector = mlir::dyn_cast<mlir::VectorType>(type)) return decodeVector(vector);
  if (const auto memref = mlir::dyn_cast<mlir::BaseMemRefType>(type)) return decodeMemRef(memref);
  if (const auto integer = mlir::dyn_cast<mlir::IntegerType>(type)) {
    if (integer.getWidth() < 1 || integer.getWidth() > kMostIntegerBits) return formOnly(Form::unsupported);
    return scalarOf(ElementType::integer(static_cast<int>(integer.getWidth()), !integer.isUnsigned()));
  }
  if (const auto quantized = mlir::dyn_cast<mlir::quant::QuantizedType>(type)) return decodeQuantized(quantized);
  if (const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(type)) return decodeOpaque(opaque);
  if (const auto tuple = mlir::dyn_cast<mlir::TupleType>(type)) return withMembers(dtype::tuple, tuple.getTypes());
  if (mlir::isa<mlir::FunctionType>(type)) return formOnly(Form::any);
  if (mlir::isa<mlir::NoneType>(type)) return scalarOf(dtype::none);
  if (type.isIndex() || text == "!shape.size") return scalarOf(dtype::index);
  if (text == "!shape.shape") return {.element = dtype::index, .shape = Shape{kDynamic}};
  if (int64_t rank = 0; text.starts_with("!tosa.shape<") && !angleBody(text).getAsInteger(10, rank))
    return {.element = dtype::index, .shape = Shape{rank}};
  if (text == "!tosa.mxint8") return scalarOf(dtype::i8);
  if (text == "!shape.witness") return scalarOf(dtype::i1);
  return scalarOf(ElementType::named(text));
}

}  // namespace

const Type& decodeType(mlir::Type type) {
  auto& cache = ModuleData::of(type.getContext()).types;
  if (const auto found = cache.find(type.getAsOpaquePointer()); found != cache.end()) return found->second;
  std::string text = printed(type);
  Type decoded = isTooDeep(text) ? formOnly(Form::unsupported) : decode(type, text);
  decoded.text = std::move(text);
  return cache.emplace(type.getAsOpaquePointer(), std::move(decoded)).first->second;
}

std::optional<llvm::SmallVector<mlir::Type>> membersOf(mlir::OpaqueType type) {
  const std::vector<Term> terms = termsOf(type.getTypeData());
  if (terms.size() != 2 || !terms[1].isGroup('<')) return std::nullopt;
  llvm::SmallVector<mlir::Type> members;
  for (const Terms item : itemsOf(terms[1].inside)) {
    if (!members.emplace_back(mlir::parseType(textOf(item), type.getContext()))) return std::nullopt;
  }
  return members;
}

std::optional<ElementType> tensorFlowElementType(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, ElementType>, 7> kRenamed{{
      {"bool", dtype::i1},
      {"half", dtype::f16},
      {"bfloat16", dtype::bf16},
      {"float", dtype::f32},
      {"double", dtype::f64},
      {"complex64", dtype::c64},
      {"complex128", dtype::c128},
  }};
  for (const auto& [spelling, type] : kRenamed) {
    if (spelling == name) return type;
  }
  llvm::StringRef rest = name;
  const bool isSigned = !rest.consume_front("u");
  if (int bits = 0; rest.consume_front("int") && !rest.getAsInteger(10, bits) && bits >= 2 && bits <= 64) {
    return ElementType::integer(bits, isSigned);
  }
  const std::optional<ElementType> own = ElementType::named(concat("!tf_type.", name));
  return own ? own : ElementType::named(name);
}

std::optional<Shape> parseDimensions(llvm::StringRef text, char separator) {
  Shape shape;
  if (text.empty()) return shape;
  for (const llvm::StringRef part : llvm::split(text, separator)) {
    int64_t dimension = kDynamic;
    if (part.trim() != "?" && (part.trim().getAsInteger(10, dimension) || dimension < kDynamic)) return std::nullopt;
    shape.push_back(dimension);
  }
  return shape;
}

}  // namespace assay::ir
