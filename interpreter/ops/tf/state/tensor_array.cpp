// TF1-style TensorArrays: resources whose items are written once. The flow operands and results only order the ops.
#include <algorithm>
#include <map>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rows.h"
#include "interpreter/ops/tf/containers/variant_arithmetic.h"
#include "interpreter/ops/tf/state/resources.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/tensor_list.h"

namespace assay {
namespace {

class TensorArray : public Container {
 public:
  struct Options {
    ElementType type;
    PartialShape itemShape;
    bool grows = false;
    bool clearsAfterRead = true;
    bool identicalShapes = false;
  };

  TensorArray(Options options, int64_t size) : options_(std::move(options)), values_(options_.type, std::nullopt) {
    require(size >= 0, "a tensor array cannot have ", size, " items");
    resize(size);
  }

  std::string describe() const override { return "tensor array with a " + values_.describe(); }
  bool fits(std::span<const Type> subtypes) const override { return values_.fits(subtypes); }

  int64_t size() const { return values_.size(); }
  bool grows() const { return options_.grows; }
  bool closed() const { return closed_; }
  void requireType(ElementType type) const {
    require(type == options_.type, "the tensor array holds ", options_.type, ", not ", type);
  }
  void refineItemShape(const PartialShape& shape) { options_.itemShape = math::mergeShapes(options_.itemShape, shape); }

  void write(int64_t index, Tensor value) {
    if (options_.grows && index >= size()) resize(checkedAdd(index, 1));
    State& state = stateAt(index);
    requireType(value.type());
    const PartialShape merged = math::mergeShapes(options_.itemShape, value.shape());
    if (options_.identicalShapes) options_.itemShape = merged;
    require(!state.read, "item ", index, " is written after it was read");
    if (state.shape) {
      require(isGradient_, "item ", index, " is written twice");
      require(*state.shape == value.shape(), "cannot add ", value, " to item ", index, ", of shape ", *state.shape);
      if (const Tensor& earlier = values_.items()[index]) {
        Tensor sum = addValues(withoutMarks(earlier), withoutMarks(value));
        for (const Tensor* term : std::array<const Tensor*, 2>{&earlier, &value}) {
          if (term->unspecified()) addMarks(sum, marksOf(*term));
        }
        value = std::move(sum);
      }
      aggregated_ = true;
    }
    state.shape = value.shape();
    noteHeld(value);
    values_.exchange(index, std::move(value));
  }

  // An item that was not written reads as zeros.
  Tensor read(int64_t index) {
    if (isGradient_ && index >= size()) resize(checkedAdd(index, 1));
    State& state = stateAt(index);
    require(!state.read || !options_.clearsAfterRead, "item ", index, " was cleared when it was first read");
    if (!state.shape) state.shape = options_.itemShape;
    if (!state.shape || !isStatic(state.shape)) {
      fail("item ", index, " was not written, and its shape is only known as ", shapeText(state.shape));
    }
    state.read = true;
    const Tensor value = options_.clearsAfterRead ? values_.exchange(index, {}) : values_.items()[index];
    return value ? value : Tensor(options_.type, *state.shape);
  }

  // The array that sums this one's gradients for one call of tf.gradients. Its items have `prefix` before their shapes.
  const Handle& gradient(const std::string& source, const Shape& prefix) {
    options_.grows = false;
    require(!aggregated_, "an array whose writes were summed has no gradient");
    Handle& handle = gradients_[source];
    if (handle != nullptr) return handle;
    const auto prefixed = [&](const PartialShape& shape) -> PartialShape {
      return shape ? math::joinShapes(prefix, *shape) : shape;
    };
    auto array = std::make_shared<TensorArray>(Options{.type = options_.type,
                                                       .itemShape = prefixed(options_.itemShape),
                                                       .identicalShapes = options_.identicalShapes},
                                               size());
    array->isGradient_ = true;
    array->order_ = order_ + 1;
    if (array->order_ > kMaxNesting)
      throwError(ErrorKind::limit, {"gradients exceed the order limit of ", kMaxNesting});
    for (int64_t index = 0; index < size(); ++index) array->states_[index].shape = prefixed(states_[index].shape);
    return handle = array;
  }

  void close() {
    resize(0);
    closed_ = true;
  }

 private:
  struct State {
    PartialShape shape;  // absent until the item is written
    bool read = false;
  };

  void resize(int64_t size) {
    values_.resize(size);
    states_.resize(size);
  }

  State& stateAt(int64_t index) {
    require(index >= 0 && index < size(), "index ", index, " is outside a tensor array of ", counted(size(), "item"));
    return states_[index];
  }

  Options options_;
  TensorList values_;
  std::vector<State> states_;
  std::map<std::string, Handle> gradients_;
  int order_ = 0;
  bool isGradient_ = false;
  bool aggregated_ = false;
  bool closed_ = false;
};

TensorArray& arrayIn(const Tensor& handle) {
  auto& array = handle.object<TensorArray>("a tensor array");
  require(!array.closed(), "the tensor array is closed");
  return array;
}

Kernel create(OpView& op) {
  op.ignore({"tensor_array_name"});
  const TensorArray::Options options{.type = op.attr<ElementType>("dtype"),
                                     .itemShape = op.attr("element_shape", PartialShape()),
                                     .grows = op.attr("dynamic_size", false),
                                     .clearsAfterRead = op.attr("clear_after_read", true),
                                     .identicalShapes = op.attr("identical_element_shapes", false)};
  return [options, declared = &op.resultType()](int64_t size) {
    return Tensors{handleAsDeclared(*declared, std::make_shared<TensorArray>(options, size)), Tensor(dtype::f32)};
  };
}

Kernel gradient(OpView& op) {
  return [source = op.attr<std::string>("source"), declared = &op.resultType()](const Tensor& handle, Tensor flow,
                                                                                const Tensor* prefix) {
    const Handle& array = arrayIn(handle).gradient(source, prefix != nullptr ? integerList(*prefix) : Shape());
    return Tensors{handleAsDeclared(*declared, array), std::move(flow)};
  };
}

Kernel write(OpView& op) {
  return [declared = DeclaredHandle(op)](Context& context, const Tensor& handle, int64_t index, Tensor value,
                                         Tensor flow) {
    arrayIn(handle).write(index, std::move(value));
    declared.check(context, handle);
    return flow;
  };
}

Kernel scatter(OpView& op) {
  return [declared = DeclaredHandle(op)](Context& context, const Tensor& handle, const Tensor& indices,
                                         const Tensor& rows, Tensor flow) {
    TensorArray& array = arrayIn(handle);
    array.requireType(rows.type());
    math::requireRank(indices, 1, "the indices");
    require(rows.dim(0) == indices.size(), "cannot scatter ", rows, " to ", counted(indices.size(), "position"));
    for (int64_t row = 0; const int64_t index : integers(indices)) array.write(index, math::row(rows, row++));
    declared.check(context, handle);
    return flow;
  };
}

Kernel split(OpView& op) {
  return [declared = DeclaredHandle(op)](Context& context, const Tensor& handle, const Tensor& rows,
                                         const Tensor& lengths, Tensor flow) {
    TensorArray& array = arrayIn(handle);
    math::requireRank(lengths, 1, "the lengths");
    require(lengths.size() == array.size() || (array.grows() && lengths.size() > array.size()), "cannot split into ",
            counted(lengths.size(), "part"), " for a tensor array of ", array.size());
    for (int64_t index = 0; Tensor& part : math::splitRows(rows, integers(lengths))) array.write(index++, part);
    declared.check(context, handle);
    return flow;
  };
}

Kernel read(OpView& op) {
  return [type = op.resultType().element](const Tensor& handle, int64_t index, const Tensor& /*flow*/) {
    arrayIn(handle).requireType(type);
    return arrayIn(handle).read(index);
  };
}

const Shape& staticShape(const PartialShape& shape) {
  if (!shape || !isStatic(shape)) fail("there are no items, and their shape is only known as ", shapeText(shape));
  return *shape;
}

Kernel gather(OpView& op) {
  return [type = op.resultType().element, shape = op.attr("element_shape", PartialShape())](
             const Tensor& handle, const Tensor& indices, const Tensor& /*flow*/) {
    TensorArray& array = arrayIn(handle);
    array.requireType(type);
    array.refineItemShape(shape);
    math::requireRank(indices, 1, "the indices");
    Tensors items;
    for (const int64_t index : integers(indices)) items.push_back(array.read(index));
    return math::fromRows(type, items.empty() ? staticShape(shape) : items[0].shape(), items);
  };
}

Kernel concatenate(OpView& op) {
  return [type = op.resultType().element, rowShape = op.attr("element_shape_except0", PartialShape())](
             const Tensor& handle, const Tensor& /*flow*/) {
    TensorArray& array = arrayIn(handle);
    array.requireType(type);
    Tensors items;
    Ints lengths;
    for (int64_t index = 0; index < array.size(); ++index) {
      lengths.push_back(items.emplace_back(array.read(index)).dim(0));
    }
    if (items.empty()) items.emplace_back(type, math::joinShapes({0}, staticShape(rowShape)));
    math::mergeShapes(rowShape, math::rowShapeOf(items[0]));
    Tensors results{math::concatenate(items, 0), fromVector(dtype::i64, lengths)};
    joinMarks(items, results[0]);
    if (coversShape(results[0].worstMark())) addMark(results[1], loosened(results[0].worstMark()));
    return results;
  };
}

Tensor size(const Tensor& handle, const Tensor& /*flow*/) { return fromScalar(dtype::i32, arrayIn(handle).size()); }

void close(const Tensor& handle) { handle.object<TensorArray>("a tensor array").close(); }

}  // namespace

void addTfTensorArray(Registry& ops) {
  const Registry::Shared all(ops, Fact::array);
  constexpr OpTraits kHandle{.types = kResource};
  ops.add("tf.TensorArrayCloseV3", close, kHandle, Fact::writes);
  ops.add("tf.TensorArrayConcatV3", concatenate, kHandle, handsOn({0}));
  ops.add("tf.TensorArrayGatherV3", gather, kHandle, handsOn({0}) | indexedBy({1}));
  ops.add("tf.TensorArrayGradV3", gradient, kHandle);
  ops.add("tf.TensorArrayGradWithShape", gradient, kHandle);
  ops.add("tf.TensorArrayReadV3", read, kHandle, handsOn({0}) | indexedBy({1}));
  ops.add("tf.TensorArrayScatterV3", scatter, kHandle, handsOn({2}) | Fact::writes | indexedBy({1}));
  ops.add("tf.TensorArraySizeV3", size, kHandle);
  ops.add("tf.TensorArraySplitV3", split, kHandle, handsOn({1}) | Fact::writes);
  ops.add("tf.TensorArrayV3", create);
  ops.add("tf.TensorArrayWriteV3", write, kHandle, handsOn({2}) | Fact::writes | indexedBy({1}));
}

}  // namespace assay
