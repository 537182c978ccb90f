// Optionals: variants that hold the components of one element, or nothing.
#include "interpreter/value/optional.h"

#include "interpreter/ops/tf/data/kernel.h"

namespace assay {
namespace {

const Optional& optionalIn(const Tensor& variant) { return variantObject<Optional>(variant, "an optional"); }

Tensor hasValue(const Tensor& optional) { return Tensor::scalar(optionalIn(optional).components.has_value()); }

Kernel getValue(OpView& op) {
  return [spec = declaredElement(op), count = op.resultCount()](Context& context, const Tensor& optional) {
    const std::optional<Tensors>& components = optionalIn(optional).components;
    if (!components) fail("the optional has no value");
    require(components->size() == count, "the optional has ", counted(components->size(), "component"), ", not ",
            count);
    spec.check(context, *components);
    return *components;
  };
}

}  // namespace

void addTfOptional(Registry& ops) {
  const Registry::Shared all(ops, Fact::optional);
  ops.add("tf.OptionalFromValue", [](Tensors components) { return makeOptional(std::move(components)); });
  ops.add("tf.OptionalGetValue", getValue, {.types = kVariant}, givesContent(0));
  ops.add("tf.OptionalHasValue", hasValue, {.types = kVariant});
  ops.add("tf.OptionalNone", [] { return makeOptional(std::nullopt); });
}

}  // namespace assay
