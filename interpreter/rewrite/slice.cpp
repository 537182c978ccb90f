#include "interpreter/rewrite/slice.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/IRMapping.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/printing.h"
#include "interpreter/ir/terms.h"
#include "interpreter/rewrite/build.h"

namespace assay::ir {
namespace {

bool isWrapper(Op op) { return op.name() == "tf_executor.graph" || op.name() == "tf_executor.island"; }

// The value that islands and graphs only hand on.
mlir::Value origin(mlir::Value value) {
  while (const auto result = mlir::dyn_cast<mlir::OpResult>(value)) {
    if (!isWrapper(Op(result.getOwner()))) break;
    mlir::Operation& terminator = result.getOwner()->getRegion(0).front().back();
    if (result.getResultNumber() >= terminator.getNumOperands()) break;
    value = terminator.getOperand(result.getResultNumber());
  }
  return value;
}

bool appendStraight(mlir::Region& region, std::vector<Op>& line) {
  if (!region.hasOneBlock() || region.front().empty()) return false;
  for (mlir::Operation& op : llvm::drop_end(region.front())) {
    const auto comesLater = [&](mlir::Value operand) {
      mlir::Operation* source = operand.getDefiningOp();
      mlir::Operation* user = source == nullptr ? nullptr : source->getBlock()->findAncestorOpInBlock(op);
      return user != nullptr && !source->isBeforeInBlock(user);
    };
    if (llvm::any_of(op.getOperands(), comesLater)) return false;
    if (isWrapper(Op(&op))) {
      if (op.getNumRegions() != 1 || !appendStraight(op.getRegion(0), line)) return false;
    } else if (Op(&op).dialect() == "tf_executor") {
      return false;
    } else {
      line.emplace_back(&op);
    }
  }
  return true;
}

void addSymbols(Terms terms, mlir::MLIRContext* context, llvm::SetVector<mlir::StringAttr>& names) {
  for (const Term& term : terms) {
    if (term.isSymbol()) names.insert(mlir::StringAttr::get(context, term.name()));
    addSymbols(term.inside, context, names);
  }
}

// Symbols are also named by strings, and inside the attributes of dialects that MLIR does not know.
void addMentions(mlir::Operation* root, llvm::SetVector<mlir::StringAttr>& names) {
  const auto note = [&](mlir::Attribute attribute) {
    if (const auto symbol = mlir::dyn_cast<mlir::SymbolRefAttr>(attribute)) names.insert(symbol.getRootReference());
    if (const auto name = mlir::dyn_cast<mlir::StringAttr>(attribute); name && name != "main") names.insert(name);
    if (const auto opaque = mlir::dyn_cast<mlir::OpaqueAttr>(attribute))
      addSymbols(termsOf(opaque.getAttrData()), root->getContext(), names);
  };
  root->walk([&](mlir::Operation* op) {
    for (const Attribute& attribute : Op(op).attributes()) unwrap(attribute).walk(note);
  });
}

// Takes over `entry`, which was made from `original`.
Module moduleAround(mlir::Operation* entry, Function original) {
  mlir::Builder builder(entry->getContext());
  mlir::Operation* home = unwrap(original)->getParentOp();
  OwnedModule module = mlir::ModuleOp::create(home->getLoc());
  mlir::Operation* root = module.get().getOperation();
  mlir::Block& body = root->getRegion(0).front();
  root->setDiscardableAttrs(home->getDiscardableAttrDictionary());
  removeOurAttributes(root);
  entry->setAttr("sym_name", builder.getStringAttr("main"));
  entry->removeAttr("sym_visibility");

  llvm::SetVector<mlir::StringAttr> names;
  const auto add = [&](mlir::Operation* op) {
    body.push_back(op);
    removeOurAttributes(op);
    addMentions(op, names);
  };
  add(entry);
  for (mlir::Operation& other : home->getRegion(0).front()) {
    if (Op(&other).name() != "func.func") add(other.clone());
  }
  for (size_t done = 0; done < names.size();) {
    const std::string_view name = names[done++].strref();
    const Op callee = original.lookup(name);
    if (!callee || callee.name() != "func.func") continue;
    if (name == "main") unsupported("a function that refers to @main cannot be cut out of its module");
    add(unwrap(callee)->clone());
    body.back().setAttr("sym_visibility", builder.getStringAttr("private"));
  }
  return adopt(std::move(module));
}

}  // namespace

std::string standaloneText(Function function) { return moduleAround(unwrap(function)->clone(), function).print(); }

std::string standaloneTextWithOrigins(Function function) {
  return printWithOrigins(moduleAround(unwrap(function)->clone(), function));
}

std::vector<Op> straightLine(Function function) {
  std::vector<Op> line;
  return appendStraight(unwrap(function)->getRegion(0), line) ? line : std::vector<Op>();
}

Slice slice(Function function, std::span<const Op> ops, std::span<const Value> results, bool (*isConstant)(Op)) {
  mlir::Operation* original = unwrap(function);
  mlir::OpBuilder builder(original->getContext());
  mlir::OperationState state(original->getLoc(), original->getName());
  state.addRegion();
  mlir::Operation* entry = mlir::Operation::create(state);
  mlir::Block* block = builder.createBlock(&entry->getRegion(0));

  std::vector<Value> inputs;
  mlir::IRMapping copies;
  const auto copyOf = [&](mlir::Value used) {
    const mlir::Value value = origin(used);
    mlir::Operation* source = value.getDefiningOp();
    if (!copies.contains(value) && source != nullptr && source->getNumOperands() == 0 && isConstant(Op(source))) {
      builder.clone(*source, copies);
    } else if (!copies.contains(value)) {
      copies.map(value, block->addArgument(value.getType(), original->getLoc()));
      inputs.emplace_back(value.getAsOpaquePointer());
    }
    copies.map(used, copies.lookup(value));
    return copies.lookup(value);
  };
  for (const Op op : ops) {
    unwrap(op)->walk([&](mlir::Operation* user) {
      for (mlir::Value operand : user->getOperands()) {
        if (!unwrap(op)->isAncestor(operand.getParentBlock()->getParentOp())) copyOf(operand);
      }
    });
    builder.clone(*unwrap(op), copies);
  }
  mlir::OperationState terminator(original->getLoc(), "func.return");
  for (const Value result : results) terminator.addOperands(copyOf(mlir::Value::getFromOpaquePointer(result.impl())));
  const mlir::FunctionType type =
      builder.getFunctionType(block->getArgumentTypes(), builder.create(terminator)->getOperandTypes());
  entry->setAttr("function_type", mlir::TypeAttr::get(type));
  return {moduleAround(entry, function), Function(Op(entry)), std::move(inputs)};
}

}  // namespace assay::ir
