// TensorLists. They are values: an op that changes one copies it, unless it is the last to use it.
#include "interpreter/value/tensor_list.h"

#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rows.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

const TensorList& listIn(const Tensor& variant) { return variantObject<TensorList>(variant, "a list"); }
TensorList& ownedList(Tensor& variant) { return ownedObject<TensorList>(variant, "a list"); }

// A scalar -1 stands for any rank.
PartialShape shapeOperand(const Tensor& operand) {
  Shape shape = integerList(operand);
  if (operand.rank() == 0) {
    require(shape[0] == -1, "an element shape that is a scalar must be -1, got ", shape[0]);
    return std::nullopt;
  }
  require(std::ranges::all_of(shape, [](int64_t size) { return size >= kDynamic; }), shape, " is not a shape");
  return shape;
}

// The element type of a list that an op makes from nothing; `none` if the text does not say.
ElementType declaredItemType(OpView& op) {
  const std::vector<Type>& subtypes = op.resultType().members;
  return subtypes.size() == 1 ? subtypes[0].element : op.attr("element_dtype", dtype::none);
}

void requireItemShape(const PartialShape& itemShape, const Shape& shape) {
  if (!itemShape || compatible(itemShape, shape)) return;
  fail("an item of shape ", shape, " does not fit a list of ", shapeText(itemShape));
}

// The shape of the zeros that stand for unset items: what the list, the op and these items together say.
Shape commonShape(const TensorList& list, const Tensor& hint, std::span<const Tensor> items) {
  PartialShape shape = math::mergeShapes(shapeOperand(hint), list.itemShape());
  for (const Tensor& item : items) {
    if (item && shape != item.shape()) shape = math::mergeShapes(shape, item.shape());
  }
  if (!shape || !isStatic(shape)) fail("no item is set, and their shape is only known as ", shapeText(shape));
  return *shape;
}

void requireIndex(const TensorList& list, int64_t index) {
  require(index >= 0 && index < list.size(), "index ", index, " is outside a list of ", counted(list.size(), "item"));
}

Kernel empty(OpView& op) {
  return [type = declaredItemType(op)](const Tensor& shape, int64_t maxSize) {
    auto list = std::make_shared<TensorList>(type, shapeOperand(shape));
    list->maxSize = maxSize;
    return makeVariant(std::move(list));
  };
}

Tensor reserved(ElementType type, PartialShape itemShape, int64_t size) {
  require(size >= 0, "a list cannot have ", size, " items");
  auto list = std::make_shared<TensorList>(type, std::move(itemShape));
  list->resize(size);
  return makeVariant(std::move(list));
}

Kernel reserve(OpView& op) {
  return [type = declaredItemType(op)](const Tensor& shape, int64_t size) {
    return reserved(type, shapeOperand(shape), size);
  };
}

Tensor fromTensor(const Tensor& rows, const Tensor& shape) {
  const PartialShape itemShape = shapeOperand(shape);
  requireItemShape(itemShape, math::rowShapeOf(rows));
  Tensor result = reserved(rows.type(), itemShape, rows.dim(0));
  TensorList& list = ownedList(result);
  for (int64_t index = 0; index < list.size(); ++index) list.exchange(index, math::row(rows, index));
  return result;
}

Tensor split(const Tensor& rows, const Tensor& shape, const Tensor& lengths) {
  const PartialShape itemShape = shapeOperand(shape);
  if (itemShape) {
    require(!itemShape->empty(), "the items of a split cannot be scalars");
    requireItemShape(Shape(itemShape->begin() + 1, itemShape->end()), math::rowShapeOf(rows));
  }
  math::requireRank(lengths, 1, "the lengths");
  return makeList(rows.type(), itemShape, math::splitRows(rows, integers(lengths)));
}

Tensor scatterInto(Tensor variant, const Tensor& rows, const Tensor& indices) {
  TensorList& list = ownedList(variant);
  list.requireType(rows.type());
  math::requireRank(indices, 1, "the indices");
  require(rows.dim(0) == indices.size(), "cannot scatter ", rows, " to ", counted(indices.size(), "position"));
  for (int64_t row = 0; const int64_t index : integers(indices)) {
    require(index >= 0, "index ", index, " is negative");
    if (index >= list.size()) list.resize(checkedAdd(index, 1));
    list.exchange(index, math::row(rows, row++));
  }
  return variant;
}

Tensor scatter(const Tensor& rows, const Tensor& indices, const Tensor& shape, const Tensor* count) {
  const int64_t size = count != nullptr ? scalarInteger(*count) : -1;
  for (const int64_t index : integers(indices)) {
    require(size == -1 || index < size, "index ", index, " is outside a list of ", size, " items");
  }
  return scatterInto(reserved(rows.type(), shapeOperand(shape), size == -1 ? 0 : size), rows, indices);
}

Tensor pushBack(Tensor variant, Tensor item) {
  TensorList& list = ownedList(variant);
  requireItemShape(list.itemShape(), item.shape());
  require(list.maxSize == -1 || list.size() < list.maxSize, "the list is full at ", list.maxSize, " items");
  list.push(std::move(item));
  return variant;
}

Tensor pushBackBatch(const Tensor& lists, const Tensor& rows) {
  math::requireRank(lists, 1, "the lists");
  require(rows.dim(0) == lists.size(), "cannot push ", rows, " onto ", counted(lists.size(), "list"));
  Tensors results;
  for (int64_t i = 0; i < lists.size(); ++i) results.push_back(pushBack(math::row(lists, i), math::row(rows, i)));
  return math::fromRows(dtype::variant, {}, results);
}

Kernel popBack(OpView& op) {
  return [type = op.resultType(1).element](Tensor variant, const Tensor& shape) {
    TensorList& list = ownedList(variant);
    list.requireType(type);
    require(list.size() > 0, "cannot pop from an empty list");
    Tensor item = list.exchange(list.size() - 1, {});
    if (!item) item = Tensor(type, commonShape(list, shape, {}));
    list.resize(list.size() - 1);
    return Tensors{std::move(variant), std::move(item)};
  };
}

Kernel getItem(OpView& op) {
  return [type = op.resultType().element](const Tensor& variant, int64_t index, const Tensor& shape) {
    const TensorList& list = listIn(variant);
    list.requireType(type);
    requireIndex(list, index);
    if (const Tensor& item = list.items()[index]) return item;
    const bool known = isStatic(math::mergeShapes(shapeOperand(shape), list.itemShape()));
    return Tensor(type, commonShape(list, shape, known ? std::span<const Tensor>() : list.items()));
  };
}

Kernel setItem(OpView& op) {
  return [grows = op.attr("resize_if_index_out_of_bounds", false)](Tensor variant, int64_t index, Tensor item) {
    TensorList& list = ownedList(variant);
    requireItemShape(list.itemShape(), item.shape());
    if (grows && index >= list.size()) list.resize(checkedAdd(index, 1));
    requireIndex(list, index);
    list.exchange(index, std::move(item));
    return variant;
  };
}

Tensor resize(Tensor variant, int64_t size) {
  require(size >= 0, "a list cannot have ", size, " items");
  ownedList(variant).resize(size);
  return variant;
}

Kernel stack(OpView& op) {
  return
      [type = op.resultType().element, size = op.attr("num_elements", -1)](const Tensor& variant, const Tensor& shape) {
        const TensorList& list = listIn(variant);
        list.requireType(type);
        require(size == -1 || size == list.size(), "expected a list of ", size, " items, got ", list.size());
        return math::fromRows(type, commonShape(list, shape, list.items()), list.items());
      };
}

Kernel gather(OpView& op) {
  return [type = op.resultType().element](const Tensor& variant, const Tensor& indices, const Tensor& shape) {
    const TensorList& list = listIn(variant);
    list.requireType(type);
    checkItemCount(indices.size());
    Tensors items;
    for (const int64_t index : integers(indices)) {
      requireIndex(list, index);
      items.push_back(list.items()[index]);
    }
    return math::fromRows(type, commonShape(list, shape, items), items);
  };
}

PartialShape withAnyLength(PartialShape shape) {
  require(!shape || !shape->empty(), "cannot concatenate scalars");
  if (shape) (*shape)[0] = kDynamic;
  return shape;
}

// The length that unset items take from the list, the op or the set ones; kDynamic if those do not settle it.
int64_t commonLength(const TensorList& list, const PartialShape& hint) {
  for (const PartialShape& shape : {list.itemShape(), hint}) {
    if (shape && shape->front() != kDynamic) return shape->front();
  }
  int64_t length = kDynamic;
  for (const Tensor& item : list.items()) {
    if (item && length != kDynamic && length != item.dim(0)) return kDynamic;
    if (item) length = item.dim(0);
  }
  return length;
}

Tensors concatenated(const TensorList& list, ElementType type, const PartialShape& hint, const Ints& leading) {
  list.requireType(type);
  PartialShape merged = math::mergeShapes(withAnyLength(hint), withAnyLength(list.itemShape()));
  for (const Tensor& item : list.items()) {
    if (item) merged = math::mergeShapes(merged, withAnyLength(item.shape()));
  }
  if (merged) (*merged)[0] = 0;
  if (!merged || !isStatic(merged)) fail("no item is set, and the shape of their rows is not known");

  Shape shape = *merged;
  const int64_t length = commonLength(list, hint);
  Tensors parts{Tensor(type, shape)};
  Ints lengths;
  for (const Tensor& item : list.items()) {
    const size_t index = lengths.size();
    if (!item) {
      require(length != kDynamic || index < leading.size(), "item ", index, " is not set, and its length is not known");
      shape[0] = length != kDynamic ? length : leading[index];
    }
    parts.push_back(item ? item : Tensor(type, shape));
    lengths.push_back(parts.back().dim(0));
  }
  Tensors results{math::concatenate(parts, 0), fromVector(dtype::i64, lengths)};
  joinMarks(parts, results[0]);
  if (coversShape(results[0].worstMark())) addMark(results[1], loosened(results[0].worstMark()));
  return results;
}

Kernel concatV1(OpView& op) {
  return [type = op.resultType().element, shape = op.attr("element_shape", PartialShape())](const Tensor& variant) {
    return concatenated(listIn(variant), type, shape, {});
  };
}

Kernel concatV2(OpView& op) {
  return [type = op.resultType().element](const Tensor& variant, const Tensor& shape, const Ints& leading) {
    return concatenated(listIn(variant), type, shapeOperand(shape), leading);
  };
}

Tensor concatLists(const Tensor& firsts, const Tensor& seconds) {
  math::requireSameShape(firsts, seconds);
  const Tensor heads = firsts.reshaped({firsts.size()});
  const Tensor tails = seconds.reshaped({seconds.size()});
  Tensors results;
  for (int64_t index = 0; index < heads.size(); ++index) {
    TensorList& list = ownedList(results.emplace_back(math::row(heads, index)));
    const Tensor tail = math::row(tails, index);
    list.requireType(listIn(tail).type());
    require(list.itemShape() == listIn(tail).itemShape(), "the lists have different element shapes");
    for (const Tensor& item : listIn(tail).items()) list.push(item);
  }
  return math::fromRows(dtype::variant, {}, results).reshaped(firsts.shape());
}

Kernel elementShape(OpView& op) {
  return [type = op.resultType().element](const Tensor& variant) {
    const PartialShape& shape = listIn(variant).itemShape();
    return shape ? fromVector(type, *shape) : fromScalar(type, -1);
  };
}

Tensor length(const Tensor& variant) { return fromScalar(dtype::i32, listIn(variant).size()); }

}  // namespace

void addTfTensorList(Registry& ops) {
  const Registry::Shared all(ops, Fact::list);
  constexpr OpTraits kList{.types = kVariant};
  ops.add("tf.EmptyTensorList", empty);
  ops.add("tf.TensorListConcat", concatV1, kList, handsOn({0}) | givesContent(0, OpFacts::Content::flat));
  ops.add("tf.TensorListConcatLists", concatLists, kList, handsOn({0}));
  ops.add("tf.TensorListConcatV2", concatV2, kList, handsOn({0}) | givesContent(0, OpFacts::Content::flat));
  ops.add("tf.TensorListElementShape", elementShape, kList, measures({0}));
  ops.add("tf.TensorListFromTensor", fromTensor, handsOn({0}));
  ops.add("tf.TensorListGather", gather, kList,
          handsOn({0}) | indexedBy({1}) | givesContent(0, OpFacts::Content::stacked));
  ops.add("tf.TensorListGetItem", getItem, kList, handsOn({0}) | indexedBy({1}) | givesContent(0));
  ops.add("tf.TensorListLength", length, kList, measures({0}));
  ops.add("tf.TensorListPopBack", popBack, kList, handsOn({0}) | givesContent(1));
  ops.add("tf.TensorListPushBack", pushBack, kList, handsOn({1}) | takesContent(1));
  ops.add("tf.TensorListPushBackBatch", pushBackBatch, kList,
          handsOn({1}) | takesContent(1, OpFacts::Content::stacked));
  ops.add("tf.TensorListReserve", reserve);
  ops.add("tf.TensorListResize", resize, kList, handsOn({0}));
  ops.add("tf.TensorListScatter", scatter, handsOn({0}) | indexedBy({1}));
  ops.add("tf.TensorListScatterIntoExistingList", scatterInto, kList,
          handsOn({1}) | indexedBy({2}) | takesContent(1, OpFacts::Content::stacked));
  ops.add("tf.TensorListScatterV2", scatter, handsOn({0}) | indexedBy({1}));
  ops.add("tf.TensorListSetItem", setItem, kList, handsOn({2}) | indexedBy({1}) | takesContent(2));
  ops.add("tf.TensorListSplit", split, handsOn({0}));
  ops.add("tf.TensorListStack", stack, kList, handsOn({0}) | givesContent(0, OpFacts::Content::stacked));
}

}  // namespace assay
