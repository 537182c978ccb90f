// tfr's tensors, lists and attributes.
#include "interpreter/exec/registry.h"
#include "interpreter/ops/tfr/raw_ops.h"
#include "interpreter/ops/tfr/values.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

Kernel cast(OpView& op) {
  return [&type = op.resultType(), rawOps = tfr::RawOps(op)](Context& context, Tensor value) {
    return rawOps.castTo(context, std::move(value), type);
  };
}

Kernel constant(OpView& op) {
  return [value = tfr::valueOf(op.attr<ir::Attribute>("value"))] { return value; };
}

Tensor equal(const Tensor& x, const Tensor& y) {
  return Tensor::scalar(tfr::attributeText(x) == tfr::attributeText(y));
}

Tensor element(const Tensor& list, int64_t index) {
  const Tensors& members = tfr::membersOf(list);
  require(index >= 0 && index < std::ssize(members), "a list of ", members.size(), " has no element ", index);
  return members[index];
}

Tensor elementType(const Tensor& tensor) { return tfr::valueOf(tfr::tensorOf(tensor).type()); }
Tensor length(const Tensor& list) { return fromScalar(dtype::index, std::ssize(tfr::membersOf(list))); }
Tensor shape(const Tensor& tensor) { return fromVector(dtype::index, tfr::tensorOf(tensor).shape()); }

}  // namespace

void addTfrTensors(Registry& ops) {
  ops.add("tfr.build_list", makeTuple);
  ops.add("tfr.cast", cast);
  ops.add("tfr.constant", constant, Fact::constant);
  ops.add("tfr.constant_tensor", tfr::asTensor);
  ops.add("tfr.equal", equal);
  ops.add("tfr.get_element", element);
  ops.add("tfr.get_element_type", elementType);
  ops.add("tfr.get_length", length);
  ops.add("tfr.get_shape", shape);
}

}  // namespace assay
