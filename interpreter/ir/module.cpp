#include "interpreter/ir/module.h"

#include <map>

#include <mlir/IR/AsmState.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/printing.h"
#include "interpreter/ir/weights.h"

namespace assay::ir {

Module::Module(std::unique_ptr<State> state) : state_(std::move(state)) {}
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

Op rootOf(Op op) {
  while (op.parent()) op = op.parent();
  return op;
}

bool shareContext(Op a, Op b) { return unwrap(a)->getContext() == unwrap(b)->getContext(); }

Op Module::root() const { return Op(state_->root.get().getOperation()); }

std::vector<Function> Module::functions() const {
  std::vector<Op> found;
  unwrap(root())->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (Op(op).name() == "func.func") found.emplace_back(op);
    return mlir::isa<mlir::ModuleOp>(op) ? mlir::WalkResult::advance() : mlir::WalkResult::skip();
  });
  std::vector<Function> functions;
  for (const Op op : found) {
    if (const Function function(op); function.hasBody()) functions.push_back(function);
  }
  return functions;
}

std::string Module::print(const std::function<std::string(Op)>& note) const {
  const DenseCopy dense(unwrap(root()));
  mlir::Operation* shown = dense.of(unwrap(root()));
  mlir::AsmState::LocationMap lines;
  mlir::AsmState state(shown, printingFlags(shown), &lines);
  std::string text;
  llvm::raw_string_ostream stream(text);
  shown->print(stream, state);
  if (!text.ends_with('\n')) text += '\n';
  if (!note) return text;

  std::map<unsigned, std::string> notes;
  unwrap(root())->walk([&](mlir::Operation* op) {
    if (const auto line = lines.find(dense.of(op)); line != lines.end()) notes[line->second.first] += note(Op(op));
  });
  std::string annotated;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).drop_back(), '\n')) {
    const std::string& comment = notes[++number];
    annotated += line.str() + (comment.empty() ? "" : "  // " + comment) + "\n";
  }
  return annotated;
}

}  // namespace assay::ir
