// Reads MLIR's text: a module, or the last state of one in a log of passes.
#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <re2/re2.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/origin.h"
#include "interpreter/read/dumps.h"
#include "interpreter/read/hex_booleans.h"
#include "interpreter/read/node_names.h"
#include "interpreter/read/reader.h"
#include "interpreter/read/transform_scripts.h"
#include "interpreter/value/file.h"
#include "interpreter/value/lost_numbers.h"

namespace assay::ir {
namespace {

// A `loc(...)` names a place in some other source. Messages should point into the text that the user gave us.
void relocateIntoText(const mlir::AsmParserState& positions, const llvm::SourceMgr& sources, mlir::Block& block) {
  for (mlir::Operation& top : block) {
    top.walk([&](mlir::Operation* op) {
      const auto* definition = positions.getOpDef(op);
      if (definition == nullptr) return;
      const auto [line, column] = sources.getLineAndColumn(definition->loc.Start);
      op->setLoc(withOrigin(mlir::FileLineColLoc::get(op->getContext(), "", line, column), op->getLoc()));
    });
  }
}

// MLIR forgets the names of values. Those of a function's arguments are how inputs may be given.
void nameArguments(llvm::SourceMgr& sources, mlir::Operation* function) {
  const llvm::MemoryBuffer& text = *sources.getMemoryBuffer(sources.getMainFileID());
  for (mlir::BlockArgument argument : function->getRegion(0).getArguments()) {
    const auto place = mlir::dyn_cast<mlir::FileLineColLoc>(argument.getLoc());
    if (!place || place.getFilename() != text.getBufferIdentifier()) continue;
    const llvm::SMLoc start =
        sources.FindLocForLineAndColumn(sources.getMainFileID(), place.getLine(), place.getColumn());
    llvm::StringRef rest = start.isValid() ? text.getBuffer().substr(start.getPointer() - text.getBufferStart()) : "";
    if (!rest.consume_front("%")) continue;
    const llvm::StringRef name = rest.take_until([](char c) { return c == ':' || llvm::isSpace(c); });
    argument.setLoc(mlir::NameLoc::get(mlir::StringAttr::get(function->getContext(), name), place));
  }
}

// MLIR prints a vector.print of just a newline as the op's bare name, and then reads the next op's result as its
// operand.
void spellBarePrints(std::string& text) {
  if (text.find("vector.print") == std::string::npos) return;
  static const RE2 kBare(R"((?m)^([ \t]*vector\.print)(\r?\n\s*%[^=\n]* = ))", RE2::Latin1);
  RE2::GlobalReplace(&text, kBare, R"(\1 punctuation <newline>\2)");
}

// `text` is the source's, or a part of it on the same lines.
OwnedModule parseText(std::string text, const Source& source, QuietContext& quiet) {
  blankTransformScripts(text);
  spellBarePrints(text);
  screenText({source.file, text, source.firstLine});
  packHexBooleans(text);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, source.file), {});
  mlir::AsmParserState positions;
  const bool hasLocations = text.find("loc(") != std::string::npos;
  mlir::Block block;
  const mlir::ParserConfig config(&quiet.context, /*verifyAfterParse=*/false);
  if (failed(mlir::parseAsmSourceFile(sources, &block, config, hasLocations ? &positions : nullptr)))
    raiseReadError(source, quiet);
  if (text.find("use_node_name_sharing") != std::string::npos) block.walk(shareByNodeName);
  if (hasLocations) relocateIntoText(positions, sources, block);
  block.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (Op(op).name() == "func.func" && op->getNumRegions() == 1) nameArguments(sources, op);
    return mlir::isa<mlir::ModuleOp>(op) ? mlir::WalkResult::advance() : mlir::WalkResult::skip();
  });
  refuseLostNumbersOfCases(text, {source.file, source.firstLine});
  return asModule(block, source, quiet);
}

// A function's dump takes the place of its namesake in the module that was dumped before it.
OwnedModule parseLog(LastDumps last, const Source& source, QuietContext& quiet) {
  if (last.module.empty()) return parseText(std::move(last.functions), source, quiet);
  OwnedModule module = parseText(std::move(last.module), source, quiet);
  const auto symbolOf = [](mlir::Operation* op) { return unwrap(Op(op).attribute("sym_name")); };
  llvm::DenseMap<mlir::Attribute, llvm::SmallVector<mlir::Operation*, 1>> definitions;
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (!mlir::isa<mlir::ModuleOp>(op) && op->getNumResults() == 0) definitions[symbolOf(op)].push_back(op);
    return mlir::isa<mlir::ModuleOp>(op) ? mlir::WalkResult::advance() : mlir::WalkResult::skip();
  });
  const OwnedModule later = parseText(std::move(last.functions), source, quiet);
  for (mlir::Operation& function : llvm::make_early_inc_range(later.get().getOps())) {
    auto& namesakes = definitions[symbolOf(&function)];
    if (namesakes.size() != 1 || function.getNumResults() > 0) {
      throw Error(ErrorKind::invalid,
                  "this dump has no one place in the module dumped before it; dump with -mlir-print-ir-module-scope",
                  Op(&function).location());
    }
    function.moveBefore(namesakes[0]);
    std::exchange(namesakes[0], &function)->erase();
  }
  return module;
}

}  // namespace

OwnedModule readText(const Source& source, QuietContext& quiet) {
  const std::string_view text = withoutByteOrderMark(source.text);
  const std::vector<Dump> dumps = dumpsOfLog(text);
  return dumps.empty() ? parseText(std::string(text), source, quiet) : parseLog({text, dumps}, source, quiet);
}

}  // namespace assay::ir
