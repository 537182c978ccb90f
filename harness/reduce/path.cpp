#include "harness/reduce/path.h"

#include <algorithm>

namespace assay {
namespace {

// How many more ops the path may have than its function.
constexpr size_t kMostGrowth = 200;

bool isWrapper(ir::Op op) { return op.name() == "tf_executor.graph" || op.name() == "tf_executor.island"; }

// A branch's operands end with those of its successors, in order.
std::vector<ir::Value> passedTo(ir::Block target, ir::Op branch) {
  const std::vector<ir::Value> operands = branch.operands();
  const std::vector<ir::Block> successors = branch.successors();
  size_t count = 0;
  for (auto successor = std::ranges::find(successors, target); successor != successors.end(); ++successor)
    count += successor->arguments().size();
  if (count > operands.size() || count < target.arguments().size())
    unsupported(branch.name(), " is not a plain branch");
  return {operands.end() - static_cast<ptrdiff_t>(count), operands.end()};
}

class PathRecorder : public Observer {
 public:
  explicit PathRecorder(ir::Function function)
      : function_(function), opsLeft_(function.nestedOps().size() + kMostGrowth) {}

  std::vector<ir::Move> finish() {
    const ir::Op last = block_.ops().back();
    if (!last.successors().empty()) unsupported("@", function_.symbol(), " calls itself");
    path_.push_back({.op = last});
    return std::move(path_);
  }

 private:
  bool isOnPath(ir::Op op) const {
    if (calls_ != 1) return false;
    while (isWrapper(op.parent())) op = op.parent();
    return op.parent() == function_;
  }

  void forward(ir::Value to, ir::Value from) { path_.push_back({.to = {to}, .from = {from}}); }

  void onBlock(ir::Block block) override {
    if (block.parent() != function_) return;
    const bool isFirst = block == function_.regions()[0].blocks()[0];
    if (isFirst) ++calls_;
    if (calls_ != 1) return;
    if (!isFirst) path_.push_back({.to = block.arguments(), .from = passedTo(block, block_.ops().back())});
    block_ = block;
  }

  void onOp(ir::Op op, std::span<const Tensor* const> operands) override {
    if (!isOnPath(op) || isWrapper(op)) return;
    if (opsLeft_-- == 0) throwError(ErrorKind::limit, {"the path is too long"});
    if (op.name() == "tf_executor.Merge") {
      const auto live = std::ranges::find_if(operands, [](const Tensor* x) { return *x && x->type() != dtype::token; });
      if (live != operands.end()) forward(op.results()[0], op.operands()[live - operands.begin()]);
    } else if (op.dialect() != "tf_executor" && op.successors().empty()) {
      path_.push_back({.op = op});
    }
  }

  // The other ops of a graph hand on one value, and the order of the path stands for their control edges.
  void onValue(ir::Value value, const Tensor& tensor) override {
    const ir::Op op = value.definingOp();
    if (!op || op.dialect() != "tf_executor" || tensor.type() == dtype::token || !isOnPath(op)) return;
    if (isWrapper(op)) {
      forward(value, op.regions()[0].blocks()[0].ops().back().operands().at(value.position()));
    } else if (op.name() == "tf_executor.NextIteration.Source") {
      forward(value, op.results().at(1).users().at(0).operands().at(1));
    } else if (op.name() != "tf_executor.Merge") {
      forward(value, op.operands().at(0));
    }
  }

  ir::Function function_;
  size_t opsLeft_;
  int64_t calls_ = 0;
  ir::Block block_;
  std::vector<ir::Move> path_;
};

// The functions that ran and are not one plain block.
std::vector<ir::Function> branchingFunctions(const Specimen& specimen) {
  std::vector<ir::Function> functions;
  for (const ir::Op op : specimen.entry().parent().nestedOps()) {
    const std::vector<ir::Block> blocks =
        op.name() == "func.func" ? op.regions()[0].blocks() : std::vector<ir::Block>();
    if (blocks.empty() || specimen.visits(blocks[0]) == 0) continue;
    if (blocks.size() > 1 || std::ranges::any_of(blocks[0].ops(), isWrapper)) functions.emplace_back(op);
  }
  return functions;
}

}  // namespace

void takePaths(ReductionSearch& search) {
  for (size_t i = 0; i < branchingFunctions(search.best()).size();) {
    const ir::Function function = branchingFunctions(search.best())[i];
    const auto change = [&](Candidate& candidate) {
      PathRecorder recorder(function);
      search.best().replay(recorder);
      candidate.draft.straighten(function, recorder.finish());
    };
    if (!search.attempt("take the path that ran", Blame::mayMove, change)) ++i;
  }
}

}  // namespace assay
