#include "harness/diff/outcome.h"

#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/state/table.h"
#include "interpreter/value/literal.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/optional.h"
#include "interpreter/value/tensor_list.h"

namespace assay {

void Outcome::observe(const std::string& label, const Tensor& value, bool optional) {
  if (!value || value.type() == dtype::token) return;
  if (value.type().storage() != Storage::handle) {
    positions_.emplace(label, values.size());
    values.push_back({label, value, optional});
    return;
  }
  if (value.size() == 0) return;
  const Object* object = value.elements<Handle>()[0].get();
  const auto part = [&](const std::string& partLabel, Tensor content) {
    if (value.unspecified() || object->unspecified) content.markUnspecified();
    observe(partLabel, content, optional);
  };
  const auto parts = [&](const char* noun, const Tensors& contents) {
    part(concat("the size of ", label), Tensor::scalar<int64_t>(std::ssize(contents)));
    for (size_t i = 0; i < contents.size(); ++i) part(concat(noun, " ", i, " of ", label), contents[i]);
  };
  if (const auto* variable = dynamic_cast<const Variable*>(object)) {
    // A variable that holds a handle may hold its own.
    if (variable->value.type() != dtype::resource) part(label, variable->value);
  } else if (const auto* tuple = dynamic_cast<const Tuple*>(object)) {
    parts("member", tuple->members);
  } else if (const auto* list = dynamic_cast<const TensorList*>(object)) {
    parts("item", list->items());
  } else if (const auto* maybe = dynamic_cast<const Optional*>(object)) {
    parts("component", maybe->components.value_or(Tensors{}));
  } else if (const auto* table = dynamic_cast<const LookupTable*>(object)) {
    if (!table->initialized()) return;
    const Tensors entries = table->exported();
    part(concat("the size of ", label), Tensor::scalar(table->size()));
    for (int64_t i = 0; i < table->size(); ++i) {
      part(concat("the entry ", literalText(math::itemAlong(entries[0], 0, i)), " of ", label),
           math::itemAlong(entries[1], 0, i));
    }
  } else if (!optional) {
    unseen.push_back(label);
  }
}

Tensor Outcome::find(const std::string& label) const {
  const auto found = positions_.find(label);
  return found == positions_.end() ? Tensor() : values[found->second].value;
}

}  // namespace assay
