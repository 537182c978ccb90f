#include "interpreter/rewrite/outputs.h"

#include <mlir/IR/Builders.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/rewrite/build.h"

namespace assay::ir {
namespace {

std::string nameOfSizes(Function function, size_t output) {
  return concat(function.symbol(), "_sizes_of_result_", output);
}

bool isNamedElsewhere(Function function) {
  bool isNamed = false;
  unwrap(function.parent())->walk([&](mlir::Operation* op) {
    op->getAttrDictionary().walk([&](mlir::SymbolRefAttr symbol) {
      isNamed = isNamed || std::string_view(symbol.getLeafReference().strref()) == function.symbol();
    });
  });
  return isNamed;
}

class Maker {
 public:
  explicit Maker(Function function) : function_(function), builder_(unwrap(function)->getContext()) {
    builder_.getContext()->getOrLoadDialect("memref");
    builder_.setInsertionPointToStart(&unwrap(function)->getRegion(0).front());
  }

  mlir::Value global(std::string_view name, mlir::Type type) {
    return make("memref.get_global", {}, type, {{"name", mlir::SymbolRefAttr::get(builder_.getContext(), name)}});
  }

  // An allocation cannot leave a stride open, so such a type is cast to.
  mlir::Value allocation(mlir::Type declared, size_t output) {
    const auto type = mlir::cast<mlir::MemRefType>(declared);
    const bool leavesOpen = type.getLayout().getAffineMap().getNumSymbols() > 0;
    const mlir::MemRefType plain = leavesOpen ? mlir::MemRefType(mlir::MemRefType::Builder(type).setLayout({})) : type;
    const llvm::SmallVector<mlir::Value> sizes = dynamicSizes(type, output);
    const mlir::Attribute segments = builder_.getDenseI32ArrayAttr({static_cast<int32_t>(sizes.size()), 0});
    const mlir::Value memory = make("memref.alloc", sizes, plain, {{"operandSegmentSizes", segments}});
    return leavesOpen ? make("memref.cast", memory, type, {}) : memory;
  }

 private:
  mlir::Value make(llvm::StringRef name, mlir::ValueRange operands, mlir::Type type,
                   llvm::ArrayRef<mlir::NamedAttribute> attributes) {
    return builder_.create({unwrap(function_)->getLoc(), name, operands, type, attributes})->getResult(0);
  }

  llvm::SmallVector<mlir::Value> dynamicSizes(mlir::MemRefType type, size_t output) {
    if (type.hasStaticShape()) return {};
    const mlir::Type index = builder_.getIndexType();
    const auto listType = mlir::MemRefType::get({type.getRank()}, index);
    const std::string name = nameOfSizes(function_, output);
    mlir::OperationState definition(unwrap(function_)->getLoc(), "memref.global");
    definition.addAttributes({{"sym_name", builder_.getStringAttr(name)},
                              {"sym_visibility", builder_.getStringAttr("private")},
                              {"type", mlir::TypeAttr::get(listType)},
                              {"initial_value", builder_.getUnitAttr()},
                              {"constant", builder_.getUnitAttr()}});
    mlir::OpBuilder(unwrap(function_)).create(definition);
    const mlir::Value list = global(name, listType);
    llvm::SmallVector<mlir::Value> sizes;
    for (int64_t axis = 0; axis < type.getRank(); ++axis) {
      if (!type.isDynamicDim(axis)) continue;
      const mlir::Value at = make("arith.constant", {}, index, {{"value", builder_.getIndexAttr(axis)}});
      sizes.push_back(make("memref.load", {list, at}, index, {}));
    }
    return sizes;
  }

  Function function_;
  mlir::OpBuilder builder_;
};

}  // namespace

std::vector<Output> resultsAnd(Function function, std::span<const Output> others) {
  std::vector<Output> outputs;
  for (size_t i = 0; i < function.resultTypes().size(); ++i) outputs.push_back({Output::Kind::result, i});
  outputs.insert(outputs.end(), others.begin(), others.end());
  return outputs;
}

Copy withOutputs(Function function, std::span<const Output> outputs) {
  Copy copy(function);
  mlir::MLIRContext* context = unwrap(function)->getContext();
  if (isNamedElsewhere(copy.function)) {
    copy.function = Function(Op(mlir::OpBuilder(unwrap(copy.function)).clone(*unwrap(copy.function))));
    unwrap(copy.function)->setAttr("sym_name", mlir::StringAttr::get(context, concat(function.symbol(), "_outputs")));
  }
  auto target = mlir::cast<mlir::FunctionOpInterface>(unwrap(copy.function));
  Maker maker(copy.function);
  llvm::SmallVector<mlir::Value> values;  // null for a result
  llvm::SmallVector<mlir::Type> types;
  llvm::BitVector dropped(target.getNumArguments());
  for (const auto& [kind, position, name] : outputs) {
    mlir::Value value;
    if (kind == Output::Kind::global) {
      value =
          maker.global(name, mlir::cast<mlir::TypeAttr>(unwrap(function.lookup(name).attribute("type"))).getValue());
    } else if (kind == Output::Kind::outParameter) {
      value = maker.allocation(target.getArgument(position).getType(), values.size());
      target.getArgument(position).replaceAllUsesWith(value);
      dropped.set(position);
    } else if (kind == Output::Kind::argument) {
      value = target.getArgument(position);
    }
    values.push_back(value);
    types.push_back(value ? value.getType() : target.getResultTypes()[position]);
  }
  for (mlir::Block& block : target.getFunctionBody()) {
    if (block.empty() || Op(&block.back()).name() != "func.return") continue;
    llvm::SmallVector<mlir::Value> returned = values;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!returned[i]) returned[i] = block.back().getOperand(outputs[i].position);
    }
    block.back().setOperands(returned);
  }
  target->removeAttr("res_attrs");
  target.setFunctionTypeAttr(mlir::TypeAttr::get(mlir::FunctionType::get(context, target.getArgumentTypes(), types)));
  std::ignore = target.eraseArguments(dropped);
  ModuleData::of(context).exempt.erase(unwrap(copy.module.root()));
  return copy;
}

Op sizesOfOutput(Function function, size_t output) { return function.lookup(nameOfSizes(function, output)); }

void initialize(Op global, const Tensor& contents) {
  unwrap(global)->setAttr("initial_value", buildElements(contents, unwrap(global)->getContext()));
}

}  // namespace assay::ir
