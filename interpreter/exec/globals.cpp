#include "interpreter/exec/globals.h"

#include <unordered_map>

#include "interpreter/value/marks.h"

namespace assay {
namespace {

struct Variables {
  std::unordered_map<void*, std::shared_ptr<Variable>> byDeclaration;
};

}  // namespace

ir::Op globalNamedBy(ir::Op op) {
  const ir::Attribute symbol = op.attribute("global") ? op.attribute("global") : op.attribute("name");
  const auto name = symbol.as<std::string>();
  const ir::Op declaration = op.lookup(symbol);
  verify(declaration && declaration.dialect() == op.dialect(), "the module declares no variable @", name);
  return declaration;
}

const std::shared_ptr<Variable>& variableOf(Context& context, ir::Op declaration) {
  std::shared_ptr<Variable>& variable = context.state<Variables>().byDeclaration[declaration.impl()];
  if (variable == nullptr) variable = std::make_shared<Variable>(declaration.attribute("sym_name").as<std::string>());
  return variable;
}

std::map<std::string, Tensor> valuesOfVariables(Context& context) {
  std::map<std::string, Tensor> values;
  for (const auto& [declaration, variable] : context.state<Variables>().byDeclaration) {
    if (!variable->value) continue;
    Tensor& value = values[variable->name] = variable->value;
    if (variable->unspecified) addMark(value, Mark::free);
  }
  return values;
}

}  // namespace assay
