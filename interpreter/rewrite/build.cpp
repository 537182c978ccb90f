#include "interpreter/rewrite/build.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/objects.h"

namespace assay::ir {
namespace {

template <class... Floats>
mlir::Type floatAmong(const llvm::fltSemantics& semantics, mlir::MLIRContext* context) {
  for (mlir::FloatType type : {mlir::FloatType(Floats::get(context))...}) {
    if (&type.getFloatSemantics() == &semantics) return type;
  }
  unsupported("MLIR has no such float type");
}

mlir::Type buildFloat(const llvm::fltSemantics& semantics, mlir::MLIRContext* context) {
  using namespace mlir;
  return floatAmong<Float32Type, Float64Type, Float16Type, BFloat16Type, Float4E2M1FNType, Float6E2M3FNType,
                    Float6E3M2FNType, Float8E3M4Type, Float8E4M3Type, Float8E4M3B11FNUZType, Float8E4M3FNType,
                    Float8E4M3FNUZType, Float8E5M2Type, Float8E5M2FNUZType, Float8E8M0FNUType>(semantics, context);
}

mlir::Type buildQuantized(const Quantization& q, mlir::MLIRContext* context) {
  context->getOrLoadDialect("quant");
  const unsigned flags = q.storage.is(kSigned) ? mlir::quant::QuantizationFlags::Signed : 0;
  const mlir::Type storage = mlir::IntegerType::get(context, q.storage.bits());
  const mlir::Type expressed = buildType(q.expressed, context);
  if (!q.axis)
    return mlir::quant::UniformQuantizedType::get(flags, storage, expressed, q.scales[0], q.zeroPoints[0], q.min,
                                                  q.max);
  return mlir::quant::UniformQuantizedPerAxisType::get(flags, storage, expressed, q.scales, q.zeroPoints, *q.axis,
                                                       q.min, q.max);
}

}  // namespace

mlir::Type buildType(ElementType element, mlir::MLIRContext* context) {
  if (element == dtype::none) return mlir::NoneType::get(context);
  if (element == dtype::index) return mlir::IndexType::get(context);
  if (element.is(kBoolean | kSigned)) return mlir::IntegerType::get(context, element.bits());
  if (element.is(kUnsigned)) return mlir::IntegerType::get(context, element.bits(), mlir::IntegerType::Unsigned);
  if (element.is(kReal)) return buildFloat(element.semantics(), context);
  if (element.is(kComplex)) return mlir::ComplexType::get(buildType(element.component(), context));
  if (element.is(kQuantized)) return buildQuantized(element.quantization(), context);
  if (element.is(kOpaque)) unsupported("MLIR has no type ", element);
  return opaqueType(context, "tf_type", llvm::StringRef(element.name()).split('.').second);
}

mlir::DenseElementsAttr buildElements(const Tensor& tensor, mlir::MLIRContext* context) {
  const ElementType element = tensor.type();
  if (element.is(kOpaque) || element.storage() == Storage::handle) unsupported("no constant can hold ", tensor);
  const auto type = mlir::RankedTensorType::get(tensor.shape(), buildType(element.storageType(), context));
  if (element.is(kString)) {
    const std::span<const std::string> strings = tensor.elements<std::string>();
    return mlir::DenseStringElementsAttr::get(type, llvm::SmallVector<llvm::StringRef>(strings.begin(), strings.end()));
  }
  const mlir::Type stored = type.getElementType();
  if (!mlir::isa<mlir::IntegerType, mlir::IndexType, mlir::FloatType, mlir::ComplexType>(stored))
    unsupported("no constant can hold ", tensor);
  if (const auto integer = mlir::dyn_cast<mlir::IntegerType>(stored);
      integer && std::cmp_not_equal(integer.getWidth(), element.bytes() * 8)) {
    llvm::SmallVector<llvm::APInt> values;
    for (int64_t i = 0; i < tensor.size(); ++i)
      values.push_back(llvm::APInt(64, elementAt<int64_t>(tensor, i)).trunc(integer.getWidth()));
    return mlir::DenseElementsAttr::get(type, values);
  }
  const llvm::ArrayRef bytes(static_cast<const char*>(tensor.data()), tensor.byteSize());
  if (bool isSplat = false; !mlir::DenseElementsAttr::isValidRawBuffer(type, bytes, isSplat))
    unsupported("no constant can hold ", tensor);
  return mlir::DenseElementsAttr::getFromRawBuffer(type, bytes);
}

mlir::Attribute buildLiteral(const Tensor& value, mlir::MLIRContext* context) {
  if (value.type().storage() != Storage::handle)
    return value.type().is(kOpaque) ? mlir::Attribute(mlir::UnitAttr::get(context)) : buildElements(value, context);
  const Object* object = value.size() == 1 ? value.elements<Handle>()[0].get() : nullptr;
  if (const auto* variable = dynamic_cast<const Variable*>(object); variable != nullptr && variable->value)
    return buildLiteral(variable->value, context);
  const auto* tuple = dynamic_cast<const Tuple*>(object);
  if (tuple == nullptr) unsupported("a case cannot hold ", describe(value));
  llvm::SmallVector<mlir::Attribute> members;
  for (const Tensor& member : tuple->members) members.push_back(buildLiteral(member, context));
  return mlir::ArrayAttr::get(context, members);
}

mlir::Attribute buildTensorFlowShape(std::span<const int64_t> shape, mlir::MLIRContext* context) {
  const auto extents = llvm::map_range(shape, [](int64_t extent) { return std::to_string(extent); });
  return opaqueAttribute(context, "tf_type", "shape<" + llvm::join(llvm::to_vector(extents), "x") + ">");
}

void removeOurAttributes(mlir::Operation* root) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](mlir::DictionaryAttr dictionary) {
    llvm::SmallVector<mlir::NamedAttribute> kept(dictionary.getValue());
    llvm::erase_if(kept, [](mlir::NamedAttribute entry) { return entry.getName().strref().starts_with("assay."); });
    return mlir::DictionaryAttr::get(dictionary.getContext(), kept);
  });
  replacer.recursivelyReplaceElementsIn(root);
}

}  // namespace assay::ir
