#include "harness/inputs/entry.h"

#include <algorithm>

#include "harness/inputs/tokens.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/literal.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/suggestion.h"

namespace assay {
namespace {

constexpr size_t kNamesShown = 10;

std::string namesOf(const std::vector<ir::Function>& functions) {
  std::string names;
  for (size_t i = 0; i < functions.size() && i < kNamesShown; ++i)
    names += concat(i == 0 ? "@" : ", @", functions[i].symbol());
  return functions.size() > kNamesShown ? names + ", ..." : names;
}

// A model's signatures have names apart from their functions'.
bool isExportedAs(std::string_view name, ir::Function function) {
  const ir::Attribute exported = function.attribute("tf_saved_model.exported_names");
  return exported && std::ranges::count(exported.as<std::vector<std::string>>(), name) > 0;
}

Tensor variableHolding(ElementType kind, Tensor value) {
  return Tensor::holding(kind, std::make_shared<Variable>("input", std::move(value)));
}

Tensor adopt(const Tensor& input, const Type& type) {
  if (input.type() == dtype::tuple) {
    Tensors members = input.object<Tuple>("a tuple").members;
    for (size_t i = 0; i < members.size() && i < type.members.size(); ++i)
      members[i] = adopt(members[i], type.members[i]);
    return makeTuple(std::move(members));
  }
  if (input.type().storage() == Storage::handle) return input;
  if (type.form == Type::Form::reference)
    return variableHolding(dtype::reference, adoptElementType(input, type.element));
  if (type.element != dtype::resource) return adoptElementType(input, type.element);
  return variableHolding(dtype::resource, type.members.empty() ? input : adopt(input, type.members[0]));
}

}  // namespace

ir::Function findEntry(const ir::Module& module, std::string_view name) {
  if (name.starts_with('@')) name.remove_prefix(1);
  const std::vector<ir::Function> functions = module.functions();
  const auto refuse = [&](const std::string& message) {
    throw Error(ErrorKind::invalid, message, {module.root().location().file});
  };
  if (functions.empty()) refuse("the program has no function with a body");
  std::vector<ir::Function> candidates = functions;
  std::erase_if(candidates, [&](ir::Function function) { return function.symbol() != (name.empty() ? "main" : name); });
  if (candidates.empty() && !name.empty())
    std::ranges::copy_if(functions, std::back_inserter(candidates), std::bind_front(isExportedAs, name));
  if (candidates.empty() && name.empty())
    std::ranges::copy_if(functions, std::back_inserter(candidates), &ir::Function::isPublic);
  if (candidates.size() == 1) return candidates[0];
  if (!candidates.empty() && candidates[0].symbol() == candidates[1].symbol()) {
    throw Error(ErrorKind::invalid, concat("the symbol @", candidates[0].symbol(), " is defined twice"),
                candidates[1].location());
  }
  std::vector<std::string> names;
  for (const ir::Function function : functions) names.push_back(concat("@", function.symbol()));
  const std::string meant = suggestion(concat("@", name), names);
  refuse(concat("the program has no function @", name.empty() ? "main; choose one with --entry" : name,
                meant.empty() ? ". It has " + namesOf(functions) : meant));
  return {};
}

Tensors declaredInputs(ir::Function entry) {
  Tensors inputs;
  for (const size_t position : inputPositions(builtinOps(), entry)) {
    const ir::Attribute input = entry.argumentAttribute(position, "assay.input");
    inputs.push_back(input ? ir::literalValue(input) : Tensor());
  }
  return inputs;
}

std::optional<Tensors> inputsInAttributes(ir::Function entry) {
  Tensors inputs = declaredInputs(entry);
  if (std::ranges::any_of(inputs, std::logical_not())) return std::nullopt;
  return inputs;
}

std::vector<const Type*> inputTypes(ir::Function entry) {
  const std::vector<const Type*> all = entry.argumentTypes();
  std::vector<const Type*> types;
  for (const size_t position : inputPositions(builtinOps(), entry)) types.push_back(all[position]);
  return types;
}

Tensors adoptInputs(ir::Function entry, Tensors inputs) {
  const std::vector<const Type*> types = inputTypes(entry);
  inputs = withTokens(std::move(inputs), types);
  try {
    verify(inputs.size() == types.size(), "@", entry.symbol(), " takes ", counted(types.size(), "input"), ", got ",
           inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = adopt(inputs[i], *types[i]);
      if (!conforms(inputs[i], *types[i])) {
        const bool isBareList = inputs[i].type() == dtype::tuple && types[i]->element != dtype::tuple;
        invalid("input ", i, " is ", describe(inputs[i]), ", but @", entry.symbol(), " takes ", *types[i],
                isBareList ? "; a tensor is written as in dense<[1, 2]> : tensor<2xi32>" : "");
      }
    }
  } catch (Error& error) {
    error.location = entry.location();
    throw;
  }
  return inputs;
}

}  // namespace assay
