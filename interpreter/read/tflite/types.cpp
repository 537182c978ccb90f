// A tensor's type, with its quantization.
#include <cmath>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>

#include "interpreter/read/tflite/tensors.h"
#include "interpreter/value/tensor.h"

namespace assay::ir::tflite {
namespace {

using schema::Element;

bool canBeQuantized(Element element) {
  return llvm::is_contained({Element::I4, Element::I8, Element::UI8, Element::I16, Element::I32, Element::I64},
                            element);
}

// MLIR has no storage of 64 bits, so such a bias is narrowed to 32 where its values allow.
bool fitsNarrowed(std::string_view bytes) {
  for (size_t at = 0; at + sizeof(int64_t) <= bytes.size(); at += sizeof(int64_t)) {
    if (!llvm::isInt<32>(llvm::support::endian::read64le(&bytes[at]))) return false;
  }
  return !bytes.empty();
}

// TFLite's kernels take a scale of zero to mean that there is none, and pay no heed to one on a float.
mlir::Type elementType(File& file, const schema::Tensor& tensor, mlir::MLIRContext* context) {
  const mlir::Type stored = storageType(tensor.type(), context);
  const schema::Quantization* quantization = tensor.quantization();
  if (quantization == nullptr) return stored;
  if (quantization->scheme() != 0) unsupported("quantization by blocks, or of a custom kind");
  const std::vector<float> given = file.list(quantization->scales());
  if (!canBeQuantized(tensor.type()) || given.empty() || (given.size() == 1 && given[0] == 0)) return stored;
  if (tensor.type() == Element::I64) {
    file.spend(file.buffer(tensor.buffer()).size());
    if (tensor.sparsity() != nullptr || !fitsNarrowed(file.buffer(tensor.buffer()))) return stored;
  }

  std::vector<double> scales;
  for (const float scale : given) {
    if (!std::isfinite(scale) || scale < 0) unsupported("a scale of ", double{scale});
    // A channel of zeros may have no scale, which a type cannot say.
    scales.push_back(std::max(scale, std::numeric_limits<float>::denorm_min()));
  }
  std::vector<int64_t> zeroPoints = file.list(quantization->zero_points());
  verify(zeroPoints.size() <= 1 || zeroPoints.size() == scales.size(), "there are ", counted(scales.size(), "scale"),
         " and ", zeroPoints.size(), " zero points");
  zeroPoints.resize(scales.size(), zeroPoints.empty() ? 0 : zeroPoints[0]);

  const bool isSigned = tensor.type() != Element::UI8;
  const unsigned bits = std::min(stored.getIntOrFloatBitWidth(), 32U);
  const unsigned flags = isSigned ? mlir::quant::QuantizationFlags::Signed : 0;
  const mlir::Type storage = mlir::IntegerType::get(context, bits);
  const mlir::Type real = mlir::Float32Type::get(context);
  const int64_t min = isSigned ? llvm::minIntN(bits) : 0;
  const int64_t max = isSigned ? llvm::maxIntN(bits) : llvm::maxIntN(bits + 1);
  context->getOrLoadDialect("quant");
  if (scales.size() == 1)
    return mlir::quant::UniformQuantizedType::get(flags, storage, real, scales[0], zeroPoints[0], min, max);

  // Old converters gave a bias the axis of its weights.
  const std::vector<int32_t> shape = file.list(tensor.shape());
  const int32_t axis = shape.size() == 1 ? 0 : quantization->axis();
  verify(axis >= 0 && (shape.empty() || (axis < std::ssize(shape) && shape[axis] == std::ssize(scales))), scales.size(),
         " scales do not fit axis ", axis, " of the shape ", Shape(shape.begin(), shape.end()));
  return mlir::quant::UniformQuantizedPerAxisType::get(flags, storage, real, scales, zeroPoints, axis, min, max);
}

mlir::RankedTensorType rankedType(const std::vector<int32_t>& sizes, int32_t least, mlir::Type element) {
  if (std::ssize(sizes) > tensorLimits().rank) {
    throwError(ErrorKind::limit,
               {"rank ", sizes.size(), " exceeds the limit of ", tensorLimits().rank, " (--max-rank)"});
  }
  Shape shape;
  for (const int32_t size : sizes) {
    verify(size >= least, "a dimension is ", size);
    shape.push_back(size < 0 ? mlir::ShapedType::kDynamic : size);
  }
  return mlir::RankedTensorType::get(shape, element);
}

}  // namespace

mlir::Type storageType(Element element, mlir::MLIRContext* context) {
  const std::string name = llvm::StringRef(schema::EnumNameElement(element)).lower();
  if (name.empty()) unsupported("TFLite's element type ", static_cast<int>(element));
  if (element == Element::COMPLEX64) return mlir::ComplexType::get(mlir::Float32Type::get(context));
  if (element == Element::COMPLEX128) return mlir::ComplexType::get(mlir::Float64Type::get(context));
  return mlir::parseType(llvm::isDigit(name.back()) ? name : "!tf_type." + name, context);
}

mlir::TensorType tensorType(File& file, const schema::Tensor& tensor, mlir::MLIRContext* context) {
  const mlir::Type element = elementType(file, tensor, context);
  std::vector<int32_t> sizes = file.list(tensor.shape_signature());
  if (sizes.empty()) sizes = file.list(tensor.shape());
  if (sizes.empty() && !tensor.has_rank()) return mlir::UnrankedTensorType::get(element);
  return rankedType(sizes, -1, element);
}

mlir::RankedTensorType constantType(File& file, const schema::Tensor& tensor, mlir::MLIRContext* context) {
  return rankedType(file.list(tensor.shape()), 0, elementType(file, tensor, context));
}

}  // namespace assay::ir::tflite
