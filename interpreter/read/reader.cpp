#include "interpreter/read/reader.h"

#include <mlir/Parser/Parser.h>
#include <re2/re2.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/foreign.h"
#include "interpreter/value/cause.h"

namespace assay::ir {

std::shared_ptr<QuietContext> contextFor(const Source& source, bool isText) {
  // The names of resources would clash with those of the next source.
  const bool hasResources = !isText || source.text.find("dense_resource") != std::string_view::npos;
  std::shared_ptr<QuietContext> quiet = leaseContext(hasResources ? kMostBytesOfSpareContext : source.text.size());
  ModuleData& data = ModuleData::of(&quiet->context);
  data.file = source.file;
  data.firstLine = source.firstLine;
  data.isText = isText;
  return quiet;
}

// MLIR's diagnostics are only text, so this is where they are told apart.
void raiseReadError(const Source& source, QuietContext& quiet) {
  std::optional<Error>& error = quiet.error;
  if (!error) error.emplace(ErrorKind::invalid, "not valid MLIR", Location{source.file});
  static const RE2 kUnknownOp(R"(custom op '(\w+\.[\w.]+)'(?: is unknown| ?$))");
  if (RE2::PartialMatch(error->message, kUnknownOp, &error->op)) {
    if (error->op.starts_with("vhlo.")) refuseVersionedText(source);
    error->kind = ErrorKind::unsupported;
    error->cause = Cause::unknownOp;
    error->message = "the custom syntax of this op is not supported";
  } else if (error->message == "unsupported memory space Attribute") {
    error->kind = ErrorKind::unsupported;
    error->message = "a memory space that is not a number or a string is not supported";
  } else if (error->message == "unexpected character") {
    const std::string_view stray = strayCharacterAt(source, error->location.line, error->location.column);
    if (!stray.empty()) error->message = concat("this is ", stray);
  }
  throw Error(*error);
}

OwnedModule asModule(mlir::Block& block, const Source& source, QuietContext& quiet) {
  OwnedModule module = mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(
      &block, &quiet.context, mlir::UnknownLoc::get(&quiet.context));
  if (!module) raiseReadError(source, quiet);
  mlir::Operation* root = module.get();
  if (root->getNumRegions() != 1 || !root->getRegion(0).hasOneBlock())
    throw Error(ErrorKind::invalid, "a module must have one region of one block", Op(root).location());
  const auto isVersioned = [](mlir::Operation& op) { return Op(&op).dialect() == "vhlo"; };
  if (llvm::any_of(module->getOps(), isVersioned)) refuseVersionedText(source);
  return module;
}

}  // namespace assay::ir
