#include "interpreter/read/tflite/operators.h"

#include <cmath>

#include <mlir/Dialect/Quant/IR/QuantTypes.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/tflite/tensors.h"

namespace assay::ir::tflite {
namespace {

using schema::Builtin;

constexpr std::array kIntermediates{"input_to_input_intermediate", "input_to_forget_intermediate",
                                    "input_to_cell_intermediate", "input_to_output_intermediate",
                                    "effective_hidden_scale_intermediate"};

bool isBasicLstm(Builtin code, const schema::Operator& stored) {
  const schema::Lstm* options = stored.options_as_Lstm();
  return code == Builtin::LSTM && options != nullptr && options->kernel_type() == schema::LstmKernel::BASIC;
}

// An op that is newer than the schema has a name that nothing defines, and so is unsupported.
std::string nameOf(Builtin code) {
  const std::string lower = llvm::StringRef(schema::EnumNameBuiltin(code)).lower();
  llvm::StringRef name = lower;
  if (name.empty()) return concat("tfl.builtin_", static_cast<int>(code));
  if (code == Builtin::IF) return "tf.If";
  const char* dialect = name.consume_front("stablehlo_") ? "stablehlo." : "tfl.";
  return dialect + name.str();
}

// The file may leave the last operands out, where the dialect has absent ones.
size_t leastOperands(Builtin code) {
  switch (code) {
    case Builtin::CONV_2D:
    case Builtin::CONV_3D:
    case Builtin::DEPTHWISE_CONV_2D:
    case Builtin::FULLY_CONNECTED:
      return 3;
    case Builtin::CONV_3D_TRANSPOSE:
    case Builtin::TRANSPOSE_CONV:
      return 4;
    case Builtin::LSTM:
    case Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM:
      return 24;
    default:
      return 0;
  }
}

// Old models have the shape as an option, in which [0] is a scalar's. It counts unless an operand is a vector.
mlir::Value shapeInOptions(File& file, const schema::Operator& stored, const std::vector<int32_t>& inputs,
                           const OperatorTensors& tensors, mlir::OpBuilder& builder, mlir::Location location) {
  const schema::Reshape* options = stored.options_as_Reshape();
  std::vector<int32_t> shape = file.list(options == nullptr ? nullptr : options->new_shape());
  if (inputs.size() > 1 && inputs[1] != -1) {
    const mlir::TensorType given = tensors.type(inputs[1]);
    const bool isVector = !given.hasRank() || (given.getRank() == 1 && given.getElementType().isInteger(32));
    if (isVector || shape.empty()) return nullptr;
  }
  if (shape == std::vector{0}) shape.clear();
  const auto type = mlir::RankedTensorType::get({std::ssize(shape)}, builder.getI32Type());
  mlir::OperationState constant(location, "tfl.pseudo_const");
  constant.addTypes(type);
  constant.addAttribute("value", mlir::DenseElementsAttr::get(type, llvm::ArrayRef(shape)));
  return buildOp(builder, constant)->getResult(0);
}

// Null unless it is quantized in 16 bits.
mlir::quant::UniformQuantizedType asInt16(mlir::Type tensor) {
  const auto type = mlir::dyn_cast<mlir::quant::UniformQuantizedType>(mlir::getElementTypeOrSelf(tensor));
  return type && type.getStorageTypeIntegralWidth() == 16 ? type : nullptr;
}

bool hasPowerOfTwoScale(mlir::Type tensor) {
  const double octaves = asInt16(tensor) ? std::log2(asInt16(tensor).getScale()) : 0.5;
  return std::abs(octaves - std::round(octaves)) < 1e-3;
}

// Two options of int16 ops, which the dialect lacks, pick kernels that round otherwise.
void addKernelChoice(Builtin code, const schema::Operator& stored, mlir::OperationState& op) {
  mlir::Builder builder(op.getContext());
  const auto shifts = [](const auto* options) { return options != nullptr && options->pot_scale_int16(); };
  if (((code == Builtin::ADD && shifts(stored.options_as_Add())) ||
       (code == Builtin::SUB && shifts(stored.options_as_Sub()))) &&
      llvm::all_of(mlir::ValueRange(op.operands).getTypes(), hasPowerOfTwoScale) &&
      llvm::all_of(op.types, hasPowerOfTwoScale)) {
    op.addAttribute("pot_scale_int16", builder.getBoolAttr(true));
  }
  const auto isNarrow = [](const auto* options) {
    return options != nullptr && options->quantized_bias_type() == schema::Element::I32;
  };
  if (!op.types.empty() && asInt16(op.types[0]) &&
      (isNarrow(stored.options_as_FullyConnected()) || isNarrow(stored.options_as_Conv2d()) ||
       isNarrow(stored.options_as_TransposeConv()))) {
    op.addAttribute("quantized_bias_type", mlir::TypeAttr::get(builder.getI32Type()));
  }
}

void addCustomOptions(File& file, std::string_view code, const schema::Operator& stored, mlir::OperationState& op) {
  const std::string_view options = file.customOptions(stored);
  if (code.starts_with("Flex") && becomeFlexOp(options, op)) return;
  op.addAttribute("custom_code", mlir::StringAttr::get(op.getContext(), code));
  op.addAttribute("custom_option",
                  opaqueAttribute(op.getContext(), "tfl", concat("const_bytes : \"0x", llvm::toHex(options), "\"")));
}

// Only their types count.
void addIntermediates(const std::vector<int32_t>& indices, const OperatorTensors& tensors, mlir::OperationState& op) {
  if (indices.empty()) return;
  if (indices.size() != kIntermediates.size()) unsupported("an LSTM with ", indices.size(), " intermediate tensors");
  for (const auto [name, index] : llvm::zip(kIntermediates, indices))
    op.addAttribute(name, mlir::TypeAttr::get(tensors.type(index)));
}

}  // namespace

mlir::Operation* buildOperator(File& file, const schema::Operator& stored, const OperatorTensors& tensors,
                               const Functions& functions, mlir::OpBuilder& builder, mlir::Location location) {
  const schema::OperatorCode& entry = item(file.model().codes(), stored.code(), "operator code");
  const Builtin code = std::max(entry.code(), static_cast<Builtin>(entry.short_code()));
  const bool isBasic = isBasicLstm(code, stored);
  mlir::OperationState op(location, isBasic ? "tfl.basic_lstm" : nameOf(code));

  std::vector<int32_t> inputs = file.list(stored.inputs());
  const mlir::Value shape =
      code == Builtin::RESHAPE ? shapeInOptions(file, stored, inputs, tensors, builder, location) : nullptr;
  if (shape) inputs.resize(1, -1);
  if (!isBasic && inputs.size() < leastOperands(code)) inputs.resize(leastOperands(code), -1);
  for (const int32_t index : inputs) op.addOperands(tensors.value(index));
  if (shape) op.addOperands(shape);
  for (const int32_t index : file.list(stored.outputs())) op.addTypes(tensors.type(index));

  if (code == Builtin::CUSTOM) {
    addCustomOptions(file, file.text(entry.custom_code()), stored, op);
    return buildOp(builder, op);
  }
  addOptions(file, code, stored, functions, op);
  addKernelChoice(code, stored, op);
  if (code == Builtin::QUANTIZE && !op.types.empty()) op.addAttribute("qtype", mlir::TypeAttr::get(op.types[0]));
  if (code == Builtin::IF) op.addAttribute("is_stateless", builder.getBoolAttr(false));
  if (code == Builtin::STABLEHLO_CASE) op.operands.truncate(std::min<size_t>(op.operands.size(), 1));
  if (code == Builtin::LSTM && !isBasic) op.addRegion();
  if (code == Builtin::LSTM || code == Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM)
    addIntermediates(file.list(stored.intermediates()), tensors, op);
  return buildOp(builder, op);
}

}  // namespace assay::ir::tflite
