#include "interpreter/ops/tf/state/table.h"

#include <algorithm>
#include <cstring>

#include "interpreter/math/rows.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

bool sameElements(const Tensor& a, const Tensor& b) {
  if (a.type() == dtype::string) return std::ranges::equal(a.elements<std::string>(), b.elements<std::string>());
  return a.byteSize() == b.byteSize() && std::memcmp(a.data(), b.data(), a.byteSize()) == 0;
}

[[noreturn]] void failUninitialized(const char* use) {
  throwError(ErrorKind::runtime, Cause::uninitialized, {"the table is ", use, " before it is initialized"});
}

// The parts of `x` that its last `rank` axes span.
Tensors split(const Tensor& x, size_t rank) {
  const std::span<const int64_t> shape = x.shape();
  const int64_t count = elementCount(shape.first(shape.size() - rank));
  checkItemCount(count);
  const Tensor rows = x.reshaped(math::joinShapes({count}, shape.last(rank)));
  Tensors parts;
  parts.reserve(count);
  for (int64_t index = 0; index < count; ++index) parts.push_back(math::row(rows, index));
  return parts;
}

}  // namespace

LookupTable::LookupTable(Kind kind, ElementType keyType, ElementType valueType, Shape valueShape, Shape keyShape)
    : kind_(kind),
      keyType_(keyType),
      valueType_(valueType),
      valueShape_(std::move(valueShape)),
      keyShape_(std::move(keyShape)),
      initialized_(kind == Kind::changeable) {}

std::string LookupTable::describe() const {
  return concat("table from ", tensorTypeText(keyShape_, keyType_.name()), " to ",
                tensorTypeText(valueShape_, valueType_.name()));
}

bool LookupTable::fits(std::span<const Type> subtypes) const {
  return subtypes.size() == 2 && subtypes[0].element == keyType_ && compatible(subtypes[0].shape, keyShape_) &&
         subtypes[1].element == valueType_ && compatible(subtypes[1].shape, valueShape_);
}

Tensor LookupTable::find(const Tensor& keys, const Tensor& fallback) const {
  Tensors values = splitKeys(keys);
  const Shape shape = valuesShapeFor(keys);
  require(fallback.type() == valueType_ && (fallback.shape() == valueShape_ || fallback.shape() == shape), fallback,
          " cannot be the default of a ", describe());
  if (!initialized_) failUninitialized("searched");
  const Tensors fallbacks = split(fallback, valueShape_.size());
  // Only a table that TensorFlow keeps in a plain map looks past the first default.
  const bool eachOwn = fallbacks.size() > 1 && kind_ == Kind::changeable && reservedKeys.empty();
  for (size_t index = 0; index < values.size(); ++index) {
    const Tensor* found = contents_.find(values[index]);
    const Mark ofKey = values[index].worstMark();
    values[index] = found != nullptr ? *found : fallbacks[eachOwn ? index : 0];
    addMark(values[index], ofKey);
  }
  return math::fromRows(valueType_, valueShape_, values).reshaped(shape);
}

void LookupTable::fill(const Tensor& keys, const Tensor& values) {
  const Tensors keyList = splitKeys(keys);
  const Tensors valueList = splitValues(keys, values);
  if (kind_ == Kind::fixed && initialized_) {
    require(std::ssize(keyList) == size(), "the table is already initialized, with ", counted(size(), "other key"));
    return;
  }
  TensorMap contents;
  for (size_t index = 0; index < keyList.size(); ++index) {
    const Tensor* earlier = kind_ == Kind::fixed ? contents.find(keyList[index]) : nullptr;
    require(earlier == nullptr || sameElements(*earlier, valueList[index]), "key ", index,
            " repeats an earlier key with another value");
    contents.assign(keyList[index], valueList[index]);
  }
  contents_ = std::move(contents);
  initialized_ = true;
}

void LookupTable::insert(const Tensor& keys, const Tensor& values) {
  require(kind_ == Kind::changeable, "the table cannot be changed");
  const Tensors keyList = splitKeys(keys);
  const Tensors valueList = splitValues(keys, values);
  for (size_t index = 0; index < keyList.size(); ++index) contents_.assign(keyList[index], valueList[index]);
}

void LookupTable::remove(const Tensor& keys) {
  require(kind_ == Kind::changeable, "the table cannot be changed");
  for (const Tensor& key : splitKeys(keys)) contents_.erase(key);
}

Tensors LookupTable::exported() const {
  if (!initialized_) failUninitialized("exported");
  Tensors keys;
  Tensors values;
  for (const auto& [key, value] : contents_.entries()) {
    keys.push_back(key);
    values.push_back(value);
  }
  return {math::fromRows(keyType_, keyShape_, keys), math::fromRows(valueType_, valueShape_, values)};
}

Tensors LookupTable::splitKeys(const Tensor& keys) const {
  const std::span<const int64_t> shape = keys.shape();
  const bool fit = shape.size() >= keyShape_.size() && std::ranges::equal(shape.last(keyShape_.size()), keyShape_);
  if (keys.type() != keyType_ || !fit) fail(keys, " cannot be the keys of a ", describe());
  Tensors parts = split(keys, keyShape_.size());
  for (const Tensor& reserved : reservedKeys) {
    require(std::ranges::none_of(parts, [&](const Tensor& key) { return sameElements(key, reserved); }),
            "one of the keys is the table's mark for empty or deleted buckets");
  }
  return parts;
}

Shape LookupTable::valuesShapeFor(const Tensor& keys) const {
  return math::joinShapes({keys.shape().begin(), keys.shape().end() - std::ssize(keyShape_)}, valueShape_);
}

Tensors LookupTable::splitValues(const Tensor& keys, const Tensor& values) const {
  if (values.type() != valueType_ || values.shape() != valuesShapeFor(keys)) {
    fail(values, " cannot be the values for the keys ", keys, " of a ", describe());
  }
  return split(values, valueShape_.size());
}

Tensor makeTable(const Tensor& keys, const Tensor& values) {
  auto table = std::make_shared<LookupTable>(LookupTable::Kind::fixed, keys.type(), values.type());
  table->fill(keys, values);
  return makeResource(std::move(table));
}

}  // namespace assay
