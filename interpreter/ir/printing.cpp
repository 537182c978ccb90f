#include "interpreter/ir/printing.h"

#include <mlir/IR/AsmState.h>
#include <re2/re2.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/origin.h"
#include "interpreter/ir/weights.h"

namespace assay::ir {
namespace {

mlir::WalkResult stopAtOrigin(mlir::Operation* op) {
  return mlir::success(mlir::isa<mlir::UnknownLoc>(originIn(op->getLoc())));
}

// Of an argument only the name counts, and not one that the printer gives.
void keepOnlyOrigins(mlir::Operation* op) {
  static const RE2 kGeneric(R"(arg\d+)");
  op->setLoc(originIn(op->getLoc()));
  for (mlir::Region& region : op->getRegions()) {
    for (mlir::Block& block : region) {
      for (mlir::BlockArgument argument : block.getArguments()) {
        const auto named = mlir::dyn_cast<mlir::NameLoc>(argument.getLoc());
        argument.setLoc(mlir::UnknownLoc::get(op->getContext()));
        if (named && !RE2::FullMatch(named.getName().str(), kGeneric))
          argument.setLoc(mlir::NameLoc::get(named.getName()));
      }
    }
  }
}

// MLIR prints a location for everything or for nothing. One ends an op's line, or stands in a block's label.
std::string withoutUnknownLocations(llvm::StringRef text) {
  constexpr llvm::StringRef kUnknown = " loc(unknown)";
  std::string kept;
  for (llvm::StringRef line : llvm::split(text.rtrim('\n'), '\n')) {
    line.consume_back(kUnknown);
    kept += line.ltrim().starts_with("^") ? llvm::join(llvm::split(line, kUnknown), "") : line.str();
    kept += '\n';
  }
  return kept;
}

}  // namespace

// Releases of MLIR disagree on the hex form of i1 elements, and all of them read a list.
mlir::OpPrintingFlags printingFlags(mlir::Operation* root) {
  mlir::OpPrintingFlags flags;
  const auto avoidHex = [&](mlir::DenseIntElementsAttr elements) {
    if (elements.getElementType().isInteger(1) && flags.shouldPrintElementsAttrWithHex(elements)) {
      flags.printLargeElementsAttrWithHex(-1);
    }
  };
  root->walk([&](mlir::Operation* op) {
    op->getRawDictionaryAttrs().walk(avoidHex);
    if (mlir::Attribute properties = op->getPropertiesAsAttribute()) properties.walk(avoidHex);
  });
  return flags.printGenericOpForm().assumeVerified();
}

std::string printWithOrigins(const Module& module) {
  mlir::Operation* root = unwrap(module.root());
  if (!root->walk(stopAtOrigin).wasInterrupted()) return module.print();
  const mlir::OwningOpRef<mlir::Operation*> copy = root->clone();
  copy.get()->walk([](mlir::Operation* op) {
    changeAttributes(op, withDenseWeights);
    keepOnlyOrigins(op);
  });
  // A local scope puts each location beside its op, but leaves out the blobs of resources.
  const mlir::OpPrintingFlags flags = printingFlags(copy.get()).enableDebugInfo();
  mlir::AsmState local(copy.get(), mlir::OpPrintingFlags(flags).useLocalScope());
  std::string text;
  llvm::raw_string_ostream stream(text);
  copy.get()->print(stream, local);
  if (local.getDialectResources().empty()) return withoutUnknownLocations(text);
  return printed(mlir::OpWithFlags(copy.get(), flags));
}

}  // namespace assay::ir
