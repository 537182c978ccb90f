#include "harness/fuzz/campaign/traced.h"

#include <algorithm>

#include "harness/inputs/flow.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/slice.h"

namespace assay::fuzz {
namespace {

void addMarks(ir::Op top, Marker marker, Marks& marks, std::set<void*>& seen) {
  if (!seen.insert(top.impl()).second) return;
  std::vector<ir::Op> ops = top.nestedOps();
  ops.push_back(top);
  for (const ir::Op op : ops) {
    if (!isConstant(op) && !factsOf(op).is(Fact::terminator) && op.name() != "func.func") marks.insert(marker(op));
    for (const ir::Attribute& attribute : op.attributes()) {
      const bool isList = attribute.kind() == ir::Attribute::Kind::list;
      for (const ir::Attribute& item : isList ? attribute.as<std::vector<ir::Attribute>>() : std::vector{attribute}) {
        const ir::Op callee = item.kind() == ir::Attribute::Kind::symbol ? op.lookup(item) : ir::Op();
        if (callee) addMarks(callee, marker, marks, seen);
      }
    }
  }
}

}  // namespace

Marks marksOf(ir::Op op, Marker marker) {
  Marks marks;
  std::set<void*> seen;
  addMarks(op, marker, marks, seen);
  return marks;
}

Traced::Traced(ir::Function entry, Tensors inputs, const RunOptions& options)
    : specimen_(ir::standaloneText(entry), std::move(inputs), options), ops_(ir::straightLine(specimen_.entry())) {
  std::erase_if(ops_, isConstant);
}

Marks Traced::marks(Marker marker) const { return marksOf(specimen_.entry(), marker); }

std::optional<std::string> Traced::only(const std::function<bool(ir::Op)>& stays) const {
  std::vector<ir::Op> kept;
  const auto isKept = [&](ir::Op op) { return std::ranges::count(kept, op) > 0; };
  const auto isAtHand = [&](ir::Value value) { return specimen_.traced(value) || isKept(value.definingOp()); };
  for (const ir::Op op : ops_) {
    if (stays(op) && std::ranges::all_of(op.operands(), isAtHand)) kept.push_back(op);
  }
  std::vector<ir::Value> results;
  for (const ir::Op op : kept) {
    for (const ir::Value result : op.results()) {
      if (specimen_.traced(result) && !std::ranges::all_of(result.users(), isKept)) results.push_back(result);
    }
  }
  if (results.empty()) return std::nullopt;
  const ir::Slice slice = ir::slice(specimen_.entry(), kept, results, isConstant);
  ir::CaseAttributes attributes;
  for (const ir::Value input : slice.inputs) {
    if (!specimen_.traced(input)) return std::nullopt;
    attributes.inputs.emplace_back(attributes.inputs.size(), specimen_.traced(input));
  }
  return ir::caseText(slice.entry, attributes);
}

}  // namespace assay::fuzz
