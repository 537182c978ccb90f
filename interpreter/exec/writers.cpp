#include "interpreter/exec/writers.h"

#include <algorithm>
#include <unordered_set>

#include "interpreter/exec/callees.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/ir/memory_effects.h"

namespace assay {
namespace {

bool isHandle(ir::Value value) {
  const Type& type = value.type();
  return type.element == dtype::resource || type.form == Type::Form::reference || type.form == Type::Form::buffer;
}

bool isWithin(ir::Op inner, ir::Op outer) {
  while (inner && inner != outer) inner = inner.parent();
  return static_cast<bool>(inner);
}

// The op itself and the functions that it names: whatever has regions that it may run.
std::vector<ir::Op> bodiesOf(ir::Op op) {
  std::vector<ir::Op> bodies{op};
  for (const ir::Function function : calleesOf(op)) bodies.push_back(function);
  return bodies;
}

std::vector<ir::Op> opsRunBy(ir::Op op) {
  std::vector<ir::Op> ops;
  std::vector<ir::Op> pending = bodiesOf(op);
  std::unordered_set<void*> seen;
  while (!pending.empty()) {
    const ir::Op body = pending.back();
    pending.pop_back();
    if (!seen.insert(body.impl()).second) continue;
    for (const ir::Op inner : body.nestedOps()) {
      ops.push_back(inner);
      std::ranges::copy(calleesOf(inner), std::back_inserter(pending));
    }
  }
  return ops;
}

// The values that may be the same handle after this use. Operands line up with block arguments from the end.
std::vector<ir::Value> aliasesThrough(ir::Op user, ir::Value handle, bool leaves) {
  const std::vector<ir::Value> operands = user.operands();
  std::vector<ir::Value> aliases = leaves ? user.results() : std::vector<ir::Value>();
  if (aliases.size() == operands.size() && !aliases.empty())
    aliases = {aliases[std::ranges::find(operands, handle) - operands.begin()]};
  for (const ir::Op body : bodiesOf(user)) {
    for (const ir::Region region : body.regions()) {
      const std::vector<ir::Block> blocks = region.blocks();
      const std::vector<ir::Value> arguments = blocks.empty() ? std::vector<ir::Value>() : blocks[0].arguments();
      for (size_t back = 1; back <= std::min(operands.size(), arguments.size()); ++back) {
        if (operands[operands.size() - back] == handle) aliases.push_back(arguments[arguments.size() - back]);
      }
    }
  }
  for (const ir::Block successor : user.successors())
    std::ranges::copy(successor.arguments(), std::back_inserter(aliases));
  return aliases;
}

}  // namespace

bool mayWrite(const Registry& registry, ir::Op op, ir::Value handle) {
  std::vector<ir::Value> pending{handle};
  std::unordered_set<void*> seen;
  const bool isOutside = !isWithin(handle.block().parent(), op) && isWithin(op, handle.block().parent());
  while (!pending.empty()) {
    const ir::Value value = pending.back();
    pending.pop_back();
    if (!isHandle(value) || !seen.insert(value.impl()).second) continue;
    for (const ir::Op user : value.users()) {
      if (value == handle && isOutside && !isWithin(user, op)) continue;
      const OpFacts facts = factsOf(registry, user);
      if (facts.is(Fact::writes) && (!facts.is(Fact::buffer) || ir::mayWriteTo(user, value))) return true;
      std::ranges::copy(aliasesThrough(user, value, user != op), std::back_inserter(pending));
      if (facts.is(Fact::terminator) && user.parent() != op)
        std::ranges::copy(user.parent().results(), std::back_inserter(pending));
    }
  }
  return false;
}

bool holdsWriter(const Registry& registry, ir::Op op) {
  return std::ranges::any_of(opsRunBy(op), [&](ir::Op inner) { return factsOf(registry, inner).is(Fact::writes); });
}

std::vector<ir::Op> writersOfGlobals(const Registry& registry, ir::Op op) {
  std::vector<ir::Op> writers = opsRunBy(op);
  std::erase_if(writers, [&](ir::Op inner) {
    const OpFacts facts = factsOf(registry, inner);
    return !facts.is(Fact::namesResource) || !facts.is(Fact::writes);
  });
  return writers;
}

std::vector<ir::Op> namersOfWritten(const Registry& registry, ir::Op op) {
  std::vector<ir::Op> namers = opsRunBy(op);
  std::erase_if(namers, [&](ir::Op inner) {
    return !factsOf(registry, inner).is(Fact::namesResource) || !inner.operands().empty() ||
           inner.results().size() != 1 || !mayWrite(registry, op, inner.results()[0]);
  });
  return namers;
}

}  // namespace assay
