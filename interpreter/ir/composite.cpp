#include "interpreter/ir/composite.h"

#include "interpreter/ir/bridge.h"

namespace assay::ir {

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

}  // namespace assay::ir
