// The tf_saved_model dialect: a module's globals are bound to arguments, and its initializers run before the entry.
#include <algorithm>

#include "interpreter/exec/program.h"
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

constexpr std::string_view kBoundInput = "tf_saved_model.bound_input";
constexpr std::string_view kInitializer = "tf_saved_model.session_initializer";

bool isBound(ir::Function function, size_t argument) {
  return static_cast<bool>(function.argumentAttribute(argument, kBoundInput));
}

// An asset is the name of a file, which a loader would prefix with the model's folder.
Tensor assetName(ir::Op asset) {
  Tensor name = Tensor::scalar(asset.attribute("filename").as<std::string>());
  name.markUnspecified();
  return name;
}

Tensor boundValue(Context& context, ir::Function function, size_t argument) {
  const ir::Attribute symbol = function.argumentAttribute(argument, kBoundInput);
  const ir::Op global = function.lookup(symbol);
  if (global && global.name() == "tf_saved_model.asset") return assetName(global);
  if (!global || global.name() != "tf_saved_model.global_tensor") {
    invalid("argument ", argument, " of @", function.symbol(), " is bound to ", symbol.text(),
            ", which is not a global");
  }
  // TensorFlow's passes replace such an argument with a VarHandleOp whose shared name is the global's.
  Handle& variable = resourceNamed(context, {.name = symbol.as<std::string>()});
  if (variable == nullptr) {
    const ir::Attribute value = global.attribute("value");
    variable = std::make_shared<Variable>(symbol.as<std::string>(), value ? value.as<Tensor>() : Tensor());
  }
  const Tensor handle = makeResource(variable);
  return function.argumentTypes()[argument]->element == dtype::resource ? handle : readVariable(handle);
}

// Puts the bound values among the inputs, unless the caller gave every argument.
void bindArguments(Context& context, ir::Function function, Tensors& inputs) {
  const size_t count = function.argumentTypes().size();
  if (inputs.size() == count) return;
  for (size_t i = 0; i < count && i <= inputs.size(); ++i) {
    if (isBound(function, i)) inputs.insert(inputs.begin() + static_cast<int64_t>(i), boundValue(context, function, i));
  }
}

// Those that restore variables come first.
std::vector<ir::Function> initializersOf(ir::Op module) {
  std::vector<ir::Function> initializers;
  if (!module.lookup(kInitializer)) return initializers;
  for (const ir::Op op : module.regions().at(0).blocks().at(0).ops()) {
    if (op.name() != kInitializer) continue;
    const ir::Attribute single = op.attribute("initializer");
    for (const ir::Attribute& symbol :
         single ? std::vector{single} : op.attribute("initializers").as<std::vector<ir::Attribute>>()) {
      const ir::Op function = op.lookup(symbol);
      if (!function) invalid("the module has no initializer ", symbol.text());
      initializers.emplace_back(function);
    }
  }
  std::ranges::stable_partition(initializers, [](ir::Function function) {
    const ir::Attribute type = function.attribute("tf_saved_model.initializer_type");
    return type && type.as<std::string>() == "restore_op";
  });
  return initializers;
}

void startSession(Program& program, Context& context, ir::Function entry, Tensors& inputs) {
  for (const ir::Function initializer : initializersOf(entry.parent())) {
    if (initializer == entry) break;
    if (!inputPositions(program.registry(), initializer).empty()) {
      unsupported("the initializer @", initializer.symbol(), " takes inputs, which only a loader of files has");
    }
    Tensors arguments;
    bindArguments(context, initializer, arguments);
    program.routine(initializer)(context, std::move(arguments));
  }
  bindArguments(context, entry, inputs);
}

}  // namespace

void addTfSavedModel(Registry& ops) { ops.addHooks({.binds = isBound, .beforeEntry = startSession}); }

}  // namespace assay
