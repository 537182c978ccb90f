#include "interpreter/ops/tf/state/resources.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "interpreter/exec/code.h"
#include "interpreter/value/cause.h"

namespace assay {
namespace {

struct NamedResources {
  std::map<std::tuple<std::string, std::string, const void*>, Handle> handles;
};

Variable* plainVariable(const Tensor& handle) { return dynamic_cast<Variable*>(handle.handle().get()); }
VariableView& viewOf(const Tensor& handle) { return handle.object<VariableView>("a variable"); }

}  // namespace

ResourceName ResourceName::of(OpView& op) { return {op.attr("container", ""), op.attr("shared_name", "")}; }

ResourceName ResourceName::privateUnlessShared(OpView& op) {
  ResourceName name = of(op);
  if (name.name.empty()) name.owner = op.op().impl();
  return name;
}

Handle& resourceNamed(Context& context, const ResourceName& name) {
  const std::string container = name.container.empty() ? "localhost" : name.container;
  return context.state<NamedResources>().handles[{container, name.name, name.owner}];
}

Tensor handleAsDeclared(const Type& declared, const Handle& object) {
  Tensor handle(dtype::resource, declared.shape && declared.shape->size() == 1 ? Shape{2} : Shape{});
  std::ranges::fill(handle.mutableElements<Handle>(), object);
  return handle;
}

void DeclaredHandle::check(Context& context, const Tensor& handle) const {
  if (conforms(handle, *type_)) return;
  contradict(context, op_, "operand 0", concat("now ", describe(handle), ", but is declared ", *type_));
}

bool isInitialized(const Tensor& handle) {
  const Variable* variable = plainVariable(handle);
  return variable != nullptr ? static_cast<bool>(variable->value) : viewOf(handle).initialized();
}

Tensor readVariable(const Tensor& handle) {
  const Variable* variable = plainVariable(handle);
  return variable != nullptr ? variable->read() : viewOf(handle).read();
}

void writeVariable(const Tensor& handle, Tensor value) {
  // Variables that held each other could form cycles and chains without bound.
  if (value.type() == dtype::resource) unsupported("a variable that holds resource handles is not supported");
  if (Variable* variable = plainVariable(handle)) {
    variable->value = std::move(value);
    variable->unspecified = false;
  } else {
    viewOf(handle).write(std::move(value));
  }
}

void updateVariable(const Tensor& handle, const std::function<Tensor(Tensor)>& change) {
  Tensor value = readVariable(handle);
  Variable* variable = plainVariable(handle);
  if (variable == nullptr) return writeVariable(handle, change(std::move(value)));
  const ElementType type = value.type();
  const Shape shape = value.shape();
  variable->value = {};
  try {
    variable->value = change(std::move(value));
  } catch (const Error&) {
    // The value is lost, which shows only if a dataset ignores the error.
    variable->value = Tensor(type, shape);
    variable->value.markUnspecified();
    throw;
  }
}

void requireVariableType(const Tensor& value, ElementType type) {
  require(value.type() == type, "the variable holds ", value.type(), ", not ", type);
}

void addWithReferenceTwin(Registry& ops, std::string resourceName, std::string referenceName, const Binder& binder,
                          const OpFacts& facts, uint64_t references) {
  const Registry::Shared all(ops, Fact::variable | Fact::writes | facts);
  ops.add(std::move(resourceName), binder, {.types = kResource});
  const auto twin = [binder](OpView& op) -> Kernel {
    verify(op.operandType(0).form == Type::Form::reference, "operand 0 must be a reference, not ", op.operandType(0));
    const Kernel update = binder(op);
    update.verifyOperandCount(op.operandCount());
    return [update](Context& context, Tensors operands) {
      Tensor reference = operands[0];
      update.run(context, std::move(operands), 0);
      return reference;
    };
  };
  ops.add(std::move(referenceName), twin, {.references = references});
}

void failOutOfRange(std::string_view reason) {
  throwError(ErrorKind::runtime, Cause::endOfSequence, {"out of range: ", reason});
}

bool isOutOfRange(const Error& error) { return error.cause == Cause::endOfSequence; }

}  // namespace assay
