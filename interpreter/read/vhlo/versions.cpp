// From the ops of vhlo to those of StableHLO and func. An op of vhlo has every attribute, also where it is the default,
// has the fields of records as attributes of their own, and has tensors for lists.
#include <mlir/IR/Builders.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/records.h"
#include "interpreter/read/vhlo/dialects.h"
#include "interpreter/read/vhlo/properties.h"

namespace assay::ir {
namespace {

// No list of axes is longer, and one number may stand for any count.
constexpr int64_t kLongestList = 1 << 12;

bool isOneOf(llvm::StringRef name, llvm::StringRef names) { return llvm::is_contained(llvm::split(names, ' '), name); }

bool isEmpty(mlir::Attribute value) {
  if (const auto list = mlir::dyn_cast_or_null<mlir::ArrayAttr>(value)) return list.empty();
  if (const auto entries = mlir::dyn_cast_or_null<mlir::DictionaryAttr>(value)) return entries.empty();
  if (const auto elements = mlir::dyn_cast_or_null<mlir::DenseElementsAttr>(value)) return elements.empty();
  const auto text = mlir::dyn_cast_or_null<mlir::StringAttr>(value);
  return text && text.empty();
}

// StableHLO takes these only when they say something.
bool isLeftOut(llvm::StringRef name, mlir::Attribute value) {
  if (const auto type = mlir::dyn_cast<mlir::TypeAttr>(value)) return mlir::isa<mlir::NoneType>(type.getValue());
  if (name == "use_global_device_ids") return !wrap(value, name).as<bool>();
  if (name == "compare_type") return wrap(value, name).as<std::string>() == "NOTYPE";
  if (name == "result_accuracy") return wrap(value, name).field<std::string>("mode", "") == "DEFAULT";
  return isEmpty(value) && isOneOf(name,
                                   "arg_attrs backend_config called_computations composite_attributes "
                                   "known_expanding_dimensions known_nonexpanding_dimensions layout "
                                   "output_operand_aliases precision_config res_attrs sym_visibility");
}

mlir::Attribute symbol(mlir::Attribute name) {
  return mlir::FlatSymbolRefAttr::get(name.getContext(), wrap(name, "callee").as<std::string>());
}

mlir::Attribute converted(llvm::StringRef name, mlir::Attribute value) {
  mlir::Builder builder(value.getContext());
  if (name == "use_global_device_ids") return builder.getUnitAttr();
  if (name == "callee" || name == "decomposition") return symbol(value);
  if (const auto list = mlir::dyn_cast<mlir::ArrayAttr>(value); list && name == "called_computations")
    return builder.getArrayAttr(llvm::to_vector(llvm::map_range(list, symbol)));
  const auto elements = mlir::dyn_cast<mlir::DenseElementsAttr>(value);
  if (!elements || isOneOf(name, "padding replica_groups source_target_pairs value")) return value;
  verify(elements.size() <= kLongestList, name, " has ", elements.size(), " entries");
  const auto numbers = wrap(value, name).as<Ints>();
  if (name != "window_reversal") return builder.getDenseI64ArrayAttr(numbers);
  return builder.getDenseBoolArrayAttr(llvm::SmallVector<bool>(numbers.begin(), numbers.end()));
}

// Only a transfer must have a channel; for the others 0 means none.
void gatherChannel(mlir::NamedAttrList& properties, mlir::MLIRContext* context) {
  const mlir::Attribute handle = properties.erase("channel_id");
  const mlir::Attribute type = properties.erase("channel_type");
  if (type && isEmpty(properties.get("source_target_pairs"))) properties.erase("source_target_pairs");
  if (!handle || (!type && wrap(handle, "channel_id").as<int64_t>() == 0)) return;
  mlir::NamedAttrList fields;
  fields.append("handle", handle);
  fields.append("type", type ? type : mlir::Builder(context).getI64IntegerAttr(0));
  properties.set("channel_handle", takeRecord(fields, kChannel, context));
}

void gatherRecords(llvm::StringRef op, mlir::NamedAttrList& properties, mlir::MLIRContext* context) {
  const auto gather = [&](llvm::StringRef name, const Record& record) {
    properties.set(name, takeRecord(properties, record, context));
  };
  if (op == "convolution" || op == "dynamic_conv") gather("dimension_numbers", kConvolutionAxes);
  if (op == "gather" || op == "dynamic_gather") gather("dimension_numbers", kGatherAxes);
  if (op == "scatter") gather("scatter_dimension_numbers", kScatterAxes);
  if (op == "dot_general") gather("dot_dimension_numbers", kDotAxes);
  if (properties.get("accumulation_type")) gather("algorithm", kDotAlgorithm);
  if (op == "dynamic_conv") properties.erase("padding");  // which the operand overrides
  if (isEmpty(properties.get("operand_layouts")) && isEmpty(properties.get("result_layouts"))) {
    properties.erase("operand_layouts");
    properties.erase("result_layouts");
  }
  gatherChannel(properties, context);
}

// The op around this one is still vhlo's.
std::string unversionedName(llvm::StringRef name, mlir::Operation* parent) {
  const bool endsFunction = name == "return" && parent != nullptr && Op(parent).name() == "vhlo.func_v1";
  return concat(endsFunction || name == "func" || name == "call" ? "func." : "stablehlo.", name);
}

void removeVersion(mlir::Operation* op) {
  const std::optional<std::string_view> names = propertiesOf(Op(op).name());
  if (!names) unsupported("the op ", Op(op).name(), " is not supported");
  mlir::NamedAttrList others(op->getRawDictionaryAttrs());
  mlir::NamedAttrList properties;
  for (llvm::StringRef name : llvm::split(*names, ' ')) {
    if (name.empty()) continue;
    name.consume_back("?");
    const mlir::Attribute value = unwrap(Op(op).attribute(name).as<Attribute>());
    others.erase(name);
    if (!isLeftOut(name, value)) properties.append(name, converted(name, value));
  }
  const llvm::StringRef name = op->getName().stripDialect().rsplit('_').first;
  gatherRecords(name, properties, op->getContext());

  mlir::OperationState state(op->getLoc(), unversionedName(name, op->getParentOp()), op->getOperands(),
                             op->getResultTypes(), others);
  for (mlir::Region& region : op->getRegions()) state.addRegion()->takeBody(region);
  mlir::Operation* replacement = mlir::OpBuilder(op).create(state);
  op->replaceAllUsesWith(replacement);
  op->erase();
  if (properties.empty()) return;
  const auto report = [&] { return replacement->emitError(); };
  verify(succeeded(replacement->setPropertiesFromAttribute(properties.getDictionary(state.getContext()), report)),
         "the properties of ", Op(replacement).name(), " are ill-formed");
}

}  // namespace

void removeVersions(mlir::Block& block) {
  std::vector<mlir::Operation*> versioned;
  std::vector<mlir::Operation*> casts;
  block.walk([&](mlir::Operation* op) {
    if (Op(op).dialect() == "vhlo") versioned.push_back(op);
    if (Op(op).name() == "builtin.unrealized_conversion_cast") casts.push_back(op);
  });
  if (versioned.empty()) return;
  versioned[0]->getContext()->getOrLoadDialect("func");
  for (mlir::Operation* op : versioned) removeVersion(op);
  // They stood between vhlo's types and those of Shardy's ops, which are now the same.
  for (mlir::Operation* cast : casts) {
    if (!llvm::equal(cast->getOperandTypes(), cast->getResultTypes()) || llvm::is_contained(cast->getUsers(), cast))
      continue;
    cast->replaceAllUsesWith(cast->getOperands());
    cast->erase();
  }
}

}  // namespace assay::ir
