#include "harness/fuzz/edits.h"

#include <algorithm>

#include "harness/fuzz/generate.h"
#include "harness/inputs/flow.h"
#include "interpreter/ops/builtin.h"

namespace assay::fuzz {
namespace {

ir::Block blockOf(ir::Op op) {
  for (const ir::Region region : op.parent().regions()) {
    for (const ir::Block block : region.blocks()) {
      if (std::ranges::count(block.ops(), op) > 0) return block;
    }
  }
  return {};
}

// Those of this type that are made before the op, in its block or around it.
std::vector<ir::Value> valuesBefore(ir::Op op, const Type& type) {
  std::vector<ir::Value> values;
  for (; op.parent(); op = op.parent()) {
    const ir::Block block = blockOf(op);
    std::ranges::copy(block.arguments(), std::back_inserter(values));
    for (const ir::Op earlier : block.ops()) {
      if (earlier == op) break;
      std::ranges::copy(earlier.results(), std::back_inserter(values));
    }
  }
  std::erase_if(values, [&](ir::Value value) { return value.type().text != type.text; });
  return values;
}

void rewire(ir::Draft& draft, ir::Op op, Random& random) {
  need(!op.operands().empty());
  const int64_t position = random.between(0, std::ssize(op.operands()) - 1);
  const std::vector<ir::Value> others = valuesBefore(op, op.operands()[position].type());
  need(!others.empty());
  draft.setOperand(op, position, random.pick(others));
}

void edit(ir::Draft& draft, ir::Op op, const Stock& stock, Random& random) {
  const int64_t kind = random.between(0, 9);
  if (kind < 3 && !isConstant(op)) return rewire(draft, random.chance(0.2) ? blockOf(op).ops().back() : op, random);
  if (kind < 6 || isConstant(op)) {
    for (const auto& [name, text] : stock.otherAttributes(op, random)) draft.setAttribute(op, name, text);
    return;
  }
  if (kind < 8) return draft.rename(op, stock.otherName(op, random));
  const ir::Op next = random.pick(blockOf(op).ops());
  need(next != op);
  if (op.results().empty() && random.chance(0.5)) return draft.repeat(op, next);
  draft.move(op, next);
}

}  // namespace

std::optional<std::string> edited(const Stock& stock, const Specimen& original, Random& random, bool specials) {
  std::unique_ptr<Specimen> changed;
  for (int attempts = random.pick({2, 4, 8}); attempts > 0; --attempts) {
    const Specimen& base = changed != nullptr ? *changed : original;
    try {
      const std::vector<ir::Op> ops = base.ops();
      need(!ops.empty());
      ir::Draft draft(base.entry());
      edit(draft, random.pick(ops), stock, random);
      auto next = std::make_unique<Specimen>(draft.text(), base.inputs(), base.options());
      if (next->text() != base.text() && isWellDefined(stock.dialect(), next->entry(), next->inputs(), specials))
        changed = std::move(next);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::internal) throw;
    }
  }
  if (changed == nullptr) return std::nullopt;
  ir::CaseAttributes attributes;
  for (const Tensor& input : changed->inputs()) attributes.inputs.emplace_back(attributes.inputs.size(), input);
  return ir::caseText(changed->entry(), attributes);
}

}  // namespace assay::fuzz
