// Tensor maps. They are values, as lists are.
#include "interpreter/value/tensor_map.h"

#include "interpreter/exec/registry.h"
#include "interpreter/math/rows.h"

namespace assay {
namespace {

const TensorMap& mapIn(const Tensor& variant) { return variantObject<TensorMap>(variant, "a map"); }

Tensor insert(Tensor map, const Tensor& key, Tensor value) {
  ownedObject<TensorMap>(map, "a map").assign(key, std::move(value));
  return map;
}

Tensor erase(Tensor map, const Tensor& key) {
  require(ownedObject<TensorMap>(map, "a map").erase(key), "the key to erase is not in the map");
  return map;
}

Tensor lookup(const Tensor& map, const Tensor& key) {
  const Tensor* value = mapIn(map).find(key);
  if (value == nullptr) fail("the key is not in the map");
  return *value;
}

Tensor hasKey(const Tensor& map, const Tensor& key) { return Tensor::scalar(mapIn(map).find(key) != nullptr); }

Kernel stackKeys(OpView& op) {
  return [type = op.resultType().element](const Tensor& map) {
    Tensors keys;
    for (const TensorMap::Entry& entry : mapIn(map).entries()) keys.push_back(entry.key);
    require(!keys.empty(), "cannot stack the keys of an empty map");
    Tensor stacked = math::fromRows(type, keys[0].shape(), keys);
    if (keys.size() > 1) stacked.markUnspecified();
    return stacked;
  };
}

}  // namespace

void addTfTensorMap(Registry& ops) {
  const Registry::Shared all(ops, Fact::map);
  constexpr OpTraits kMap{.types = kVariant};
  ops.add("tf.EmptyTensorMap", [] { return makeVariant(std::make_shared<TensorMap>()); });
  ops.add("tf.TensorMapErase", erase, kMap);
  ops.add("tf.TensorMapHasKey", hasKey, kMap);
  ops.add("tf.TensorMapInsert", insert, kMap);
  ops.add("tf.TensorMapLookup", lookup, kMap);
  ops.add("tf.TensorMapSize", [](const Tensor& map) { return fromScalar(dtype::i32, mapIn(map).size()); }, kMap);
  ops.add("tf.TensorMapStackKeys", stackKeys, kMap);
}

}  // namespace assay
