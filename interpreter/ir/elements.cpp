// Decodes the attributes that hold tensors.
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/terms.h"
#include "interpreter/ir/weights.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/wide_integer.h"

namespace assay::ir {
namespace {

Type staticType(mlir::Type declared) {
  // A scalable vector is read as it is with a vscale of 1.
  if (mlir::isa<mlir::VectorType, mlir::MemRefType>(declared)) {
    const auto shaped = mlir::cast<mlir::ShapedType>(declared);
    declared = mlir::RankedTensorType::get(shaped.getShape(), shaped.getElementType());
  }
  Type type = decodeType(declared);
  if (type.form != Type::Form::tensor) unsupported("constants of type ", type, " are not supported");
  verify(isStatic(type.shape), "a constant cannot have the dynamic type ", type);
  return type;
}

Tensor fromBytes(ElementType element, const Shape& shape, llvm::ArrayRef<char> bytes) {
  if (!element.isPlain()) unsupported("raw constants of type ", element, " are not supported");
  verify(std::ssize(bytes) == checkedMultiply(elementCount(shape), element.bytes()), "a constant of ", bytes.size(),
         " bytes cannot be a ", tensorTypeText(shape, element.name()));
  const bool hasSpareBits = !element.is(kReal) && element.bits() < element.bytes() * 8;
  Tensor tensor =
      Tensor::uninitialized(hasSpareBits ? ElementType::integer(element.bytes() * 8, false) : element, shape);
  std::ranges::copy(bytes, static_cast<char*>(tensor.mutableData()));
  return convert(tensor, element);
}

Tensor decodeDense(mlir::DenseElementsAttr dense) {
  const Type type = staticType(dense.getType());
  const Shape stored = dense.isSplat() ? Shape{} : *type.shape;
  Tensor tensor;
  if (dense.empty()) return {type.element, *type.shape};
  if (const auto strings = mlir::dyn_cast<mlir::DenseStringElementsAttr>(dense)) {
    verify(type.element == dtype::string, "a constant of type ", type, " cannot be written as strings");
    const llvm::ArrayRef<llvm::StringRef> raw = strings.getRawStringData();
    tensor = fromStrings(stored, {raw.begin(), raw.end()});
  } else if (isWide(type.element) ||
             (type.element.is(kBoolean | kInteger) && type.element.bits() != type.element.bytes() * 8)) {
    tensor = Tensor(type.element, stored);
    void* const elements = tensor.mutableData();
    auto next = dense.value_begin<llvm::APInt>();
    for (int64_t at = 0; at < tensor.size(); ++at) storeBits(*next++, type.element, elements, at);
  } else {
    tensor = fromBytes(type.element, stored, dense.getRawData());
  }
  return math::broadcastTo(tensor, *type.shape);
}

Tensor decodeSparse(mlir::SparseElementsAttr sparse) {
  const Type type = staticType(sparse.getType());
  Tensor tensor(type.element, *type.shape);
  const Tensor values = decodeDense(sparse.getValues());
  const Ints indices = integers(decodeDense(sparse.getIndices()));
  for (int64_t i = 0; i < values.size(); ++i) {
    const std::span<const int64_t> index = std::span(indices).subspan(i * tensor.rank(), tensor.rank());
    math::copyRun(values, i, tensor, math::positionOf(index, tensor.shape()), 1);
  }
  return tensor;
}

Tensor decodeResource(mlir::DenseResourceElementsAttr resource) {
  const mlir::AsmResourceBlob* blob = resource.getRawHandle().getBlob();
  if (blob == nullptr) {
    throwError(ErrorKind::invalid, Cause::elided,
               {"the constant's data was elided when the program was printed; ",
                "scripts/import makes a program with all its constants from the model"});
  }
  const Type type = staticType(resource.getType());
  // Constants of several types may share their bytes.
  if (const Tensor weights = weightsOf(resource);
      weights && weights.type().bytes() == type.element.bytes() && weights.size() == elementCount(*type.shape)) {
    return weights.retyped(type.element).reshaped(*type.shape);
  }
  return fromBytes(type.element, *type.shape, blob->getData());
}

// The C escapes of protobuf's text format.
std::string unescaped(std::string_view text) {
  std::string bytes;
  for (llvm::StringRef rest = text; !rest.empty();) {
    const bool escaped = rest.consume_front("\\");
    verify(!rest.empty(), "a tensor_proto has a malformed escape");
    const llvm::StringRef octal = rest.take_front(escaped ? 3 : 0).take_while(llvm::isDigit);
    unsigned code = static_cast<unsigned char>(rest.front());
    if (!octal.empty()) verify(!octal.getAsInteger(8, code), "a tensor_proto has a malformed escape");
    const size_t named = escaped ? llvm::StringRef("nrt").find(rest.front()) : llvm::StringRef::npos;
    bytes += named == llvm::StringRef::npos ? static_cast<char>(code) : "\n\r\t"[named];
    rest = rest.drop_front(std::max<size_t>(octal.size(), 1));
  }
  return bytes;
}

Tensor protoElement(ElementType element, llvm::StringRef field, llvm::StringRef text) {
  if (field == "string" && text.consume_front("\"") && text.consume_back("\"")) return Tensor::scalar(unescaped(text));
  if (field == "bool") return Tensor::scalar(text == "true");
  if (double real = 0; (field == "float" || field == "double") && !text.getAsDouble(real))
    return fromScalar(element, real);
  if (int64_t integer = 0; !field.contains("complex") && !text.getAsInteger(10, integer)) {
    return field == "half" ? fromScalar(dtype::u16, integer).retyped(element) : fromScalar(element, integer);
  }
  unsupported("a tensor_proto with `", std::string_view(field), "_val: ", std::string_view(text), "` is not supported");
}

// The hex string holds a TensorProto in protobuf's text format. A list of values that is too short repeats its last.
Tensor decodeTensorProto(mlir::OpaqueAttr attribute) {
  const Type type = staticType(attribute.getType());
  if (type.element.storage() == Storage::handle) unsupported("constants of type ", type, " are not supported");
  std::string proto;
  verify(llvm::tryGetFromHex(attribute.getAttrData().split("\"0x").second.split('"').first, proto) &&
             proto.starts_with("tftensor$"),
         "a tensor_proto must be the hex form of \"tftensor$...\"");
  Tensors values;
  const std::vector<Term> terms = termsOf(proto);
  for (size_t i = 2; i < terms.size(); ++i) {
    if (terms[i - 1].text != ":") continue;
    llvm::StringRef field = terms[i - 2].text;
    field.consume_front("tftensor$");
    if (field == "tensor_content" && terms[i].isString()) {
      const std::string content = unescaped(terms[i].text.substr(1, terms[i].text.size() - 2));
      return fromBytes(type.element, *type.shape, {content.data(), content.size()});
    }
    if (field.consume_back("_val")) values.push_back(protoElement(type.element, field, terms[i].text));
  }
  if (values.empty()) return {type.element, *type.shape};
  math::verifySameType(Tensor(type.element), values.back());
  Tensor tensor = math::broadcastTo(values.back(), *type.shape);
  for (int64_t i = 0; i < std::min(std::ssize(values), tensor.size()); ++i) math::copyRun(values[i], 0, tensor, i, 1);
  return tensor;
}

}  // namespace

Tensor decodeElements(mlir::Attribute attribute) {
  if (const auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(attribute)) return decodeDense(dense);
  if (const auto sparse = mlir::dyn_cast<mlir::SparseElementsAttr>(attribute)) return decodeSparse(sparse);
  if (const auto resource = mlir::dyn_cast<mlir::DenseResourceElementsAttr>(attribute)) return decodeResource(resource);
  if (const auto array = mlir::dyn_cast<mlir::DenseArrayAttr>(attribute)) {
    return fromBytes(decodeType(array.getElementType()).element, {array.size()}, array.getRawData());
  }
  const auto opaque = mlir::dyn_cast<mlir::OpaqueAttr>(attribute);
  return opaque && opaque.getAttrData().starts_with("tensor_proto") ? decodeTensorProto(opaque) : Tensor();
}

}  // namespace assay::ir
