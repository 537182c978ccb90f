// mlir::verify does not serve: it refuses a newer release's op in an upstream dialect, a call from within a region of a
// dialect that it lacks, and attributes that are opaque only here. So the walk is ours, and the ops' verifiers are its.
#include "interpreter/ir/structure.h"

#include <mlir/IR/Dominance.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/preconditions.h"

namespace assay::ir {
namespace {

struct Ending {
  std::string_view terminator;
  std::vector<std::string_view> owners;  // of its dialect; each of their regions is one block, which it ends
  bool endsOthers = true;
};

// What the light dialects' op definitions declare, by SingleBlockImplicitTerminator and HasParent. Any terminator may
// end the blocks of their other ops, such as stablehlo.sort.
const std::vector<Ending>& endings() {
  static const std::vector<std::string_view> kHlo{"all_reduce", "case",          "if",   "map",
                                                  "reduce",     "reduce_window", "while"};
  static const std::vector<Ending> kEndings{
      {"mhlo.return", kHlo},
      {"sdy.return", {"manual_computation", "named_computation"}},
      {"stablehlo.return", kHlo},
      {"tf.Yield", {"CaseRegion", "GeneratorDatasetRegion", "IfRegion", "WhileRegion"}, false},
      {"tf_device.return", {"cluster", "launch", "parallel_execute", "remote_run", "replicate"}},
      {"tf_executor.fetch", {"graph"}, false},
      {"tf_executor.yield", {"island"}, false},
      {"tfl.yield", {"control_node", "custom_tf", "if", "poly_call", "while"}},
  };
  return kEndings;
}

[[noreturn]] void raise(mlir::Operation* op, const std::string& message) {
  Error error(ErrorKind::invalid, message, Op(op).location());
  error.op = Op(op).name();
  throw error;
}

template <class... Pieces>
[[noreturn]] void refuse(mlir::Operation* op, const Pieces&... message) {
  raise(op, concat(message...));
}

// A dialect's own release would know it, as an attribute that holds elements or a list of a GPU's threads.
bool hasOpaqueProperty(mlir::Operation* op) {
  const auto properties = mlir::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  return properties && llvm::any_of(properties, [](mlir::NamedAttribute entry) {
           const auto list = mlir::dyn_cast<mlir::ArrayAttr>(entry.getValue());
           return entry.getName() == "mapping" && list ? llvm::any_of(list, llvm::IsaPred<mlir::OpaqueAttr>)
                                                       : mlir::isa<mlir::OpaqueAttr>(entry.getValue());
         });
}

void verifyEnding(mlir::Operation* last) {
  const Op terminator(last);
  const Op owner = terminator.parent();
  if (!last->mightHaveTrait<mlir::OpTrait::IsTerminator>() &&
      !unwrap(owner)->mightHaveTrait<mlir::OpTrait::NoTerminator>())
    refuse(last, "cannot end a block; a terminator is missing");
  const auto [dialect, name] = llvm::StringRef(owner.name()).split('.');
  for (const Ending& ending : endings()) {
    if (llvm::StringRef(ending.terminator).split('.').first == dialect &&
        llvm::is_contained(ending.owners, std::string_view(name))) {
      if (terminator.name() != ending.terminator) refuse(unwrap(owner), "must end its blocks with ", ending.terminator);
      if (!last->getParentRegion()->hasOneBlock()) refuse(unwrap(owner), "has a region of several blocks");
    } else if (!ending.endsOthers && terminator.name() == ending.terminator) {
      refuse(last, "cannot end a block of ", owner.name());
    }
  }
}

// `declared`, with the callee's own type for each result that only leaves out its shape.
mlir::Type withCalleeShapes(mlir::FunctionType declared, mlir::FunctionType callee) {
  llvm::SmallVector<mlir::Type> results(declared.getResults());
  for (const auto [result, given] : llvm::zip(results, callee.getResults())) {
    const auto ranked = mlir::dyn_cast<mlir::RankedTensorType>(given);
    if (ranked && result == mlir::UnrankedTensorType::get(ranked.getElementType())) result = given;
  }
  return declared.clone(declared.getInputs(), results);
}

class StructureCheck {
 public:
  StructureCheck(QuietContext& quiet, Strictness strictness) : quiet_(quiet), strictness_(strictness) {}

  bool wasLenient() const { return wasLenient_; }

  void verifyOp(mlir::Operation* op) {
    const bool hasVerifier = op->isRegistered() && !hasOpaqueProperty(op);
    if (needsSoundRegions(op)) verifyRegions(op);
    quiet_.error.reset();
    if (hasVerifier && (failed(verifyPreconditions(op)) || failed(op->getName().verifyInvariants(op))))
      raiseReported(op);
    if (!needsSoundRegions(op)) verifyRegions(op);
    quiet_.error.reset();
    if (hasVerifier && failed(op->getName().verifyRegionInvariants(op))) raiseReported(op);
    if (Op(op).name() == "func.call")
      verifyCallee(op, "callee",
                   mlir::FunctionType::get(op->getContext(), op->getOperandTypes(), op->getResultTypes()));
    if (Op(op).name() == "func.constant" && hasVerifier) verifyCallee(op, "value", op->getResult(0).getType());
  }

 private:
  void verifyRegions(mlir::Operation* op) {
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Block& block : region) verifyBlock(block);
    }
  }

  // A symbol that names no function is left to the op's binder, which suggests another.
  void verifyCallee(mlir::Operation* op, std::string_view attribute, mlir::Type wanted) {
    const Attribute symbol = Op(op).attribute(attribute);
    const Op callee = Op(op).lookup(symbol);
    if (!callee || callee.name() != "func.func") return;
    const auto type = mlir::cast<mlir::FunctionType>(
        mlir::cast<mlir::FunctionOpInterface>(unwrap(Function(callee))).getFunctionType());
    if (type == wanted) return;
    const auto declared = mlir::dyn_cast<mlir::FunctionType>(wanted);
    wasLenient_ = strictness_ == Strictness::toRun && declared && withCalleeShapes(declared, type) == type;
    if (!wasLenient_) refuse(op, "needs ", symbol.text(), " to be ", printed(wanted), ", but it is ", printed(type));
  }

  void verifyBlock(mlir::Block& block) {
    mlir::Operation* owner = block.getParentOp();
    if (block.isEntryBlock() && !block.hasNoPredecessors())
      refuse(owner, "has a branch to the entry block of a region");
    if (block.empty()) {
      if (!owner->mightHaveTrait<mlir::OpTrait::NoTerminator>()) refuse(owner, "has a block without a terminator");
      return;
    }
    const bool isReachable = block.isEntryBlock() || dominance_.isReachableFromEntry(&block);
    for (mlir::Operation& op : block) {
      if (op.getNumSuccessors() > 0 && &op != &block.back()) refuse(&op, "must be the last op of its block");
      for (mlir::OpOperand& operand : op.getOpOperands()) {
        if (isReachable && !dominance_.properlyDominates(operand.get(), &op))
          refuse(&op, "uses a value before it is defined: operand ", operand.getOperandNumber(),
                 " does not dominate this use");
      }
      verifyOp(&op);
    }
    verifyEnding(&block.back());
  }

  // MLIR starts most messages with the op's name, which an Error keeps apart.
  [[noreturn]] void raiseReported(mlir::Operation* op) const {
    if (!quiet_.error) refuse(op, "is ill-formed");
    Error error = *quiet_.error;
    llvm::StringRef message = error.message;
    if (message.consume_front(concat("'", Op(op).name(), "' op ")) || !message.starts_with("'"))
      error.op = Op(op).name();
    error.message = message.str();
    throw error;
  }

  QuietContext& quiet_;
  Strictness strictness_;
  bool wasLenient_ = false;
  mlir::DominanceInfo dominance_;
};

}  // namespace

void verifyStructure(Function function, Strictness strictness) {
  ModuleData& data = ModuleData::of(unwrap(function)->getContext());
  if (data.verified.contains(unwrap(function))) return;
  StructureCheck check(*data.owner.lock(), strictness);
  check.verifyOp(unwrap(function));
  if (!check.wasLenient()) data.verified.insert(unwrap(function));
}

void exemptFromVerification(const Module& module) {
  ModuleData::of(unwrap(module.root())->getContext()).exempt.insert(unwrap(module.root()));
}

bool isExemptFromVerification(Function function) {
  mlir::Operation* root = unwrap(function);
  while (root->getParentOp() != nullptr) root = root->getParentOp();
  return ModuleData::of(root->getContext()).exempt.contains(root);
}

}  // namespace assay::ir
