#include "interpreter/ir/context.h"

#include <atomic>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/origin.h"
#include "interpreter/ir/syntax/dialects.h"

namespace assay::ir {
namespace {

// A host may load modules in any thread, and free them while it exits.
std::atomic<QuietContext*> spare = nullptr;

void giveBack(QuietContext* quiet) {
  delete (quiet->bytesHeld < kMostBytesOfSpareContext ? spare.exchange(quiet) : quiet);
}

}  // namespace

QuietContext::QuietContext() {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.allowUnregisteredDialects();
  ModuleData& data = ModuleData::of(&context);
  context.getDiagEngine().registerHandler([this, &data](mlir::Diagnostic& diagnostic) {
    if (error || diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error) return;
    error.emplace(ErrorKind::invalid, diagnostic.str(), data.locate(diagnostic.getLocation()));
  });
}

std::shared_ptr<QuietContext> leaseContext(size_t bytes) {
  QuietContext* const last = spare.exchange(nullptr);
  std::shared_ptr<QuietContext> quiet(last != nullptr ? last : new QuietContext, giveBack);
  quiet->bytesHeld += bytes;
  quiet->error.reset();
  ModuleData& data = ModuleData::of(&quiet->context);
  data.owner = quiet;
  data.symbols.clear();
  data.verified.clear();
  data.exempt.clear();
  return quiet;
}

// A later module may be given the same addresses.
Module::State::~State() {
  if (quiet.use_count() == 1) return;
  ModuleData& data = ModuleData::of(&quiet->context);
  data.exempt.erase(*root);
  root->walk([&](mlir::Operation* op) {
    data.symbols.erase(op);
    data.verified.erase(op);
  });
}

Module adopt(OwnedModule root) {
  std::shared_ptr<QuietContext> quiet = ModuleData::of(root->getContext()).owner.lock();
  quiet->bytesHeld = kMostBytesOfSpareContext;
  return Module(std::make_unique<Module::State>(std::move(quiet), std::move(root)));
}

Location ModuleData::locate(mlir::Location location) const {
  // A file without lines is told by the name of a tensor, as a linker tells an archive by its member.
  if (const auto named = mlir::dyn_cast<mlir::NameLoc>(location); named && !isText)
    return {concat(file, "(", std::string_view(named.getName().strref()), ")")};
  const auto place = mlir::dyn_cast<mlir::FileLineColRange>(withoutOrigin(location));
  if (!place || !isText || place.getStartLine() == 0) return {file};
  return {file, static_cast<int>(place.getStartLine()) + firstLine - 1, static_cast<int>(place.getStartColumn())};
}

}  // namespace assay::ir
