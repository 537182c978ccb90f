#include "interpreter/exec/globals.h"

#include <unordered_map>

namespace assay {
namespace {

struct Globals {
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
  std::shared_ptr<Variable>& variable = context.state<Globals>().byDeclaration[declaration.impl()];
  if (variable == nullptr) variable = std::make_shared<Variable>(declaration.attribute("sym_name").as<std::string>());
  return variable;
}

}  // namespace assay
