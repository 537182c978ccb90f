// Variables, behind resource handles and behind references.
#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

// The shared name with which TensorFlow asks for a new variable each time.
constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

Tensor newVariable() { return makeResource(std::make_shared<Variable>("(anonymous)")); }

Kernel varHandle(OpView& op) {
  op.ignore({"allowed_devices", "debug_name", "shape"});
  const ResourceName name = ResourceName::of(op);
  if (name.name == kAnonymous) return newVariable;
  return [name](Context& context) { return makeResource(findOrCreate<Variable>(context, name, name.name)); };
}

Kernel referenceVariable(OpView& op) {
  op.ignore({"shape"});
  return [name = ResourceName::privateUnlessShared(op)](Context& context) {
    return Tensor::holding(dtype::reference, findOrCreate<Variable>(context, name, name.name));
  };
}

Kernel temporaryVariable(OpView& op) {
  const auto shape = op.attr<PartialShape>("shape");
  verify(isStatic(shape), "the shape must be static, not ", shapeText(shape));
  return [name = op.attr("var_name", ""), shape = shape.value_or(Shape()), type = op.resultType().element] {
    return Tensor::holding(dtype::reference, std::make_shared<Variable>(name, Tensor(type, shape)));
  };
}

Kernel destroyTemporaryVariable(OpView& op) {
  op.ignore({"var_name"});
  return [](const Tensor& value) { return value; };
}

Kernel read(OpView& op) {
  return [type = op.resultType().element](const Tensor& handle) {
    Tensor value = readVariable(handle);
    requireVariableType(value, type);
    return value;
  };
}

Kernel assignment(OpView& op, bool keepsShape) {
  return [keepsShape, declared = DeclaredHandle(op)](Context& context, const Tensor& handle, Tensor value) {
    if (isInitialized(handle)) {
      const Tensor old = readVariable(handle);
      requireVariableType(old, value.type());
      require(!keepsShape || old.shape() == value.shape(), "cannot assign ", value, " to a variable of ", old);
    } else if (keepsShape && declared.type().form == Type::Form::reference) {
      require(compatible(declared.type().shape, value.shape()), "cannot assign ", value, " to a variable of ",
              declared.type());
    }
    writeVariable(handle, std::move(value));
    declared.check(context, handle);
  };
}

Kernel assign(OpView& op) {
  op.ignore({"use_locking"});
  return assignment(op, op.attr("validate_shape", op.name() == "tf.Assign"));
}

template <math::Combine How>
Kernel assignCombined(OpView& op) {
  op.ignore({"use_locking"});
  verify(op.operandType(1).element.is(kNumeric), "does not take elements of type ", op.operandType(1).element);
  return [](const Tensor& handle, const Tensor& change) {
    updateVariable(handle, [&](Tensor value) {
      requireVariableType(value, change.type());
      math::requireSameShape(value, change);
      return math::scatterRows(std::move(value), Ints{0}, change, change.size(), How);
    });
  };
}

Kernel variableShape(OpView& op) {
  return
      [type = op.resultType().element](const Tensor& handle) { return fromVector(type, readVariable(handle).shape()); };
}

Kernel destroy(OpView& op) {
  return [lenient = op.attr("ignore_lookup_error", true)](const Tensor& handle) {
    auto* variable = dynamic_cast<Variable*>(handle.handle().get());
    if (variable == nullptr) unsupported("destroying a resource other than a variable is not supported");
    require(lenient || variable->value, "the variable '", variable->name, "' does not exist");
    variable->value = {};
  };
}

Kernel countUpTo(OpView& op) {
  return [limit = op.attr<int64_t>("limit")](const Tensor& handle) {
    Tensor before = readVariable(handle);
    const int64_t count = scalarInteger(before);
    if (count >= limit) failOutOfRange(concat("the count has reached its limit of ", limit));
    writeVariable(handle, fromScalar(before.type(), count + 1));
    return before;
  };
}

Tensor initialized(const Tensor& handle) { return Tensor::scalar(isInitialized(handle)); }

// Ops run one at a time, so a lock has nothing to exclude.
struct Mutex : Object {
  std::string describe() const override { return "mutex"; }
};

Kernel mutex(OpView& op) {
  return [name = ResourceName::of(op)](Context& context) { return makeResource(findOrCreate<Mutex>(context, name)); };
}

}  // namespace

void addTfVariable(Registry& ops) {
  constexpr OpTraits kHandle{.types = kResource};
  constexpr OpTraits kReference{.references = 1};
  const OpFacts names = Fact::variable | Fact::namesResource;
  addWithReferenceTwin(ops, "tf.AssignAddVariableOp", "tf.AssignAdd", assignCombined<math::Combine::add>,
                       Flow::elementwise | takesContent(1));
  addWithReferenceTwin(ops, "tf.AssignSubVariableOp", "tf.AssignSub", assignCombined<math::Combine::subtract>,
                       Flow::elementwise | takesContent(1));
  addWithReferenceTwin(ops, "tf.AssignVariableOp", "tf.Assign", assign, handsOn({1}) | takesContent(1));
  ops.add("tf.ConsumeMutexLock", [](const Tensor& /*lock*/) {}, {.types = kVariant});
  ops.add("tf.CountUpTo", countUpTo, kReference, Fact::variable | Fact::writes);
  ops.add("tf.DestroyResourceOp", destroy, kHandle, Fact::variable | Fact::writes);
  ops.add("tf.DestroyTemporaryVariable", destroyTemporaryVariable, Fact::variable);
  ops.add("tf.DisableCopyOnRead", [](const Tensor& handle) { readVariable(handle); }, kHandle, Fact::variable);
  ops.add("tf.IsVariableInitialized", initialized, kReference, Fact::variable | measures({0}));
  ops.add("tf.MlirLocalVarOp", newVariable, Fact::variable);
  ops.add("tf.MutexLock", [](const Tensor& handle) { return makeVariant(handle.handle()); }, kHandle);
  ops.add("tf.MutexV2", mutex);
  ops.add("tf.ReadVariableOp", read, kHandle, Fact::variable | handsOn({0}) | givesContent(0));
  ops.add("tf.ResourceCountUpTo", countUpTo, kHandle, Fact::variable | Fact::writes);
  ops.add("tf.TemporaryVariable", temporaryVariable, Fact::variable);
  ops.add("tf.VarHandleOp", varHandle, names);
  ops.add("tf.VarIsInitializedOp", initialized, kHandle, Fact::variable | measures({0}));
  ops.add("tf.Variable", referenceVariable, names);
  ops.add("tf.VariableShape", variableShape, kHandle, Fact::variable | measures({0}));
  ops.add("tf.VariableV2", referenceVariable, names);
}

}  // namespace assay
