#include "interpreter/read/hlo/builder.h"

#include <mlir/IR/IRMapping.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/constants.h"
#include "interpreter/ir/origin.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/read/reader.h"

namespace assay::ir {
namespace hlo {
namespace {

// Kernels know a simple reducer or comparator by its ops, so a computation up to this size is put in the region itself.
constexpr size_t kMostInstructionsInlined = 32;

// What tells a compiler or a reader something, and cannot change a result.
bool isIrrelevant(llvm::StringRef attribute) {
  static constexpr std::array kNames{"backend_config",
                                     "control-predecessors",
                                     "frontend_attributes",
                                     "metadata",
                                     "origin",
                                     "output_to_operand_aliasing",
                                     "parameter_replication",
                                     "result_accuracy",
                                     "sharding",
                                     "statistics"};
  return llvm::is_contained(kNames, attribute);
}

mlir::Operation* make(mlir::OpBuilder& builder, mlir::OperationState& state,
                      llvm::ArrayRef<mlir::NamedAttribute> properties) {
  if (state.name.isRegistered()) {
    state.addAttributes(properties);
  } else if (!properties.empty()) {
    state.propertiesAttr = builder.getDictionaryAttr(properties);
  }
  return builder.create(state);
}

}  // namespace

class ModuleBuilder {
 public:
  ModuleBuilder(const Source& source, mlir::MLIRContext* context) : file_(source.file), context_(context) {
    for (const char* dialect : {"chlo", "func", "mhlo", "stablehlo"}) context->getOrLoadDialect(dialect);
  }

  // A computation can name only those before it, so none is recursive.
  OwnedModule build(const Program& program) {
    OwnedModule module = mlir::ModuleOp::create(mlir::UnknownLoc::get(context_));
    for (const Computation& computation : program.computations) {
      const bool isEntry = &computation == &program.computations[program.entry];
      const std::string symbol =
          isEntry ? "main" : concat(computation.name, computation.name.starts_with("main") ? "_" : "");
      const size_t regionsBefore = regionsMade_;
      mlir::Operation* function = buildFunction(*module, computation, symbol, isEntry);
      const bool isSimple =
          regionsMade_ == regionsBefore && computation.instructions.size() <= kMostInstructionsInlined;
      if (!functions_.try_emplace(computation.name, Callee{function, isSimple}).second)
        throw Error(ErrorKind::invalid, concat("%", computation.name, " is defined twice"), Op(function).location());
    }
    for (const auto& [name, callee] : functions_) {
      if (Function(Op(callee.function)).isPublic()) {
        callee.function->moveBefore(&module->getBody()->front());
      } else if (!callee.isCalled) {
        callee.function->erase();
      }
    }
    return module;
  }

  mlir::Type typeOf(ElementType element, const Shape& shape) {
    if (element == dtype::token) return opaqueType(context_, "stablehlo", "token");
    mlir::Type& built = elements_[element.name()];
    if (!built) built = buildType(element, context_);
    return mlir::RankedTensorType::get(shape, built);
  }

  Types typesOf(const Arrays& type) {
    Types types;
    for (const Array& leaf : type.leaves) types.push_back(typeOf(leaf.element, leaf.shape));
    return types;
  }

  mlir::Location locationOf(const Instruction& instruction) const {
    const mlir::Location place = mlir::FileLineColLoc::get(context_, "", instruction.line, instruction.column);
    const Location& origin = instruction.origin;
    return withOrigin(place,
                      named(instruction, mlir::FileLineColLoc::get(context_, origin.file, origin.line, origin.column)));
  }

  mlir::Location named(const Instruction& instruction, mlir::Location location) const {
    if (instruction.name.empty()) return location;
    return mlir::NameLoc::get(mlir::StringAttr::get(context_, instruction.name), location);
  }

  mlir::FlatSymbolRefAttr symbolOf(llvm::StringRef computation) {
    Callee& callee = calleeNamed(computation);
    callee.isCalled = true;
    return mlir::FlatSymbolRefAttr::get(context_, Function(Op(callee.function)).symbol());
  }

  void fill(mlir::Region& region, llvm::StringRef computation, std::optional<llvm::ArrayRef<mlir::Value>> captured,
            mlir::Location location) {
    ++regionsMade_;
    const Callee& callee = calleeNamed(computation);
    mlir::Block& body = callee.function->getRegion(0).front();
    mlir::Block& block = region.emplaceBlock();
    if (!captured) {
      for (const mlir::Type type : body.getArgumentTypes()) block.addArgument(type, location);
    }
    Values values = captured ? Values(*captured) : Values(block.args_begin(), block.args_end());
    verify(llvm::equal(mlir::ValueRange(values).getTypes(), body.getArgumentTypes()), "%", computation,
           " takes other types");
    mlir::OpBuilder builder(context_);
    builder.setInsertionPointToEnd(&block);
    if (callee.isSimple) {
      mlir::IRMapping copies;
      copies.map(body.getArguments(), values);
      for (mlir::Operation& op : body.without_terminator()) builder.clone(op, copies);
      values.clear();
      for (const mlir::Value result : body.back().getOperands()) values.push_back(copies.lookup(result));
    } else {
      mlir::OperationState call(location, "func.call", values, body.back().getOperandTypes());
      values = Values(mlir::ValueRange(make(builder, call, {{"callee", symbolOf(computation)}})->getResults()));
    }
    builder.create(mlir::OperationState(location, "stablehlo.return", values, {}));
  }

 private:
  struct Callee {
    mlir::Operation* function;
    bool isSimple;
    bool isCalled = false;
  };

  Callee& calleeNamed(llvm::StringRef computation) {
    computation.consume_front("%");
    const auto found = functions_.find(computation);
    verify(found != functions_.end(), "the computation %", computation, " is not defined before its use");
    return found->second;
  }

  mlir::Operation* buildFunction(mlir::ModuleOp module, const Computation& computation, const std::string& symbol,
                                 bool isEntry) {
    Types arguments;
    for (const size_t parameter : computation.parameters)
      arguments.append(typesOf(computation.instructions[parameter].type));
    const Instruction& root = computation.instructions[computation.root];
    auto builder = mlir::OpBuilder::atBlockEnd(module.getBody());
    mlir::NamedAttrList properties;
    properties.append("sym_name", builder.getStringAttr(symbol));
    properties.append("function_type", mlir::TypeAttr::get(builder.getFunctionType(arguments, typesOf(root.type))));
    if (!isEntry) properties.append("sym_visibility", builder.getStringAttr("private"));
    mlir::OperationState state(locationOf(computation.instructions[0]), "func.func");
    state.addRegion();
    mlir::Operation* function = make(builder, state, properties);

    mlir::Block* body = builder.createBlock(&function->getRegion(0));
    std::vector<Values> values(computation.instructions.size());
    for (const size_t parameter : computation.parameters) {
      const Instruction& instruction = computation.instructions[parameter];
      for (const mlir::Type type : typesOf(instruction.type))
        values[parameter].push_back(body->addArgument(type, named(instruction, locationOf(instruction))));
    }
    for (const auto [position, instruction] : llvm::enumerate(computation.instructions)) {
      try {
        Translation translation(*this, builder, computation, instruction, values);
        if (instruction.opcode != "parameter") values[position] = translate(translation);
        translation.verifyAllRead();
        verify(llvm::equal(mlir::ValueRange(values[position]).getTypes(), typesOf(instruction.type)),
               "the operands do not give the type that is written");
      } catch (Error& error) {
        error.location = {file_, instruction.line, instruction.column};
        error.op = instruction.opcode;
        throw;
      }
    }
    builder.create(mlir::OperationState(locationOf(root), "func.return", values[computation.root], {}));
    return function;
  }

  std::string file_;
  mlir::MLIRContext* context_;
  llvm::StringMap<mlir::Type> elements_;
  llvm::StringMap<Callee> functions_;
  size_t regionsMade_ = 0;
};

Translation::Translation(ModuleBuilder& module, const mlir::OpBuilder& builder, const Computation& computation,
                         const Instruction& instruction, const std::vector<Values>& values)
    : OpBuilder(builder),
      module_(module),
      computation_(computation),
      instruction_(instruction),
      values_(values),
      location_(module.locationOf(instruction)),
      isRead_(instruction.attributes.size()) {}

const Arrays& Translation::operandType(size_t index) const {
  verify(index < instruction_.operands.size(), "has only ", counted(instruction_.operands.size(), "operand"));
  return computation_.instructions[instruction_.operands[index]].type;
}

llvm::ArrayRef<mlir::Value> Translation::operand(size_t index) const {
  operandType(index);
  return values_[instruction_.operands[index]];
}

Values Translation::operands() const {
  Values all;
  for (const size_t position : instruction_.operands) all.append(values_[position]);
  return all;
}

Types Translation::resultTypes() const { return module_.typesOf(instruction_.type); }

mlir::Type Translation::typeOf(ElementType element, const Shape& shape) const { return module_.typeOf(element, shape); }

llvm::StringRef Translation::find(llvm::StringRef name) {
  for (const auto [position, attribute] : llvm::enumerate(instruction_.attributes)) {
    if (attribute.first != name) continue;
    isRead_[position] = true;
    return attribute.second;
  }
  return "";
}

llvm::StringRef Translation::text(llvm::StringRef name) {
  const llvm::StringRef value = find(name);
  verify(!value.empty(), "the attribute '", name, "' is missing");
  return value;
}

void Translation::verifyAllRead() const {
  for (const auto [position, attribute] : llvm::enumerate(instruction_.attributes)) {
    if (!isRead_[position] && !isIrrelevant(attribute.first))
      unsupported("the attribute '", attribute.first, "' is not supported");
  }
}

mlir::FlatSymbolRefAttr Translation::callee(llvm::StringRef computation) { return module_.symbolOf(computation); }

void Translation::addRegion(llvm::StringRef computation, std::optional<llvm::ArrayRef<mlir::Value>> captured) {
  module_.fill(*regions_.emplace_back(std::make_unique<mlir::Region>()), computation, captured, location_);
}

Values Translation::finish(llvm::StringRef op, mlir::ValueRange operands) {
  mlir::OperationState state(location_, op, operands, resultTypes());
  state.addRegions(regions_);
  return Values(mlir::ValueRange(make(*this, state, properties)->getResults()));
}

mlir::Value Translation::step(llvm::StringRef op, mlir::ValueRange operands, mlir::Type result,
                              llvm::ArrayRef<mlir::NamedAttribute> attributes) {
  mlir::OperationState state(location_, op, operands, result);
  return make(*this, state, attributes)->getResult(0);
}

}  // namespace hlo

OwnedModule readHlo(const Source& source, QuietContext& quiet) {
  ModuleData::of(&quiet.context).firstLine = 1;  // the instructions know their lines in the file
  return hlo::ModuleBuilder(source, &quiet.context).build(hlo::parseProgram(source));
}

}  // namespace assay::ir
