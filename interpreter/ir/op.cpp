#include "interpreter/ir/op.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/BuiltinTypes.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/weights.h"

namespace assay::ir {
namespace {

mlir::Value unwrap(Value value) { return mlir::Value::getFromOpaquePointer(value.impl()); }
mlir::Block* unwrap(Block block) { return static_cast<mlir::Block*>(block.impl()); }

template <class Range>
std::vector<Value> wrapValues(Range values) {
  std::vector<Value> views;
  views.reserve(values.size());
  for (const mlir::Value value : values) views.emplace_back(value.getAsOpaquePointer());
  return views;
}

template <class View, class Range>
std::vector<View> wrapAll(Range&& items) {
  std::vector<View> views;
  for (auto& item : items) views.emplace_back(&item);
  return views;
}

// An unregistered op keeps its properties as a dictionary apart from its attributes.
mlir::DictionaryAttr opaqueProperties(mlir::Operation* op) {
  return op->isRegistered() ? nullptr : mlir::dyn_cast_or_null<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
}

const llvm::StringMap<mlir::Operation*>& symbolsOf(mlir::Operation* module) {
  auto& cache = ModuleData::of(module->getContext()).symbols;
  if (const auto found = cache.find(module); found != cache.end()) return found->second;
  llvm::StringMap<mlir::Operation*> symbols;
  for (mlir::Region& region : module->getRegions()) {
    for (mlir::Operation& op : region.getOps()) {
      const auto name = mlir::dyn_cast_or_null<mlir::StringAttr>(unwrap(Op(&op).attribute("sym_name")));
      // An op without a symbol is filed under its own name, so that asking whether a module has one takes no search.
      if (!name) symbols.try_emplace(op.getName().getStringRef(), &op);
      if (name && !symbols.try_emplace(name.strref(), &op).second) {
        throw Error(ErrorKind::invalid, "the symbol @" + name.str() + " is defined twice", Op(&op).location());
      }
    }
  }
  return cache.emplace(module, std::move(symbols)).first->second;
}

mlir::FunctionType functionType(Op op) {
  const auto type = mlir::dyn_cast_or_null<mlir::TypeAttr>(unwrap(op.attribute("function_type")));
  return type ? mlir::dyn_cast<mlir::FunctionType>(type.getValue()) : nullptr;
}

std::vector<const Type*> decodeTypes(llvm::ArrayRef<mlir::Type> types) {
  std::vector<const Type*> decoded;
  for (const mlir::Type type : types) decoded.push_back(&decodeType(type));
  return decoded;
}

Attribute entryOf(const Attribute& dictionaries, size_t index, std::string_view name) {
  const auto list = mlir::dyn_cast_or_null<mlir::ArrayAttr>(unwrap(dictionaries));
  const auto entries = list && index < list.size() ? mlir::dyn_cast<mlir::DictionaryAttr>(list[index]) : nullptr;
  return wrap(entries ? entries.get(name) : nullptr, name);
}

}  // namespace

void changeAttributes(mlir::Operation* op, llvm::function_ref<mlir::Attribute(mlir::Attribute)> change) {
  const mlir::DictionaryAttr attributes = op->getAttrDictionary();
  if (const mlir::Attribute changed = change(attributes); changed != attributes)
    op->setAttrs(mlir::cast<mlir::DictionaryAttr>(changed));
  if (const mlir::DictionaryAttr properties = opaqueProperties(op))
    *op->getPropertiesStorage().as<mlir::Attribute*>() = change(properties);
}

const Type& Value::type() const { return decodeType(unwrap(*this).getType()); }

Op Value::definingOp() const { return Op(unwrap(*this).getDefiningOp()); }

Block Value::block() const { return Block(unwrap(*this).getParentBlock()); }

size_t Value::position() const {
  if (const auto argument = mlir::dyn_cast<mlir::BlockArgument>(unwrap(*this))) return argument.getArgNumber();
  return mlir::cast<mlir::OpResult>(unwrap(*this)).getResultNumber();
}

std::vector<Op> Value::users() const { return wrapAll<Op>(llvm::make_pointee_range(unwrap(*this).getUsers())); }

std::vector<Value> Block::arguments() const { return wrapValues(unwrap(*this)->getArguments()); }

std::vector<Op> Block::ops() const { return wrapAll<Op>(*unwrap(*this)); }

Op Block::parent() const { return Op(unwrap(*this)->getParentOp()); }

std::vector<Block> Region::blocks() const { return wrapAll<Block>(*static_cast<mlir::Region*>(impl())); }

std::string_view Op::name() const { return unwrap(*this)->getName().getStringRef(); }

std::string_view Op::dialect() const { return name().substr(0, name().find('.')); }

// The body that MLIR makes up for a named op has no place of its own.
Location Op::location() const {
  mlir::Operation* op = unwrap(*this);
  if (mlir::isa<mlir::UnknownLoc>(op->getLoc()) && op->getParentOp() != nullptr) op = op->getParentOp();
  return ModuleData::of(op->getContext()).locate(op->getLoc());
}

std::string Op::text() const {
  const DenseCopy dense(unwrap(*this));
  return printed(mlir::OpWithFlags(dense.of(unwrap(*this)),
                                   mlir::OpPrintingFlags().printGenericOpForm().assumeVerified().useLocalScope()));
}

std::vector<Value> Op::operands() const { return wrapValues(unwrap(*this)->getOperands()); }

std::vector<Value> Op::results() const { return wrapValues(unwrap(*this)->getResults()); }

std::vector<Region> Op::regions() const { return wrapAll<Region>(unwrap(*this)->getRegions()); }

std::vector<Block> Op::successors() const {
  return wrapAll<Block>(llvm::make_pointee_range(unwrap(*this)->getSuccessors()));
}

Op Op::parent() const { return Op(unwrap(*this)->getParentOp()); }

std::vector<Op> Op::nestedOps() const {
  std::vector<Op> ops;
  unwrap(*this)->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (op != impl()) ops.emplace_back(op);
  });
  return ops;
}

std::vector<Attribute> Op::attributes() const {
  std::vector<Attribute> all;
  for (const mlir::DictionaryAttr entries : {opaqueProperties(unwrap(*this)), unwrap(*this)->getAttrDictionary()}) {
    if (!entries) continue;
    for (const mlir::NamedAttribute& entry : entries) all.push_back(wrap(entry.getValue(), entry.getName().strref()));
  }
  return all;
}

Attribute Op::attribute(std::string_view name) const {
  const mlir::DictionaryAttr properties = opaqueProperties(unwrap(*this));
  if (const mlir::Attribute property = properties ? properties.get(name) : nullptr) return wrap(property, name);
  const mlir::Attribute discardable = unwrap(*this)->getDiscardableAttr(name);
  return wrap(discardable ? discardable : unwrap(*this)->getAttr(name), name);
}

Op Op::lookup(const Attribute& symbol) const {
  const auto path = mlir::dyn_cast_or_null<mlir::SymbolRefAttr>(unwrap(symbol));
  if (!path) return lookup(symbol.as<std::string>());
  mlir::Operation* found = unwrap(lookup(path.getRootReference().strref()));
  for (const mlir::FlatSymbolRefAttr inner : path.getNestedReferences()) {
    if (found != nullptr) found = symbolsOf(found).lookup(inner.getValue());
  }
  return Op(found);
}

Op Op::lookup(std::string_view symbol) const {
  mlir::Operation* scope = unwrap(*this);
  while (!mlir::isa<mlir::ModuleOp>(scope)) scope = scope->getParentOp();
  return Op(symbolsOf(scope).lookup(symbol));
}

Function::Function(Op op) : Op(op) {
  const bool named = mlir::isa_and_present<mlir::StringAttr>(unwrap(attribute("sym_name")));
  if (!named || !functionType(op) || unwrap(op)->getNumRegions() != 1) {
    throw Error(ErrorKind::invalid, concat("'", name(), "' is not a function with a name, a type and one region"),
                location());
  }
}

std::string_view Function::symbol() const {
  return mlir::cast<mlir::StringAttr>(unwrap(attribute("sym_name"))).strref();
}

bool Function::isPublic() const {
  const Attribute visibility = attribute("sym_visibility");
  return !visibility || visibility.as<std::string>() == "public";
}

bool Function::hasBody() const { return !unwrap(*this)->getRegion(0).empty(); }

std::vector<const Type*> Function::argumentTypes() const { return decodeTypes(functionType(*this).getInputs()); }

std::vector<const Type*> Function::resultTypes() const { return decodeTypes(functionType(*this).getResults()); }

Attribute Function::argumentAttribute(size_t index, std::string_view name) const {
  return entryOf(attribute("arg_attrs"), index, name);
}

Attribute Function::resultAttribute(size_t index, std::string_view name) const {
  return entryOf(attribute("res_attrs"), index, name);
}

}  // namespace assay::ir
