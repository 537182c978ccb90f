#include "interpreter/ir/composite.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/structure.h"

namespace assay::ir {
namespace {

struct DetachedFunction {
  explicit DetachedFunction(OwnedModule made) : module(adopt(std::move(made))), function(module.functions().front()) {
    exemptFromVerification(module);
  }

  Module module;
  Function function;
};

}  // namespace

Function definitionOf(Op op) {
  llvm::StringRef name = op.name();
  if (!name.consume_front("tf.") || name.contains('_')) return {};
  std::string symbol = "tf_";
  for (const char letter : name) {
    if (llvm::isUpper(letter)) symbol += '_';
    symbol += llvm::toLower(letter);
  }
  const Op found = op.lookup(symbol);
  if (!found || found.name() != "tfr.func" || unwrap(found)->isAncestor(unwrap(op))) return {};
  const Function definition(found);
  return definition.hasBody() ? definition : Function();
}

std::string opNamedBy(std::string_view symbol) {
  llvm::StringRef words = symbol;
  if (!words.consume_front("tf__")) return {};
  std::string name = "tf.";
  for (const llvm::StringRef word : llvm::split(words, '_')) {
    if (word.empty() || !llvm::isLower(word[0]) || !llvm::all_of(word, llvm::isAlnum)) return {};
    name += llvm::toUpper(word[0]);
    name += word.drop_front();
  }
  return name;
}

std::shared_ptr<const Function> makeFunctionAt(Op site, std::string_view text) {
  mlir::MLIRContext* context = unwrap(site)->getContext();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(text, mlir::ParserConfig(context, /*verifyAfterParse=*/false));
  if (!module) invalid("cannot make an op of these operands and attributes");
  module->walk([&](mlir::Operation* op) { op->setLoc(unwrap(site)->getLoc()); });

  site.lookup("");  // so that the table of symbols is filled
  auto& symbols = ModuleData::of(context).symbols;
  symbols[*module] = symbols.at(unwrap(site)->getParentOfType<mlir::ModuleOp>());
  const auto detached = std::make_shared<DetachedFunction>(std::move(module));
  return {detached, &detached->function};
}

}  // namespace assay::ir
