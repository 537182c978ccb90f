// The resources that a run's handles name, and access to the variables among them.
#pragma once

#include <functional>

#include "interpreter/exec/registry.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/variable_view.h"

namespace assay {

// Handles with the same container and shared name point to the same object.
struct ResourceName {
  // Reads `container` and `shared_name`.
  static ResourceName of(OpView& op);
  // The same, but without a shared name the resource belongs to this op alone.
  static ResourceName privateUnlessShared(OpView& op);

  std::string container;
  std::string name;
  const void* owner = nullptr;
};

// The run's resource of this name, or null. A handle that is stored here lasts to the end of the run.
Handle& resourceNamed(Context& context, const ResourceName& name);

// The same, which is made from the arguments if there is none yet.
template <std::derived_from<Object> T, class... Arguments>
const Handle& findOrCreate(Context& context, const ResourceName& name, const Arguments&... arguments) {
  Handle& handle = resourceNamed(context, name);
  if (handle == nullptr) handle = std::make_shared<T>(arguments...);
  if (dynamic_cast<T*>(handle.get()) == nullptr)
    fail("the name ", quoted(name.name), " is taken: ", handle->describe());
  return handle;
}

// The handle of a stack or tensor array. TensorFlow infers two elements for it and makes a scalar, so either is right.
Tensor handleAsDeclared(const Type& declared, const Handle& object);

// The type of an op's first operand, against which the op holds a resource that it has changed.
class DeclaredHandle {
 public:
  explicit DeclaredHandle(const OpView& op) : type_(&op.operandType(0)), op_(op.op()) {}

  const Type& type() const { return *type_; }
  void check(Context& context, const Tensor& handle) const;

 private:
  const Type* type_;
  ir::Op op_;
};

// These take a resource handle or a reference. Reading an uninitialized variable is a run-time error.
bool isInitialized(const Tensor& handle);
Tensor readVariable(const Tensor& handle);
void writeVariable(const Tensor& handle, Tensor value);
// `change` owns the value, and so can update it in place.
void updateVariable(const Tensor& handle, const std::function<Tensor(Tensor)>& change);

// A run-time error unless a variable's value has the element type that an op expects.
void requireVariableType(const Tensor& value, ElementType type);

// Adds an op whose first operand is a variable, and which returns nothing, under its resource name and under the name
// of its twin that takes a reference and returns it. `references` is as in OpTraits.
void addWithReferenceTwin(Registry& ops, std::string resourceName, std::string referenceName, const Binder& binder,
                          const OpFacts& facts, uint64_t references = 1);

// The error that ends a sequence. A generator or a mapped function that raises it ends its dataset.
[[noreturn]] void failOutOfRange(std::string_view reason);
bool isOutOfRange(const Error& error);

}  // namespace assay
