#include "interpreter/value/objects.h"

#include <algorithm>

#include "interpreter/value/cause.h"
#include "interpreter/value/marks.h"

namespace assay {

std::string Tuple::describe() const {
  std::string text;
  for (const Tensor& member : members) text += (text.empty() ? "" : ", ") + assay::describe(member);
  return "tuple<" + text + ">";
}

bool Tuple::fits(std::span<const Type> subtypes) const { return std::ranges::equal(members, subtypes, conforms); }

Tensor makeTuple(Tensors members) { return Tensor::holding(dtype::tuple, std::make_shared<Tuple>(std::move(members))); }

std::string Variable::describe() const { return value ? concat("variable of ", value) : "uninitialized variable"; }

bool Variable::fits(std::span<const Type> subtypes) const {
  return !value || (subtypes.size() == 1 && conforms(value, subtypes[0]));
}

const Tensor& Variable::read() const {
  if (!value)
    throwError(ErrorKind::runtime, Cause::uninitialized, {"the variable '", name, "' is read while uninitialized"});
  return value;
}

Tensor readReference(const Tensor& reference) {
  Tensor current = reference.object<Variable>("a variable").read();
  addMark(current, reference.worstMark());
  return current;
}

}  // namespace assay
