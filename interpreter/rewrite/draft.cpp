#include "interpreter/rewrite/draft.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/memory_effects.h"
#include "interpreter/rewrite/build.h"
#include "interpreter/rewrite/slice.h"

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

std::string constantName(std::string_view dialect) {
  if (dialect == "tf") return "tf.Const";
  if (dialect == "tfl") return "tfl.pseudo_const";
  if (dialect == "stablehlo" || dialect == "chlo") return "stablehlo.constant";
  return dialect == "mhlo" ? "mhlo.constant" : "arith.constant";
}

// Of the op's dialect, and just before it.
mlir::Value makeConstant(mlir::Operation* op, mlir::Attribute elements) {
  mlir::OperationState state(op->getLoc(), constantName(Op(op).dialect()));
  state.addTypes(mlir::cast<mlir::TypedAttr>(elements).getType());
  state.addAttribute("value", elements);
  return mlir::OpBuilder(op).create(state)->getResult(0);
}

// Only its block gets it for now, since the context would keep the function's type for each number of arguments.
mlir::Value addArgument(Function function, mlir::Value like) {
  return unwrap(function)->getRegion(0).addArgument(like.getType(), like.getLoc());
}

mlir::FunctionOpInterface withArgumentsDeclared(Function function) {
  auto entry = mlir::cast<mlir::FunctionOpInterface>(unwrap(function));
  mlir::Block& body = entry.front();
  if (const mlir::ArrayAttr given = entry.getAllArgAttrs()) {
    llvm::SmallVector<mlir::Attribute> attributes(given.getValue());
    attributes.resize(body.getNumArguments(), mlir::DictionaryAttr::get(entry.getContext()));
    entry.setArgAttrsAttr(mlir::ArrayAttr::get(entry.getContext(), attributes));
  }
  entry.setFunctionTypeAttr(mlir::TypeAttr::get(entry.cloneTypeWith(body.getArgumentTypes(), entry.getResultTypes())));
  return entry;
}

void setProperty(mlir::Operation* owner, std::string_view name, mlir::Attribute value) {
  if (owner->isRegistered() || owner->hasAttr(name)) return owner->setAttr(name, value);
  mlir::NamedAttrList properties(mlir::dyn_cast_if_present<mlir::DictionaryAttr>(owner->getPropertiesAsAttribute()));
  properties.set(name, value);
  std::ignore = owner->setPropertiesFromAttribute(properties.getDictionary(owner->getContext()), nullptr);
}

bool writesMemory(mlir::Operation& op) {
  const auto writes = [](mlir::Operation* inner) {
    const auto isWritten = [&](Value operand) {
      return operand.type().form == Type::Form::buffer && mayWriteTo(Op(inner), operand);
    };
    return llvm::any_of(Op(inner).operands(), isWritten) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return op.walk(writes).wasInterrupted();
}

bool isDead(mlir::Operation& op) {
  const auto isHandle = [](mlir::Type type) {
    const Type& decoded = decodeType(type);
    return decoded.form == Type::Form::reference || decoded.element == dtype::resource;
  };
  return op.getNumResults() > 0 && op.use_empty() && llvm::none_of(op.getOperandTypes(), isHandle) && !writesMemory(op);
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
  mlir::Operation& end = unwrap(copy_.function)->getRegion(0).front().back();
  // A value that was a result keeps its name. The other attributes, such as a sharding, may not fit what it becomes.
  llvm::SmallVector<mlir::Attribute> attributes;
  bool hasNames = false;
  for (const mlir::Value operand : operands) {
    const size_t was = llvm::find(end.getOperands(), operand) - end.operand_begin();
    const mlir::Attribute name = unwrap(copy_.function.resultAttribute(was, "jax.result_info"));
    mlir::NamedAttrList kept;
    if (name) kept.append("jax.result_info", name);
    attributes.push_back(kept.getDictionary(end.getContext()));
    hasNames = hasNames || name;
  }
  end.setOperands(operands);
  unwrap(copy_.function)->removeAttr("res_attrs");
  if (hasNames) unwrap(copy_.function)->setAttr("res_attrs", mlir::ArrayAttr::get(end.getContext(), attributes));
}

void Draft::replace(Value value, Value other) { copyOf(copies_, value).replaceAllUsesWith(copyOf(copies_, other)); }

void Draft::replaceByArgument(Value value) {
  mlir::Value old = copyOf(copies_, value);
  old.replaceAllUsesWith(addArgument(copy_.function, old));
}

void Draft::replaceByConstant(Value value, const Tensor& tensor) {
  mlir::Value old = copyOf(copies_, value);
  const mlir::Value constant = makeConstant(old.getDefiningOp(), buildConstant(tensor, old.getType()));
  old.replaceAllUsesWith(constant);
  copies_[value.impl()] = constant.getAsOpaquePointer();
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

void Draft::straighten(Function function, std::span<const Move> path) {
  mlir::Region& body = copyOf(copies_, function)->getRegion(0);
  mlir::Block& first = body.front();
  const llvm::SmallVector<mlir::Location> locations(first.getNumArguments(), body.getLoc());
  mlir::OpBuilder builder(body.getContext());
  mlir::Block* line = builder.createBlock(&first, first.getArgumentTypes(), locations);
  mlir::IRMapping current;
  current.map(first.getArguments(), line->getArguments());
  for (const Move& move : path) {
    if (move.op) {
      // A mapping that knows the values inside the op's regions cannot make another copy of them.
      mlir::IRMapping scratch = current;
      mlir::Operation* op = copyOf(copies_, move.op);
      current.map(op->getResults(), builder.clone(*op, scratch)->getResults());
    }
    llvm::SmallVector<mlir::Value> given;
    for (const Value value : move.from) given.push_back(current.lookupOrDefault(copyOf(copies_, value)));
    for (const auto [to, from] : llvm::zip(move.to, given)) current.map(copyOf(copies_, to), from);
  }
  const auto isBeside = [&](mlir::Value value) {
    mlir::Block* home = value.getParentBlock();
    return home != line && line->findAncestorOpInBlock(*home->getParentOp()) == nullptr;
  };
  bool isWhole = true;
  line->walk([&](mlir::Operation* op) { isWhole = isWhole && llvm::none_of(op->getOperands(), isBeside); });
  if (!isWhole) unsupported("a value of @", function.symbol(), " is not made on the path");
  for (mlir::Block& block : llvm::drop_begin(body)) block.dropAllReferences();
  while (!body.hasOneBlock()) body.back().erase();
}

void Draft::replaceByDataset(Value value, const Tensors& components) {
  mlir::Value old = copyOf(copies_, value);
  mlir::Operation* site = old.getDefiningOp();
  mlir::OperationState state(old.getLoc(), "tf.TensorSliceDataset");
  llvm::SmallVector<mlir::Attribute> shapes;
  for (const Tensor& component : components) {
    state.addOperands(makeConstant(site, buildElements(component, old.getContext())));
    shapes.push_back(buildTensorFlowShape(std::span(component.shape()).subspan(1), old.getContext()));
  }
  state.addAttribute("output_shapes", mlir::ArrayAttr::get(old.getContext(), shapes));
  state.addTypes(old.getType());
  old.replaceAllUsesWith(mlir::OpBuilder(site).create(state)->getResult(0));
}

void Draft::setOperand(Op op, size_t position, const Tensor& tensor) {
  mlir::Operation* user = copyOf(copies_, op);
  user->setOperand(position, makeConstant(user, buildConstant(tensor, user->getOperand(position).getType())));
}

void Draft::setOperandToArgument(Op op, size_t position) {
  mlir::Operation* user = copyOf(copies_, op);
  user->setOperand(position, addArgument(copy_.function, user->getOperand(position)));
}

void Draft::setIntegers(Op op, std::string_view name, const Ints& values) {
  mlir::Operation* owner = copyOf(copies_, op);
  mlir::Builder builder(owner->getContext());
  const bool isArray = mlir::isa_and_present<mlir::DenseArrayAttr>(unwrap(Op(owner).attribute(name)));
  const mlir::Attribute list =
      isArray ? mlir::Attribute(builder.getDenseI64ArrayAttr(values)) : builder.getI64TensorAttr(values);
  setProperty(owner, name, list);
}

void Draft::setOperand(Op op, size_t position, Value value) {
  copyOf(copies_, op)->setOperand(position, copyOf(copies_, value));
}

void Draft::setAttribute(Op op, std::string_view name, const std::string& text) {
  mlir::Operation* owner = copyOf(copies_, op);
  const mlir::Attribute read = mlir::parseAttribute(text, owner->getContext());
  verify(static_cast<bool>(read), text, " is no attribute");
  setProperty(owner, name, read);
}

void Draft::rename(Op op, std::string_view name) {
  mlir::Operation* old = copyOf(copies_, op);
  mlir::OperationState state(old->getLoc(), name, old->getOperands(), old->getResultTypes());
  for (const Attribute& attribute : op.attributes()) state.addAttribute(attribute.name(), unwrap(attribute));
  for (mlir::Region& region : old->getRegions()) state.addRegion()->takeBody(region);
  old->replaceAllUsesWith(mlir::OpBuilder(old).create(state));
  old->erase();
}

void Draft::move(Op op, Op next) { copyOf(copies_, op)->moveBefore(copyOf(copies_, next)); }

void Draft::repeat(Op op, Op next) { mlir::OpBuilder(copyOf(copies_, next)).clone(*copyOf(copies_, op)); }

void Draft::setShape(Value value, const Shape& shape) {
  mlir::Value copy = copyOf(copies_, value);
  // TensorFlow repeats shapes in these, and does without them.
  mlir::Operation* owner = value.definingOp() ? copy.getDefiningOp() : copy.getParentBlock()->getParentOp();
  for (const char* name : {"_output_shapes", "output_shapes", "tf._input_shapes"}) owner->removeDiscardableAttr(name);
  const auto type = mlir::dyn_cast<mlir::RankedTensorType>(copy.getType());
  if (!type || type.getRank() != std::ssize(shape)) return;
  llvm::SmallVector<int64_t> extents(type.getShape());
  for (size_t i = 0; i < extents.size(); ++i) {
    if (!type.isDynamicDim(i)) extents[i] = shape[i] == kDynamic ? mlir::ShapedType::kDynamic : shape[i];
  }
  copy.setType(type.clone(extents));
}

void Draft::setValue(Op constant, const Tensor& tensor) {
  replaceByConstant(constant.results().at(0), tensor);
  erase(constant);
}

std::vector<bool> Draft::prune() {
  for (const Op op : llvm::reverse(doomed_)) {
    if (unwrap(op)->use_empty()) unwrap(op)->erase();
  }
  doomed_.clear();
  eraseDead(*unwrap(copy_.module.root()));
  std::vector<bool> isUsed;
  for (const mlir::BlockArgument argument : unwrap(copy_.function)->getRegion(0).getArguments())
    isUsed.push_back(!argument.use_empty());
  return isUsed;
}

void Draft::keepArguments(const std::vector<bool>& stays) {
  llvm::BitVector dropped;
  for (const bool each : stays) dropped.push_back(!each);
  std::ignore = withArgumentsDeclared(copy_.function).eraseArguments(dropped);
}

Function Draft::entry() {
  withArgumentsDeclared(copy_.function);
  unwrap(copy_.module.root())->walk(deriveType);
  return copy_.function;
}

std::string Draft::text() { return standaloneTextWithOrigins(entry()); }

}  // namespace assay::ir
