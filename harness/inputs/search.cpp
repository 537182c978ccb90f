#include "harness/inputs/search.h"

#include "interpreter/value/objects.h"
#include "harness/inputs/entry.h"

namespace assay {
namespace {

Tensor zeros(const Type& type) {
  if (type.element == dtype::tuple) {
    Tensors members;
    for (const Type& member : type.members) members.push_back(zeros(member));
    return makeTuple(members);
  }
  Shape shape = type.shape.value_or(Shape{2});
  for (int64_t& dimension : shape) dimension = dimension == kDynamic ? 2 : dimension;
  return {type.element, shape};
}

}  // namespace

Tensors generateInputs(ir::Function entry, const RunOptions& /*options*/) {
  Tensors inputs;
  for (const Type* type : inputTypes(entry)) inputs.push_back(zeros(*type));
  return inputs;
}

}  // namespace assay
