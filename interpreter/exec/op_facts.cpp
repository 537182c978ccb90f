#include "interpreter/exec/op_facts.h"

#include "interpreter/exec/registry.h"
#include "interpreter/ir/composite.h"

namespace assay {

OpFacts factsOf(const Registry& registry, ir::Op op) {
  const OpRow* row = ir::definitionOf(op) ? nullptr : registry.find(op.name());
  if (row == nullptr) return {};
  if (row->facts.refine == nullptr) return row->facts;
  try {
    return row->facts | row->facts.refine(op);
  } catch (const Error&) {
    return row->facts;
  }
}

ir::Function calleeOf(const Registry& registry, ir::Op op) {
  const char* attribute = factsOf(registry, op).callee;
  const ir::Attribute symbol = attribute != nullptr ? op.attribute(attribute) : ir::Attribute();
  const ir::Op callee = symbol ? op.lookup(symbol) : ir::Op();
  return callee && callee.name() == "func.func" ? ir::Function(callee) : ir::Function();
}

std::vector<ir::Value> operandsIn(OperandSet set, ir::Op op) {
  const std::vector<ir::Value> operands = op.operands();
  std::vector<ir::Value> chosen;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (set.contains(i, operands.size())) chosen.push_back(operands[i]);
  }
  return chosen;
}

ir::Value contentOf(OpFacts::Content content, ir::Op op) {
  const std::vector<ir::Value> values = content.isResult ? op.results() : op.operands();
  const bool exists = content.layout != OpFacts::Content::none && content.position < values.size();
  return exists ? values[content.position] : ir::Value();
}

}  // namespace assay
