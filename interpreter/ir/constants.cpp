#include "interpreter/ir/constants.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>

#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/value/wide_integer.h"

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
      integer && (isWide(element) || std::cmp_not_equal(integer.getWidth(), element.bytes() * 8))) {
    llvm::SmallVector<llvm::APInt> values;
    for (int64_t i = 0; i < tensor.size(); ++i) values.push_back(loadBits(element, tensor.data(), i));
    return mlir::DenseElementsAttr::get(type, values);
  }
  const llvm::ArrayRef bytes(static_cast<const char*>(tensor.data()), tensor.byteSize());
  if (bool isSplat = false; !mlir::DenseElementsAttr::isValidRawBuffer(type, bytes, isSplat))
    unsupported("no constant can hold ", tensor);
  return mlir::DenseElementsAttr::getFromRawBuffer(type, bytes);
}

}  // namespace assay::ir
