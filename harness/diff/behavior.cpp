#include "harness/diff/behavior.h"

#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/state/table.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/optional.h"
#include "interpreter/value/tensor_list.h"

namespace assay {

void Behavior::observe(const Observable& name, const Tensor& value, bool optional) {
  using Kind = Observable::Part::Kind;
  if (!value || value.type() == dtype::token) return;
  if (value.type().storage() != Storage::handle) {
    positions_.emplace(name, values.size());
    values.push_back({name, value, optional});
    return;
  }
  if (value.size() == 0) return;
  const Object* object = value.elements<Handle>()[0].get();
  const auto inside = [&](const Observable& inner, Tensor content) {
    addMark(content, object->unspecified ? Mark::free : loosened(value.worstMark()));
    observe(inner, content, optional);
  };
  const auto part = [&](Observable::Part step, Tensor content) {
    Observable inner = name;
    inner.parts.push_back(std::move(step));
    inside(inner, std::move(content));
  };
  const auto parts = [&](Kind kind, const Tensors& contents) {
    part({Kind::size}, Tensor::scalar<int64_t>(std::ssize(contents)));
    for (size_t i = 0; i < contents.size(); ++i) part({kind, i}, contents[i]);
  };
  if (const auto* variable = dynamic_cast<const Variable*>(object)) {
    // A variable that holds a handle may hold its own.
    if (variable->value.type() != dtype::resource) inside(name, variable->value);
  } else if (const auto* tuple = dynamic_cast<const Tuple*>(object)) {
    parts(Kind::member, tuple->members);
  } else if (const auto* list = dynamic_cast<const TensorList*>(object)) {
    parts(Kind::item, list->items());
  } else if (const auto* maybe = dynamic_cast<const Optional*>(object)) {
    parts(Kind::component, maybe->components.value_or(Tensors{}));
  } else if (const auto* table = dynamic_cast<const LookupTable*>(object)) {
    if (!table->initialized()) return;
    const Tensors entries = table->exported();
    part({Kind::size}, Tensor::scalar(table->size()));
    for (int64_t i = 0; i < table->size(); ++i) {
      part({.kind = Kind::entry, .key = literalText(math::itemAlong(entries[0], 0, i))},
           math::itemAlong(entries[1], 0, i));
    }
  } else if (!optional) {
    unseen.push_back(name);
  }
}

Tensor Behavior::find(const Observable& name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? Tensor() : values[found->second].value;
}

}  // namespace assay
