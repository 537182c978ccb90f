#include "interpreter/read/tflite/subgraph.h"

#include <llvm/ADT/DenseSet.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/tflite/operators.h"
#include "interpreter/read/tflite/tensors.h"

namespace assay::ir::tflite {
namespace {

const schema::Tensor& tensorAt(const schema::Subgraph& graph, int32_t index) {
  return item(graph.tensors(), index, "tensor");
}

mlir::Location locationOf(File& file, const schema::Subgraph& graph, int32_t index, mlir::MLIRContext* context) {
  const std::string_view name = file.text(tensorAt(graph, index).name());
  return mlir::NameLoc::get(
      mlir::StringAttr::get(context, name.empty() ? concat("tensor ", index) : std::string(name)));
}

// Errors name the tensor that was being read.
auto reading(mlir::Location location, const auto& action) {
  try {
    return action();
  } catch (Error& error) {
    if (error.location.file.empty()) error.location = ModuleData::of(location.getContext()).locate(location);
    throw;
  }
}

class BodyBuilder {
 public:
  BodyBuilder(File& file, const schema::Subgraph& graph, mlir::func::FuncOp function)
      : file_(file), graph_(graph), builder_(mlir::OpBuilder::atBlockEnd(function.addEntryBlock())) {}

  void build(const Functions& functions) {
    const std::vector<int32_t> inputs = file_.list(graph_.inputs());
    for (auto [index, argument] : llvm::zip(inputs, builder_.getBlock()->getArguments())) {
      argument.setLoc(location(index));
      define(index, argument);
    }
    for (const schema::Operator* stored : file_.list(graph_.operators())) addOperator(*stored, functions);
    const auto results = llvm::map_to_vector(file_.list(graph_.outputs()), [&](int32_t index) { return value(index); });
    mlir::func::ReturnOp::create(builder_, builder_.getUnknownLoc(), results);
  }

 private:
  mlir::Location location(int32_t index) { return locationOf(file_, graph_, index, builder_.getContext()); }

  mlir::Type type(int32_t index) {
    return reading(location(index), [&] { return tensorType(file_, tensorAt(graph_, index), builder_.getContext()); });
  }

  // A float keeps the range that calibration has seen it take.
  void define(int32_t index, mlir::Value given) {
    values_[index] = given;
    const schema::Quantization* range = tensorAt(graph_, index).quantization();
    if (range == nullptr || !mlir::cast<mlir::TensorType>(given.getType()).getElementType().isFloat()) return;
    const std::vector<float> min = file_.list(range->min());
    const std::vector<float> max = file_.list(range->max());
    if (min.size() != 1 || max.size() != 1) return;
    mlir::OperationState statistics(given.getLoc(), "quantfork.stats", given, given.getType());
    statistics.addAttribute("layerStats",
                            mlir::DenseElementsAttr::get(mlir::RankedTensorType::get({2}, builder_.getF32Type()),
                                                         llvm::ArrayRef({min[0], max[0]})));
    values_[index] = buildOp(builder_, statistics)->getResult(0);
  }

  mlir::Value absent() {
    if (absent_) return absent_;
    mlir::OperationState op(builder_.getUnknownLoc(), "tfl.no_value");
    op.addTypes(builder_.getNoneType());
    op.addAttribute("value", builder_.getUnitAttr());
    return absent_ = buildOp(builder_, op)->getResult(0);
  }

  mlir::Value value(int32_t index) {
    const schema::Tensor& tensor = tensorAt(graph_, index);
    const mlir::Value known = values_.lookup(index);
    if (known && !tensor.is_variable()) return known;
    return reading(location(index), [&] {
      if (!known) return values_[index] = buildConstant(file_, tensor, builder_, location(index));
      // A recurrent op updates its state in place, which a value cannot show. Its kernel knows this only of constants.
      if (mlir::isa<mlir::BlockArgument>(known) && !known.use_empty())
        unsupported("a variable input with several uses");
      return known;
    });
  }

  void addOperator(const schema::Operator& stored, const Functions& functions) {
    const std::vector<int32_t> outputs = file_.list(stored.outputs());
    const mlir::Location place = outputs.empty() ? builder_.getUnknownLoc() : location(outputs[0]);
    const OperatorTensors tensors{.value = [&](int32_t index) { return index == -1 ? absent() : value(index); },
                                  .type = [&](int32_t index) { return mlir::cast<mlir::TensorType>(type(index)); }};
    mlir::Operation* op =
        reading(place, [&] { return buildOperator(file_, stored, tensors, functions, builder_, place); });
    for (const auto [index, result] : llvm::zip(outputs, op->getResults())) define(index, result);
  }

  File& file_;
  const schema::Subgraph& graph_;
  mlir::OpBuilder builder_;
  llvm::DenseMap<int64_t, mlir::Value> values_;  // by tensor
  mlir::Value absent_;
};

}  // namespace

mlir::FunctionType subgraphType(File& file, const schema::Subgraph& graph, mlir::MLIRContext* context) {
  const std::vector<int32_t> inputs = file.list(graph.inputs());
  llvm::DenseSet<int64_t> given(inputs.begin(), inputs.end());
  verify(given.size() == inputs.size(), "a subgraph has one tensor as two of its inputs");
  for (const schema::Operator* op : file.list(graph.operators())) given.insert_range(file.list(op->outputs()));
  const auto typeOf = [&](int32_t index) {
    const schema::Tensor& tensor = tensorAt(graph, index);
    return reading(locationOf(file, graph, index, context), [&]() -> mlir::Type {
      if (given.contains(index)) return tensorType(file, tensor, context);
      return constantType(file, tensor, context);
    });
  };
  return mlir::FunctionType::get(context, llvm::map_to_vector(inputs, typeOf),
                                 llvm::map_to_vector(file.list(graph.outputs()), typeOf));
}

void buildBody(File& file, const schema::Subgraph& graph, mlir::func::FuncOp function, const Functions& functions) {
  BodyBuilder(file, graph, function).build(functions);
}

}  // namespace assay::ir::tflite
