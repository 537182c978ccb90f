#include "harness/inputs/flow.h"

#include <algorithm>
#include <unordered_set>

#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

// A queue that takes each view once, and keeps all that it took.
template <class View>
class Worklist {
 public:
  void add(View view) {
    if (seen_.insert(view.impl()).second) items_.push_back(view);
  }
  View next() { return next_ < items_.size() ? items_[next_++] : View(); }

 private:
  std::vector<View> items_;
  std::unordered_set<void*> seen_;
  size_t next_ = 0;
};

// Of the op's regions and of its callees.
std::vector<ir::Block> blocksRunBy(ir::Op op) {
  std::vector<ir::Region> regions = op.regions();
  for (const ir::Function callee : calleesOf(op)) regions.push_back(callee.regions()[0]);
  std::vector<ir::Block> blocks;
  for (const ir::Region region : regions) std::ranges::copy(region.blocks(), std::back_inserter(blocks));
  return blocks;
}

// The values that may be `value` after the op. Operands line up with block arguments from the end.
std::vector<ir::Value> continuations(ir::Op op, ir::Value value) {
  const std::vector<ir::Value> operands = op.operands();
  const auto fromEnd = static_cast<size_t>(operands.end() - std::ranges::find(operands, value));
  std::vector<ir::Value> next;
  for (const ir::Block block : blocksRunBy(op)) {
    const std::vector<ir::Value> arguments = block.arguments();
    if (!arguments.empty()) next.push_back(arguments[arguments.size() - std::min(fromEnd, arguments.size())]);
  }
  const OpFacts facts = factsOf(op);
  const bool yields = op.results().empty() && op.parent().name() != "func.func" && !facts.is(Fact::writes);
  const std::vector<ir::Value> results = (yields ? op.parent() : op).results();
  if (!results.empty() && !facts.is(Fact::dataset)) {
    next.push_back(results[std::min(operands.size() - fromEnd, results.size() - 1)]);
  }
  std::erase_if(next, [&](ir::Value other) { return other.type().element != value.type().element; });
  return next;
}

}  // namespace

bool isCheck(ir::Op op) { return factsOf(op).is(Fact::check) || op.dialect() == "check"; }

bool isConstant(ir::Op op) { return factsOf(op).is(Fact::constant); }

bool dependsOnFloatType(ir::Op op) {
  const OpFacts facts = factsOf(op);
  return facts.is(Fact::readsBits) || facts.is(Fact::random);
}

std::vector<ir::Op> consumersOf(ir::Value handle) {
  std::vector<ir::Op> consumers;
  Worklist<ir::Value> values;
  values.add(handle);
  while (const ir::Value value = values.next()) {
    for (const ir::Op user : value.users()) {
      consumers.push_back(user);
      for (const ir::Value next : continuations(user, value)) values.add(next);
    }
  }
  return consumers;
}

std::vector<size_t> argumentsBehind(ir::Op op, ir::Function entry) {
  std::vector<size_t> positions;
  Worklist<ir::Value> values;
  const auto addOperands = [&](ir::Op user) {
    for (const ir::Value operand : user.operands()) values.add(operand);
  };
  const auto addInputs = [&](ir::Op user) {
    addOperands(user);
    std::ranges::for_each(user.nestedOps(), addOperands);
  };
  addInputs(op);
  while (const ir::Value value = values.next()) {
    const ir::Op owner = value.block().parent();
    for (const ir::Op user : value.type().form == Type::Form::buffer ? value.users() : std::vector<ir::Op>()) {
      if (factsOf(user).is(Fact::writes)) addOperands(user);
    }
    if (value.definingOp()) {
      addInputs(value.definingOp());
    } else if (value.block() == entry.regions()[0].blocks()[0]) {
      positions.push_back(value.position());
    } else if (owner.name() == "func.func") {
      for (const ir::Value argument : entry.regions()[0].blocks()[0].arguments()) values.add(argument);
    } else {
      addOperands(owner);
    }
  }
  return positions;
}

std::vector<Branch> branchesOf(ir::Function entry) {
  std::vector<Branch> branches;
  std::unordered_set<void*> seen;
  const auto addBlocks = [&](ir::Op op) {
    for (const ir::Block block : blocksRunBy(op)) {
      if (seen.insert(block.impl()).second) branches.push_back({block, op});
    }
  };
  addBlocks(entry);
  for (size_t next = 0; next < branches.size();) std::ranges::for_each(branches[next++].block.ops(), addBlocks);
  return branches;
}

bool mayBeBypassed(const Branch& branch, const Registry& registry) {
  const OpRow* row = registry.find(branch.chooser.name());
  return row != nullptr && row->facts.is(Fact::appliesToElements);
}

}  // namespace assay
