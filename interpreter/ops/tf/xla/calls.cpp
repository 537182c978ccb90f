// Calls of functions that a compiler would take over, which here run as they are.
#include <algorithm>

#include <llvm/ADT/StringRef.h>

#include "interpreter/exec/registry.h"
#include "interpreter/ops/tf/control/calling.h"
#include "interpreter/read/embedded.h"
#include "interpreter/read/source.h"

namespace assay {
namespace {

// The constants, the other arguments and the resources come in the callee's order.
Kernel launch(OpView& op) {
  op.ignore({"Nresources", "constants", "resources"});
  return tf::calling(op, op.function("function"), "the callee");
}

Routine embeddedMain(OpView& op, std::string_view attribute) {
  const std::vector<ir::Function> functions =
      ir::embeddedModule(op.op(), concat("<", attribute, ">"), op.attr<std::string>(attribute)).functions();
  const auto entry = std::ranges::find(functions, "main", &ir::Function::symbol);
  verify(entry != functions.end(), attribute, " has no function @main");
  return op.function(*entry);
}

bool isToken(const Type* type) { return type->element == dtype::token; }

// The callee may take the index of the platform, if there are several, and then tokens, which it also returns first.
Kernel callModule(OpView& op) {
  op.ignore(
      {"Sout", "version", "disabled_checks", "function_list", "has_token_input_output", "use_shardy_partitioner"});
  const ir::Attribute entry = op.find("_entry_function");
  const bool isSerialized = !op.attr("module", "").empty();
  if (!isSerialized && !entry) unsupported("has neither a module nor an _entry_function");
  if (!op.attr("dim_args_spec", std::vector<std::string>()).empty()) unsupported("dim_args_spec is not supported");
  const Routine callee = isSerialized ? embeddedMain(op, "module") : op.function(entry);

  Tensors leading;
  const auto platforms = op.attr("platforms", std::vector<std::string>());
  const auto argumentTokens = static_cast<size_t>(std::ranges::count_if(callee.argumentTypes(), isToken));
  if (platforms.size() > 1 && callee.argumentTypes().size() > argumentTokens + op.operandCount()) {
    const auto cpu =
        std::ranges::find_if(platforms, [](llvm::StringRef name) { return name.equals_insensitive("cpu"); });
    require(cpu != platforms.end(), "none of the module's platforms is the CPU");
    leading.push_back(fromScalar(callee.argumentTypes()[0]->element, cpu - platforms.begin()));
  }
  leading.insert(leading.end(), argumentTokens, Tensor(dtype::token));
  const int64_t resultTokens = std::ranges::count_if(callee.resultTypes(), isToken);
  callee.verifySignature("the entry function", leading.size() + op.operandCount(), resultTokens + op.resultCount());
  return [callee, leading, resultTokens](Context& context, Tensors arguments) {
    arguments.insert(arguments.begin(), leading.begin(), leading.end());
    Tensors results = callee(context, std::move(arguments));
    results.erase(results.begin(), results.begin() + resultTokens);
    return results;
  };
}

Kernel passthrough(OpView& op) { return tf::calling(op, embeddedMain(op, "mlir_module"), "@main"); }

Tensors barrier(Tensors operands) { return operands; }

}  // namespace

void addTfXlaCalls(Registry& ops) {
  ops.add("tf.MlirPassthroughOp", passthrough, Flow::forwarding | Fact::readsBits);
  ops.add("tf.XlaCallModule", callModule, Flow::forwarding | Fact::readsBits);
  ops.add("tf.XlaLaunch", launch, calls("function"));
  ops.add("tf.XlaLaunchV2", launch, calls("function"));
  ops.add("tf.XlaOptimizationBarrier", barrier, Flow::forwarding);
}

}  // namespace assay
