#include "interpreter/ops/tf/containers/variant_arithmetic.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/math/rows.h"
#include "interpreter/value/optional.h"
#include "interpreter/value/tensor_list.h"
#include "interpreter/value/tensor_map.h"

namespace assay {
namespace {

Tensor sum(const TensorList& a, const TensorList& b) {
  a.requireType(b.type());
  require(a.size() == b.size(), "cannot add lists of ", a.size(), " and ", b.size(), " items");
  Tensors items(a.size());
  std::ranges::transform(a.items(), b.items(), items.begin(), [](const Tensor& x, const Tensor& y) {
    if (x && y) return addValues(x, y);
    return x ? x : y;
  });
  return makeList(a.type(), math::mergeShapes(a.itemShape(), b.itemShape()), std::move(items));
}

Tensor sum(const Optional& a, const Optional& b) {
  if (!a.components && !b.components) return makeOptional(std::nullopt);
  if (!a.components || !b.components || a.components->size() != b.components->size()) {
    fail("cannot add an ", a.describe(), " and an ", b.describe());
  }
  Tensors components(a.components->size());
  std::ranges::transform(*a.components, *b.components, components.begin(), addValues);
  return makeOptional(std::move(components));
}

Tensor sum(const TensorMap& a, const TensorMap& b) {
  auto result = std::make_shared<TensorMap>(a);
  for (const auto& [key, value] : b.entries()) {
    const Tensor* other = a.find(key);
    result->assign(key, other != nullptr ? addValues(*other, value) : value);
  }
  return makeVariant(std::move(result));
}

template <class T>
Tensor sumIfBoth(const Handle& a, const Handle& b) {
  const auto* x = dynamic_cast<const T*>(a.get());
  const auto* y = dynamic_cast<const T*>(b.get());
  return x != nullptr && y != nullptr ? sum(*x, *y) : Tensor();
}

Handle addObjects(const Handle& a, const Handle& b) {
  for (const auto add : {sumIfBoth<TensorList>, sumIfBoth<Optional>, sumIfBoth<TensorMap>}) {
    if (const Tensor result = add(a, b)) return result.handle();
  }
  fail("only two lists, two optionals or two maps can be added");
}

Tensors zerosLikeEach(Tensors values) {
  for (Tensor& value : values) value = value ? zerosLike(value) : value;
  return values;
}

Handle zeroObject(const Handle& object) {
  if (const auto* list = dynamic_cast<const TensorList*>(object.get())) {
    return makeList(list->type(), list->itemShape(), zerosLikeEach(list->items())).handle();
  }
  if (const auto* optional = dynamic_cast<const Optional*>(object.get())) {
    return optional->components ? makeOptional(zerosLikeEach(*optional->components)).handle() : object;
  }
  require(dynamic_cast<const TensorMap*>(object.get()) != nullptr, "only a list, an optional or a map has a zero");
  return std::make_shared<TensorMap>();
}

}  // namespace

Tensor addValues(const Tensor& a, const Tensor& b) {
  require(a.type() == b.type() && a.type().is(kNumeric | kVariant), "cannot add ", a, " and ", b);
  math::requireSameShape(a, b);
  if (a.type() != dtype::variant) return math::scatterRows(a, Ints{0}, b, b.size(), math::Combine::add);
  Tensor result(a.type(), a.shape());
  std::ranges::transform(a.elements<Handle>(), b.elements<Handle>(), result.mutableElements<Handle>().begin(),
                         addObjects);
  return result;
}

Tensor zerosLike(const Tensor& value) {
  Tensor result(value.type(), value.shape());
  if (value.type() == dtype::variant) {
    std::ranges::transform(value.elements<Handle>(), result.mutableElements<Handle>().begin(), zeroObject);
  }
  return result;
}

}  // namespace assay
