#include "interpreter/ir/draft.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/slice.h"
#include "interpreter/value/literal.h"

namespace assay::ir {
namespace {

using Copies = std::unordered_map<void*, void*>;

mlir::Value copyOf(const Copies& copies, Value value) {
  return mlir::Value::getFromOpaquePointer(copies.at(value.impl()));
}
mlir::Operation* copyOf(const Copies& copies, Op op) { return static_cast<mlir::Operation*>(copies.at(op.impl())); }

void pairUp(mlir::Operation& original, mlir::Operation& copy, Copies& copies) {
  const auto pairValues = [&](mlir::ValueRange from, mlir::ValueRange to) {
    for (const auto [a, b] : llvm::zip(from, to)) copies[a.getAsOpaquePointer()] = b.getAsOpaquePointer();
  };
  copies[&original] = &copy;
  pairValues(original.getResults(), copy.getResults());
  for (auto [region, regionCopy] : llvm::zip(original.getRegions(), copy.getRegions())) {
    for (auto [block, blockCopy] : llvm::zip(region, regionCopy)) {
      copies[&block] = &blockCopy;
      pairValues(block.getArguments(), blockCopy.getArguments());
      for (auto [op, opCopy] : llvm::zip(block, blockCopy)) pairUp(op, opCopy, copies);
    }
  }
}

// With the element type of `type`, which a literal does not spell for quantized values.
mlir::Attribute elementsOf(const Tensor& tensor, mlir::Type type) {
  const mlir::Attribute parsed = mlir::parseAttribute(literalText(tensor), type.getContext());
  const auto elements = mlir::dyn_cast_if_present<mlir::DenseElementsAttr>(parsed);
  const auto shaped = mlir::dyn_cast<mlir::TensorType>(type);
  if (!elements || !shaped || elements.getElementType() != shaped.getElementType())
    unsupported("no constant can hold ", tensor);
  return elements;
}

std::string constantName(std::string_view dialect) {
  if (dialect == "tf") return "tf.Const";
  if (dialect == "tfl") return "tfl.pseudo_const";
  if (dialect == "stablehlo" || dialect == "chlo") return "stablehlo.constant";
  return dialect == "mhlo" ? "mhlo.constant" : "arith.constant";
}

bool isDead(mlir::Operation& op) {
  const auto isHandle = [](mlir::Type type) {
    const Type& decoded = decodeType(type);
    return decoded.form == Type::Form::reference || decoded.element == dtype::resource;
  };
  return op.getNumResults() > 0 && op.use_empty() && llvm::none_of(op.getOperandTypes(), isHandle);
}

void eraseDead(mlir::Operation& owner) {
  for (mlir::Region& region : owner.getRegions()) {
    for (mlir::Block& block : region) {
      for (mlir::Operation& op : llvm::make_early_inc_range(llvm::reverse(block))) {
        if (isDead(op)) {
          op.erase();
        } else {
          eraseDead(op);
        }
      }
    }
  }
}

// A function's type follows its arguments and what it returns.
void deriveType(mlir::FunctionOpInterface function) {
  for (mlir::Block& block : function.getFunctionBody()) {
    if (block.empty() || Op(&block.back()).name() != "func.return") continue;
    const mlir::FunctionType type = mlir::FunctionType::get(function.getContext(), function.front().getArgumentTypes(),
                                                            block.back().getOperandTypes());
    function.setFunctionTypeAttr(mlir::TypeAttr::get(type));
  }
}

}  // namespace

Draft::Draft(Function entry) : copy_(entry) {
  pairUp(*unwrap(entry.parent()), *unwrap(copy_.function.parent()), copies_);
  // It lists the arguments and results by name.
  unwrap(copy_.function)->removeAttr("tf.entry_function");
}

void Draft::returnOnly(std::span<const Value> values) {
  llvm::SmallVector<mlir::Value> operands;
  for (const Value value : values) operands.push_back(copyOf(copies_, value));
  unwrap(copy_.function)->getRegion(0).front().back().setOperands(operands);
  unwrap(copy_.function)->removeAttr("res_attrs");
}

void Draft::replace(Value value, Value other) { copyOf(copies_, value).replaceAllUsesWith(copyOf(copies_, other)); }

void Draft::replaceByArgument(Value value) {
  auto entry = mlir::cast<mlir::FunctionOpInterface>(unwrap(copy_.function));
  mlir::Value old = copyOf(copies_, value);
  std::ignore = entry.insertArgument(entry.getNumArguments(), old.getType(), {}, old.getLoc());
  old.replaceAllUsesWith(entry.getArguments().back());
}

void Draft::replaceByConstant(Value value, const Tensor& tensor) {
  mlir::Value old = copyOf(copies_, value);
  const mlir::Attribute elements = elementsOf(tensor, old.getType());
  mlir::OperationState state(old.getLoc(), constantName(value.definingOp().dialect()));
  state.addTypes(mlir::cast<mlir::TypedAttr>(elements).getType());
  state.addAttribute("value", elements);
  old.replaceAllUsesWith(mlir::OpBuilder(old.getDefiningOp()).create(state)->getResult(0));
}

void Draft::erase(Op op) { doomed_.emplace_back(copyOf(copies_, op)); }

void Draft::inlineBlock(Op op, Block block) {
  mlir::Operation* site = copyOf(copies_, op);
  auto* body = static_cast<mlir::Block*>(copies_.at(block.impl()));
  const bool fits = !body->empty() && body->getParent()->hasOneBlock() && !body->findAncestorOpInBlock(*site) &&
                    body->getNumArguments() <= site->getNumOperands() &&
                    body->back().getNumOperands() == site->getNumResults();
  if (!fits) unsupported("the block cannot stand for ", op.name());
  mlir::IRMapping mapping;
  mapping.map(body->getArguments(), site->getOperands().take_back(body->getNumArguments()));
  mlir::OpBuilder builder(site);
  for (mlir::Operation& inner : llvm::drop_end(*body)) builder.clone(inner, mapping);
  for (auto [result, given] : llvm::zip(site->getResults(), body->back().getOperands()))
    result.replaceAllUsesWith(mapping.lookupOrDefault(given));
  erase(op);
}

void Draft::replaceExtent(int64_t extent, int64_t smaller) {
  const auto change = [&](mlir::Value value) {
    const auto type = mlir::dyn_cast<mlir::RankedTensorType>(value.getType());
    if (!type) return;
    llvm::SmallVector<int64_t> shape(type.getShape());
    std::ranges::replace(shape, extent, smaller);
    value.setType(type.clone(shape));
  };
  unwrap(copy_.module.root())->walk([&](mlir::Block* block) {
    llvm::for_each(block->getArguments(), change);
    for (mlir::Operation& op : *block) llvm::for_each(op.getResults(), change);
  });
}

void Draft::setShape(Value value, const Shape& shape) {
  mlir::Value copy = copyOf(copies_, value);
  const auto type = mlir::dyn_cast<mlir::RankedTensorType>(copy.getType());
  if (!type || type.getRank() != std::ssize(shape)) return;
  llvm::SmallVector<int64_t> extents(type.getShape());
  for (size_t i = 0; i < extents.size(); ++i) {
    if (!type.isDynamicDim(i)) extents[i] = shape[i];
  }
  copy.setType(type.clone(extents));
}

void Draft::setValue(Op constant, const Tensor& tensor) {
  replaceByConstant(constant.results().at(0), tensor);
  erase(constant);
}

std::vector<size_t> Draft::prune() {
  for (const Op op : llvm::reverse(doomed_)) {
    if (unwrap(op)->use_empty()) unwrap(op)->erase();
  }
  doomed_.clear();
  eraseDead(*unwrap(copy_.module.root()));
  auto entry = mlir::cast<mlir::FunctionOpInterface>(unwrap(copy_.function));
  std::vector<size_t> kept;
  llvm::BitVector unused;
  for (const mlir::BlockArgument argument : entry.getArguments()) {
    unused.push_back(argument.use_empty());
    if (!argument.use_empty()) kept.push_back(argument.getArgNumber());
  }
  std::ignore = entry.eraseArguments(unused);
  return kept;
}

std::string Draft::text() {
  unwrap(copy_.module.root())->walk(deriveType);
  return standaloneText(copy_.function);
}

}  // namespace assay::ir
