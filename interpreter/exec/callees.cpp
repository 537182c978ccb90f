#include "interpreter/exec/callees.h"

namespace assay {
namespace {

void addCallees(ir::Op op, const ir::Attribute& attribute, std::vector<ir::Function>& callees) {
  using Kind = ir::Attribute::Kind;
  if (attribute.kind() == Kind::list) {
    for (const ir::Attribute& item : attribute.as<std::vector<ir::Attribute>>()) addCallees(op, item, callees);
  } else if (attribute.kind() == Kind::symbol) {
    const ir::Op callee = op.lookup(attribute);
    if (callee && callee.name() == "func.func" && ir::Function(callee).hasBody()) callees.emplace_back(callee);
  }
}

}  // namespace

std::vector<ir::Function> calleesOf(ir::Op op) {
  std::vector<ir::Function> callees;
  for (const ir::Attribute& attribute : op.attributes()) addCallees(op, attribute, callees);
  return callees;
}

}  // namespace assay
