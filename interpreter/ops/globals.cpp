// The global variables of TOSA, of `ml_program`, to which MLIR lowers those, and of IREE's `util`.
#include "interpreter/exec/globals.h"

#include "interpreter/exec/caller_memory.h"
#include "interpreter/exec/registry.h"
#include "interpreter/exec/steering.h"

namespace assay {
namespace {

struct Initialization {
  bool hasBegun = false;
};

class Global {
 public:
  explicit Global(OpView& op) : declaration_(globalNamedBy(op.op())), initial_(initialContentsOf(declaration_)) {
    op.ignore({"global", "name", "is_immutable"});
    for (const ir::Op other : declaration_.parent().regions()[0].blocks()[0].ops()) {
      if (other.attribute("util.initializer")) initializers_.push_back(op.function(ir::Function(other)));
    }
  }

  // Initializers only set variables, so they can wait until one is used.
  const std::shared_ptr<Variable>& in(Context& context) const {
    if (!initializers_.empty() && !std::exchange(context.state<Initialization>().hasBegun, true)) {
      for (const Routine& initializer : initializers_) initializer(context, {});
    }
    const std::shared_ptr<Variable>& variable = variableOf(context, declaration_);
    if (!variable->value && initial_) variable->value = initial_;
    return variable;
  }

 private:
  ir::Op declaration_;
  Tensor initial_;
  std::vector<Routine> initializers_;
};

// A variable that has no value yet is undefined to read in TOSA. Elsewhere it holds anything.
Tensor read(const Variable& variable, const Type& type) {
  if (!variable.value && !isStatic(type.shape)) undefined("the variable @", variable.name, " has not been written");
  Tensor value = variable.value ? variable.value : Tensor(type.element, *type.shape);
  if (variable.unspecified || !variable.value) addMark(value, Mark::free);
  return value;
}

void write(Context& context, Variable& variable, Tensor value) {
  addMark(value, steeringMark(context));
  variable.value = std::move(value);
  variable.unspecified = false;
}

template <bool MustBeWritten>
Kernel load(OpView& op) {
  return [global = Global(op), &type = op.resultType()](Context& context) {
    const Variable& variable = *global.in(context);
    requireDefined(!MustBeWritten || variable.value || variable.unspecified, "the variable @", variable.name,
                   " has not been written");
    return read(variable, type);
  };
}

Kernel store(OpView& op) {
  return
      [global = Global(op)](Context& context, Tensor value) { write(context, *global.in(context), std::move(value)); };
}

Kernel address(OpView& op) {
  return [global = Global(op)](Context& context) { return Tensor::holding(dtype::resource, global.in(context)); };
}

Kernel loadIndirect(OpView& op) {
  return [&type = op.resultType()](const Tensor& pointer) { return read(pointer.object<Variable>("a global"), type); };
}

void storeIndirect(Context& context, Tensor value, const Tensor& pointer) {
  write(context, pointer.object<Variable>("a global"), std::move(value));
}

}  // namespace

void addGlobals(Registry& ops) {
  const OpFacts stores = Flow::forwarding | Fact::namesResource | Fact::writes;
  ops.add("ml_program.global_load", load<false>);
  ops.add("ml_program.global_load_const", load<false>);
  ops.add("ml_program.global_store", store, stores);
  ops.add("tosa.variable_read", load<true>);
  ops.add("tosa.variable_write", store, stores);
  ops.add("util.global.address", address, Fact::variable | Fact::namesResource);
  ops.add("util.global.load", load<false>);
  ops.add("util.global.load.indirect", loadIndirect, Fact::variable | handsOn({0}) | givesContent(0));
  ops.add("util.global.store", store, stores);
  ops.add("util.global.store.indirect", storeIndirect, Fact::variable | Fact::writes | handsOn({0}) | takesContent(0));
}

}  // namespace assay
