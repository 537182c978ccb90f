#include "interpreter/rewrite/sketch.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/IntegerSet.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/reader.h"
#include "interpreter/rewrite/build.h"

namespace assay::ir {
namespace {

// About what a context keeps of an op's types and attributes, without their elements.
constexpr size_t kBytesPerOp = 32;

mlir::Value mlirValue(Value value) { return mlir::Value::getFromOpaquePointer(value.impl()); }

// MLIR holds the attributes of a dialect that it does not know as their text, which these give.
std::string fieldText(int64_t number) { return concat(number); }

std::string fieldText(const Ints& numbers) {
  std::string text;
  for (const int64_t number : numbers) text += concat(text.empty() ? "" : ", ", number);
  return concat("[", text, "]");
}

std::string recordText(const Record& record) {
  std::string text;
  for (const auto& [name, value] : record.fields)
    text +=
        concat(text.empty() ? "" : ", ", name, " = ", std::visit([](const auto& x) { return fieldText(x); }, value));
  return concat(record.name, "<", text, ">");
}

std::string layoutText(const Ints& layout, std::string_view letters) {
  std::vector<std::string> roles(layout.size());
  for (size_t role = 0; role < layout.size(); ++role)
    roles.at(layout[role]) = role < letters.size() ? std::string(1, letters[role]) : concat(role - letters.size());
  return concat("[", llvm::join(roles, ", "), "]");
}

class Assembler {
 public:
  explicit Assembler(QuietContext& quiet) : quiet_(quiet), context_(&quiet.context), builder_(context_) {}

  OwnedModule moduleOf(const ModuleSketch& sketch) {
    OwnedModule root = mlir::ModuleOp::create(builder_.getUnknownLoc());
    builder_.setInsertionPointToEnd(root->getBody());
    for (const auto& member : sketch.members) std::visit([&](const auto& held) { add(held); }, member);
    return root;
  }

 private:
  void add(Op op) { builder_.clone(*unwrap(op)); }

  void add(const FunctionSketch& sketch) {
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    mlir::Operation* function = create({.name = "func.func", .attributes = {{"sym_name", sketch.name}}}, 1);
    fill(function->getRegion(0), sketch.body);
    mlir::Block& body = function->getRegion(0).front();
    builder_.setInsertionPointToEnd(&body);
    const auto results = create({"func.return", sketch.results}, 0)->getOperandTypes();
    function->setAttr("function_type", mlir::TypeAttr::get(builder_.getFunctionType(body.getArgumentTypes(), results)));
    if (sketch.isPrivate) function->setAttr("sym_visibility", builder_.getStringAttr("private"));
    llvm::SmallVector<mlir::Attribute> arguments;
    for (const Attributes& own : sketch.argumentAttributes) arguments.push_back(listOf(own).getDictionary(context_));
    if (!arguments.empty()) function->setAttr("arg_attrs", builder_.getArrayAttr(arguments));
  }

  void add(const OpSketch& sketch) {
    mlir::Operation* op = create(sketch, sketch.regions.size());
    for (auto [region, given] : llvm::zip(op->getRegions(), sketch.regions)) fill(region, given);
    for (auto [result, given] : llvm::zip(op->getResults(), sketch.results)) values_[given.number] = result;
  }

  // With empty regions, so that the module owns all that is built when an error is raised.
  mlir::Operation* create(const OpSketch& sketch, size_t regions) {
    quiet_.bytesHeld += kBytesPerOp;
    context_->getOrLoadDialect(llvm::StringRef(sketch.name).split('.').first);
    mlir::OperationState state(builder_.getUnknownLoc(), sketch.name);
    for (const int operand : sketch.operands) state.addOperands(valueOf(operand));
    for (const ValueSketch& result : sketch.results) state.addTypes(typeOf(result.type));
    state.attributes = listOf(sketch.attributes);
    while (state.regions.size() < regions) state.addRegion();
    return builder_.create(state);
  }

  void fill(mlir::Region& region, const RegionSketch& sketch) {
    if (sketch.original) return copy(region, sketch);
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    mlir::Block* block = builder_.createBlock(&region);
    for (const ValueSketch& argument : sketch.arguments)
      values_[argument.number] = block->addArgument(typeOf(argument.type), builder_.getUnknownLoc());
    for (const std::shared_ptr<const OpSketch>& op : sketch.ops) add(*op);
  }

  void copy(mlir::Region& region, const RegionSketch& sketch) {
    auto* original = static_cast<mlir::Region*>(sketch.original.impl());
    mlir::IRMapping mapping;
    llvm::SmallVector<mlir::Value> operands;
    original->walk([&](mlir::Operation* user) { llvm::append_range(operands, user->getOperands()); });
    for (mlir::Value used : operands) {
      if (original->isAncestor(used.getParentRegion())) continue;
      const auto capture = llvm::find_if(sketch.captures, [&](const auto& x) { return mlirValue(x.first) == used; });
      const mlir::Value other = capture == sketch.captures.end() ? mlir::Value() : valueOf(capture->second);
      verify(other && other.getType() == used.getType(), "a region lacks a value of type ", decodeType(used.getType()));
      mapping.map(used, other);
    }
    original->cloneInto(&region, mapping);
  }

  mlir::Value valueOf(int number) const {
    const auto found = values_.find(number);
    verify(found != values_.end(), "the value ", number, " is used before it is made");
    return found->second;
  }

  mlir::Type typeOf(const TypeSketch& sketch) {
    if (sketch.like) return mlirValue(sketch.like).getType();
    if (sketch.ofDialect)
      return mlir::parseType(concat("!", sketch.ofDialect->first, "<", sketch.ofDialect->second, ">"), context_);
    mlir::Type element = buildType(sketch.element, context_);
    if (sketch.form == Type::Form::scalar) return element;
    if (const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(element); opaque && !sketch.subtypes.empty()) {
      llvm::SmallVector<mlir::Type> subtypes;
      for (const TypeSketch& subtype : sketch.subtypes) subtypes.push_back(typeOf(subtype));
      element = opaqueType(context_, opaque.getDialectNamespace(), opaque.getTypeData(), subtypes);
    }
    if (!mlir::TensorType::isValidElementType(element)) unsupported("no tensor can hold ", sketch.element);
    if (!sketch.shape) return mlir::UnrankedTensorType::get(element);
    Shape extents = *sketch.shape;
    std::ranges::replace(extents, kDynamic, mlir::ShapedType::kDynamic);
    verify(llvm::none_of(*sketch.shape, [](int64_t extent) { return extent < 0 && extent != kDynamic; }),
           "a dimension is negative");
    if (sketch.form == Type::Form::vector) return mlir::VectorType::get(extents, element);
    if (sketch.form == Type::Form::buffer) return mlir::MemRefType::get(extents, element);
    return mlir::RankedTensorType::get(extents, element);
  }

  mlir::NamedAttrList listOf(const Attributes& attributes) {
    mlir::NamedAttrList list;
    for (const auto& [name, value] : attributes)
      list.set(name, std::visit([&](const auto& held) { return attributeOf(held); }, value));
    return list;
  }

  mlir::Attribute attributeOf(bool value) { return builder_.getBoolAttr(value); }
  mlir::Attribute attributeOf(int64_t value) { return builder_.getI64IntegerAttr(value); }
  mlir::Attribute attributeOf(float value) { return builder_.getF32FloatAttr(value); }
  mlir::Attribute attributeOf(const std::string& value) { return builder_.getStringAttr(value); }
  mlir::Attribute attributeOf(const Ints& values) { return builder_.getI64ArrayAttr(values); }
  mlir::Attribute attributeOf(const Symbol& symbol) { return mlir::SymbolRefAttr::get(context_, symbol.name); }
  mlir::Attribute attributeOf(const Record& record) {
    return opaqueAttribute(context_, record.dialect, recordText(record));
  }

  mlir::Attribute attributeOf(const Tensor& tensor) {
    quiet_.bytesHeld += tensor.byteSize();
    return buildElements(tensor, context_);
  }

  mlir::Attribute attributeOf(const Integer& integer) {
    return builder_.getIntegerAttr(buildType(integer.type, context_), integer.value);
  }

  mlir::Attribute attributeOf(ElementType type) { return mlir::TypeAttr::get(buildType(type, context_)); }

  mlir::Attribute attributeOf(const Typed& typed) {
    quiet_.bytesHeld += typed.value.byteSize();
    return buildConstant(typed.value, typeOf(typed.type));
  }

  mlir::Attribute attributeOf(const Array& array) {
    Ints values = array.values;
    if (array.mayBeDynamic) std::ranges::replace(values, kDynamic, mlir::ShapedType::kDynamic);
    if (array.element == dtype::i1) return builder_.getDenseBoolArrayAttr(llvm::to_vector_of<bool>(values));
    if (array.element == dtype::i32) return builder_.getDenseI32ArrayAttr(llvm::to_vector_of<int32_t>(values));
    return builder_.getDenseI64ArrayAttr(values);
  }

  mlir::AffineExpr expressionOf(const AffineTerm& term) {
    using enum AffineTerm::Kind;
    if (term.kind == constant) return builder_.getAffineConstantExpr(term.number);
    if (term.kind == dimension) return builder_.getAffineDimExpr(term.number);
    if (term.kind == symbol) return builder_.getAffineSymbolExpr(term.number);
    const mlir::AffineExpr x = expressionOf(term.operands.at(0));
    const mlir::AffineExpr y = expressionOf(term.operands.at(1));
    if (term.kind == sum) return x + y;
    if (term.kind == product) return x * y;
    return term.kind == floorQuotient ? x.floorDiv(y) : term.kind == ceilingQuotient ? x.ceilDiv(y) : x % y;
  }

  mlir::Attribute attributeOf(const AffineSketch& map) {
    const auto results = llvm::map_to_vector(map.results, [&](const AffineTerm& term) { return expressionOf(term); });
    if (map.isEquality.empty())
      return mlir::AffineMapAttr::get(mlir::AffineMap::get(map.dimensions, map.symbols, results, context_));
    return mlir::IntegerSetAttr::get(
        mlir::IntegerSet::get(map.dimensions, map.symbols, results, llvm::to_vector_of<bool>(map.isEquality)));
  }

  mlir::Attribute attributeOf(const Keyword& keyword) {
    return attributeOf(Printed{concat("#", keyword.name, "<", keyword.value, ">")});
  }

  template <class Item>
  mlir::Attribute attributeOf(const std::vector<Item>& list) {
    llvm::SmallVector<mlir::Attribute> items;
    for (const Item& item : list) items.push_back(attributeOf(item));
    return builder_.getArrayAttr(items);
  }

  mlir::Attribute attributeOf(const Enum& choice) {
    return opaqueAttribute(context_, choice.dialect, concat(choice.name, " ", choice.value));
  }

  mlir::Attribute attributeOf(const ConvolutionLayouts& layouts) {
    return opaqueAttribute(context_, "stablehlo",
                           concat("conv<", layoutText(layouts.input, "bf"), "x", layoutText(layouts.kernel, "oi"), "->",
                                  layoutText(layouts.output, "bf"), ">"));
  }

  mlir::Attribute attributeOf(const Printed& attribute) {
    quiet_.bytesHeld += attribute.text.size();
    const mlir::Attribute read = mlir::parseAttribute(attribute.text, context_);
    quiet_.error.reset();
    verify(static_cast<bool>(read), attribute.text, " is no attribute");
    return read;
  }

  QuietContext& quiet_;
  mlir::MLIRContext* context_;
  mlir::OpBuilder builder_;
  std::unordered_map<int, mlir::Value> values_;
};

}  // namespace

Module buildModule(const ModuleSketch& sketch) {
  std::shared_ptr<QuietContext> quiet = sketch.origin ? ModuleData::of(unwrap(sketch.origin)->getContext()).owner.lock()
                                                      : contextFor({"generated", ""}, /*isText=*/true);
  OwnedModule root = Assembler(*quiet).moduleOf(sketch);
  return Module(std::make_unique<Module::State>(std::move(quiet), std::move(root)));
}

}  // namespace assay::ir
