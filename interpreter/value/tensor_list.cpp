#include "interpreter/value/tensor_list.h"

#include <algorithm>
#include <utility>

namespace assay {

std::string TensorList::describe() const {
  const auto isSet = [](const Tensor& item) { return static_cast<bool>(item); };
  const auto first = std::ranges::find_if(items_, isSet);
  if (first == items_.end()) return concat("list of ", size(), " ", tensorTypeText(itemShape_, type_.name()));
  PartialShape common;
  if (allHave(kRankAxis, first->rank())) {
    common = first->shape();
    for (int64_t axis = 0; axis < first->rank(); ++axis) {
      if (!allHave(axis, first->dim(axis))) (*common)[axis] = kDynamic;
    }
  }
  return concat("list of ", size(), " ", tensorTypeText(common, type_.name()));
}

bool TensorList::fits(std::span<const Type> subtypes) const {
  if (subtypes.size() != 1) return false;
  const Type& item = subtypes[0];
  if ((type_ != dtype::none && type_ != item.element) || !compatible(itemShape_, item.shape)) return false;
  if (!item.shape) return true;
  for (int64_t axis = 0; const int64_t size : *item.shape) {
    if (size != kDynamic && !allHave(axis, size)) return false;
    ++axis;
  }
  return allHave(kRankAxis, std::ssize(*item.shape));
}

void TensorList::requireType(ElementType type) const {
  require(type_ == type || type_ == dtype::none, "the list holds ", type_, ", not ", type);
}

void TensorList::resize(int64_t size) {
  checkItemCount(size);
  for (int64_t index = size; index < this->size(); ++index) tally(items_[index], -1);
  items_.resize(size);
}

Tensor TensorList::exchange(int64_t index, Tensor item) {
  if (item) {
    requireType(item.type());
    noteHeld(item);
    type_ = item.type();
  }
  tally(item, 1);
  tally(items_[index], -1);
  return std::exchange(items_[index], std::move(item));
}

void TensorList::push(Tensor item) {
  resize(size() + 1);
  exchange(size() - 1, std::move(item));
}

void TensorList::tally(const Tensor& item, int64_t change) {
  if (!item) return;
  setCount_ += change;
  for (int64_t axis = kRankAxis; axis < item.rank(); ++axis) {
    const auto entry = sizeCounts_.try_emplace({axis, axis == kRankAxis ? item.rank() : item.dim(axis)}).first;
    entry->second += change;
    if (entry->second == 0) sizeCounts_.erase(entry);
  }
}

bool TensorList::allHave(int64_t axis, int64_t size) const {
  const auto entry = sizeCounts_.find({axis, size});
  return (entry == sizeCounts_.end() ? 0 : entry->second) == setCount_;
}

Tensor makeList(ElementType type, PartialShape itemShape, Tensors items) {
  auto list = std::make_shared<TensorList>(type, std::move(itemShape));
  for (Tensor& item : items) list->push(std::move(item));
  return makeVariant(std::move(list));
}

}  // namespace assay
