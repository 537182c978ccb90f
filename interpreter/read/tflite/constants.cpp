// Constants, dense and sparse, and variables.
#include <llvm/Support/Endian.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/ir/weights.h"
#include "interpreter/read/tflite/tensors.h"

namespace assay::ir::tflite {
namespace {

using schema::Element;

// A smaller constant is an ordinary attribute.
constexpr size_t kLeastViewedBytes = 128;

int64_t countOf(mlir::RankedTensorType type) { return elementCount(type.getShape().vec()); }

// Their count, the offset of each and of the end, and their bytes.
mlir::Attribute strings(std::string_view bytes, mlir::RankedTensorType type) {
  const auto word = [&](size_t index) {
    verify(index < bytes.size() / 4, "the buffer of strings is cut short");
    return llvm::support::endian::read32le(&bytes[4 * index]);
  };
  verify(word(0) == countOf(type), "the buffer has ", counted(word(0), "string"), " for a ", printed(type));
  llvm::SmallVector<llvm::StringRef> items;
  for (size_t i = 1; i <= word(0); ++i) {
    verify(word(i) <= word(i + 1) && word(i + 1) <= bytes.size(), "a string leaves its buffer");
    items.push_back(bytes.substr(word(i), word(i + 1) - word(i)));
  }
  return mlir::DenseStringElementsAttr::get(type, items);
}

// The file has 4-bit elements two to a byte, the low half first. A quantized bias of 64 bits keeps its low 32.
std::string repacked(std::string_view bytes, Element element, int64_t count) {
  std::string out;
  for (int64_t i = 0; i < count; ++i) {
    if (element == Element::I4) out += static_cast<char>(bytes[i / 2] >> (i % 2 * 4) & 15);
    if (element == Element::I64) out += bytes.substr(8 * i, 4);
  }
  return out;
}

int64_t storedBits(Element element, mlir::MLIRContext* context) {
  return element == Element::I4 ? 4 : decodeType(storageType(element, context)).element.bytes() * 8;
}

mlir::Attribute elements(File& file, Element element, std::string_view bytes, mlir::RankedTensorType type) {
  if (element == Element::RESOURCE || element == Element::VARIANT) unsupported("a constant ", printed(type));
  const int64_t count = countOf(type);
  if (count == 0) return mlir::DenseElementsAttr::get(type, llvm::ArrayRef<mlir::Attribute>());
  if (element == Element::STRING) {
    file.spend(bytes.size());
    return strings(bytes, type);
  }
  // TFLite allows a buffer to be longer than it needs to be.
  const int64_t bits = storedBits(element, type.getContext());
  const auto needed = static_cast<size_t>(llvm::divideCeil(checkedMultiply(count, bits), 8));
  verify(bytes.size() >= needed, "a ", printed(type), " needs ", needed, " bytes, but its buffer has ", bytes.size());
  bytes = bytes.substr(0, needed);

  const ElementType held = decodeType(type.getElementType()).element;
  const bool isAsStored = held.bits() == bits && element != Element::I4;
  if (isAsStored && needed >= kLeastViewedBytes && std::bit_cast<uintptr_t>(bytes.data()) % held.bytes() == 0) {
    const Tensor view = Tensor::viewing(held, type.getShape().vec(), file.share(bytes));
    const std::string name = concat("weights_", ModuleData::of(type.getContext()).weights.size());
    return mlir::DenseResourceElementsAttr::get(type, name, holdWeights(type.getContext(), view));
  }
  file.spend(needed);
  if (element == Element::I1)
    return mlir::DenseElementsAttr::get(type, llvm::ArrayRef(llvm::SmallVector<bool>(bytes.begin(), bytes.end())));
  const std::string raw = isAsStored ? std::string(bytes) : repacked(bytes, element, count);
  return mlir::DenseElementsAttr::getFromRawBuffer(type, {raw.data(), raw.size()});
}

mlir::Attribute splat(mlir::RankedTensorType type, int64_t value) {
  const mlir::Type element = type.getElementType();
  if (!element.isIntOrFloat()) unsupported("a variable or a sparse constant of type ", printed(type));
  countOf(type);  // MLIR's own count may overflow
  if (element.isFloat()) return mlir::DenseElementsAttr::get(type, mlir::FloatAttr::get(element, 0.0));
  return mlir::DenseElementsAttr::get(type, llvm::APInt(64, value).trunc(element.getIntOrFloatBitWidth()));
}

template <class T>
std::string listText(const std::vector<T>& numbers) {
  return concat("[", llvm::join(llvm::map_to_vector(numbers, [](T number) { return std::to_string(number); }), ", "),
                "]");
}

std::string indicesText(File& file, schema::Indices kind, const void* table) {
  const auto text = [&]<class Table>() { return listText(file.list(static_cast<const Table*>(table)->values())); };
  if (table == nullptr) return "[]";
  if (kind == schema::Indices::Indices32) return text.operator()<schema::Indices32>();
  if (kind == schema::Indices::Indices16) return text.operator()<schema::Indices16>();
  if (kind == schema::Indices::Indices8) return text.operator()<schema::Indices8>();
  unsupported("sparse indices of kind ", static_cast<int>(kind));
}

mlir::Attribute sparsityOf(File& file, const schema::Sparsity& sparsity, mlir::MLIRContext* context) {
  llvm::SmallVector<std::string> levels;
  for (const schema::Level* level : file.list(sparsity.levels())) {
    levels.push_back(concat("<format = ", level->is_compressed() ? "SPARSE_CSR" : "DENSE",
                            ", dense_size = ", level->dense_size(),
                            ", segments = ", indicesText(file, level->segments_type(), level->segments()),
                            ", indices = ", indicesText(file, level->indices_type(), level->indices()), ">"));
  }
  return opaqueAttribute(
      context, "tfl",
      concat("sparsity_parameter<traversal_order = ", listText(file.list(sparsity.traversal_order())), ", block_map = ",
             listText(file.list(sparsity.block_map())), ", dim_metadata = ", llvm::join(levels, ", "), ">"));
}

}  // namespace

mlir::Operation* buildOp(mlir::OpBuilder& builder, mlir::OperationState& op) {
  if (!op.attributes.empty()) op.propertiesAttr = std::exchange(op.attributes, {}).getDictionary(op.getContext());
  return builder.create(op);
}

mlir::Value buildConstant(File& file, const schema::Tensor& tensor, mlir::OpBuilder& builder, mlir::Location location) {
  mlir::MLIRContext* context = builder.getContext();
  mlir::RankedTensorType type = constantType(file, tensor, context);
  const auto quantized = mlir::dyn_cast<mlir::quant::QuantizedType>(type.getElementType());
  const mlir::RankedTensorType payload = quantized ? type.clone(quantized.getStorageType()) : type;
  const std::string_view bytes = file.buffer(tensor.buffer());
  const bool isSparse = tensor.sparsity() != nullptr && !tensor.is_variable();

  mlir::OperationState op(location, concat("tfl.pseudo_", isSparse ? "sparse_" : "", quantized ? "qconst" : "const"));
  op.addTypes(type);
  if (quantized) op.addAttribute("qtype", mlir::TypeAttr::get(type));
  if (tensor.is_variable()) {
    // TFLite clears a variable to its zero point only if that is one byte.
    const auto affine = mlir::dyn_cast<mlir::quant::UniformQuantizedType>(type.getElementType());
    op.addAttribute("value", splat(payload, affine && tensor.type() == Element::I8 ? affine.getZeroPoint() : 0));
  } else if (isSparse) {
    op.addAttribute("value", splat(payload, 0));
    const int64_t kept = std::ssize(bytes) * 8 / storedBits(tensor.type(), context);
    op.addAttribute("compressed_data", elements(file, tensor.type(), bytes, payload.clone({kept})));
    op.addAttribute("s_param", sparsityOf(file, *tensor.sparsity(), context));
  } else {
    if (bytes.empty() && tensor.external_buffer() != 0) unsupported("weights in another file");
    verify(!bytes.empty() || countOf(type) == 0, "the tensor has no data, and no earlier op gives it");
    op.addAttribute("value", elements(file, tensor.type(), bytes, payload));
  }
  mlir::Operation* constant = buildOp(builder, op);
  if (tensor.is_variable()) constant->setDiscardableAttr("tfl.is_variable", builder.getBoolAttr(true));
  return constant->getResult(0);
}

}  // namespace assay::ir::tflite
