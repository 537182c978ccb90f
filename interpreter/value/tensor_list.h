// TensorFlow's TensorList: a value, held in a variant, whose items have one element type.
#pragma once

#include <map>

#include "interpreter/value/container.h"

namespace assay {

class TensorList : public Container {
 public:
  // With `none` for the type, the list takes that of its first item.
  TensorList(ElementType type, PartialShape itemShape) : type_(type), itemShape_(std::move(itemShape)) {}

  std::string describe() const override;
  // Takes a time that does not depend on the length.
  bool fits(std::span<const Type> subtypes) const override;

  ElementType type() const { return type_; }
  const PartialShape& itemShape() const { return itemShape_; }
  // An item that was never set is absent.
  const Tensors& items() const { return items_; }
  int64_t size() const { return std::ssize(items_); }

  // A run-time error if items have another element type.
  void requireType(ElementType type) const;

  void resize(int64_t size);
  // The index must be in range. Returns the item that was there.
  Tensor exchange(int64_t index, Tensor item);
  void push(Tensor item);

  int64_t maxSize = -1;  // for tf.TensorListPushBack; -1 if there is none

 private:
  static constexpr int64_t kRankAxis = -1;

  void tally(const Tensor& item, int64_t change);
  bool allHave(int64_t axis, int64_t size) const;

  ElementType type_;
  PartialShape itemShape_;
  Tensors items_;
  int64_t setCount_ = 0;
  // How many items have each size along each axis, and each rank.
  std::map<std::pair<int64_t, int64_t>, int64_t> sizeCounts_;
};

// A variant that holds a list of these items.
Tensor makeList(ElementType type, PartialShape itemShape, Tensors items);

}  // namespace assay
