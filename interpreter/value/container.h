// The base of objects that hold values, which may be such objects in turn. Freeing or walking them recurses, so their
// nesting is limited.
#pragma once

#include "interpreter/value/type.h"

namespace assay {

class Container : public Object {
 public:
  static constexpr int kMaxNesting = 2000;

  // Call this for each value that the object keeps.
  void noteHeld(const Tensor& value) {
    if (value.type().storage() == Storage::handle) noteHandles(value);
  }

 private:
  void noteHandles(const Tensor& value);

  int nesting_ = 1;
};

// A scalar !tf_type.variant or !tf_type.resource.
inline Tensor makeVariant(Handle object) { return Tensor::holding(dtype::variant, std::move(object)); }
inline Tensor makeResource(Handle object) { return Tensor::holding(dtype::resource, std::move(object)); }

// The object in a scalar variant. `noun` names a T in errors.
template <std::derived_from<Object> T>
T& variantObject(const Tensor& variant, const char* noun) {
  require(variant.rank() == 0, "expected ", noun, ", got ", variant);
  return variant.object<T>(noun);
}

// The same, to be changed: the variant gets a copy of its own first, unless it is the sole owner.
template <std::derived_from<Object> T>
T& ownedObject(Tensor& variant, const char* noun) {
  T& object = variantObject<T>(variant, noun);
  if (variant.ownsObject()) return object;
  variant = makeVariant(std::make_shared<T>(object));
  return static_cast<T&>(*variant.handle());
}

// A limit error unless this many tensors take no more room than the largest tensor may.
void checkItemCount(int64_t count);

}  // namespace assay
