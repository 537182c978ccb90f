// Ops that read shapes, compute on them, or change nothing but the shape.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/operands.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

Shape shapeOperand(const Tensor& shape) { return tf::integerVector(shape, "a shape"); }

ElementType sizeType(const OpView& op) {
  const ElementType type = op.resultType().element;
  verify(type.is(kInteger), "cannot give sizes of type ", type);
  return type;
}

Tensor sizesAs(ElementType type, const Ints& sizes) {
  for (const int64_t size : sizes) {
    require(static_cast<uint64_t>(size) <= type.highestInteger(), "the size ", size, " does not fit ", type);
  }
  return fromVector(type, sizes);
}

Kernel shape(OpView& op) {
  return [type = sizeType(op)](const Tensor& x) { return sizesAs(type, x.shape()); };
}

Kernel shapeN(OpView& op) {
  return [type = sizeType(op)](Tensors values) {
    for (Tensor& value : values) value = sizesAs(type, value.shape());
    return values;
  };
}

Kernel size(OpView& op) {
  return [type = sizeType(op)](const Tensor& x) { return sizesAs(type, {x.size()}).reshaped({}); };
}

Tensor rank(const Tensor& x) { return fromScalar(dtype::i32, x.rank()); }

Kernel ensureShape(OpView& op) {
  return [expected = op.attr<PartialShape>("shape")](Tensor x) {
    if (!compatible(x.shape(), expected)) fail(x, " does not have the shape ", shapeText(expected));
    return x;
  };
}

int64_t productOfPositive(Shape shape) {
  std::erase_if(shape, [](int64_t size) { return size <= 0; });
  return elementCount(shape);
}

// A size of -1 is inferred. If another size is zero, it is inferred as though neither shape had its zeros.
Tensor reshape(const Tensor& x, const Ints& sizes) {
  require(std::ranges::all_of(sizes, [](int64_t size) { return size >= -1; }), "sizes ", sizes, " must be -1 or more");
  require(std::ranges::count(sizes, -1) <= 1, "only one of the sizes ", sizes, " can be inferred");
  Shape shape = sizes;
  if (const auto inferred = std::ranges::find(shape, -1); inferred != shape.end()) {
    const int64_t total = std::ranges::count(sizes, 0) > 0 ? productOfPositive(x.shape()) : x.size();
    *inferred = total / productOfPositive(sizes);
  }
  require(elementCount(shape) == x.size(), "cannot reshape ", x, " to ", sizes);
  return x.reshaped(std::move(shape));
}

Tensor expandDims(const Tensor& x, const Tensor& axis) {
  require(axis.size() == 1, "the axis must have one element, got ", axis);
  Shape shape = x.shape();
  shape.insert(shape.begin() + math::wrapAxis(integers(axis)[0], x.rank() + 1), 1);
  return x.reshaped(std::move(shape));
}

Kernel squeeze(OpView& op) {
  return [listed = op.attr("squeeze_dims", Ints())](const Tensor& x) {
    Shape shape = x.shape();
    if (listed.empty()) std::ranges::replace(shape, 1, kDynamic);
    for (const int64_t axis : listed) {
      require(x.dim(axis) == 1, "axis ", axis, " of ", x, " does not have the length 1");
      shape[math::wrapAxis(axis, x.rank())] = kDynamic;
    }
    std::erase(shape, kDynamic);
    return x.reshaped(std::move(shape));
  };
}

Tensor broadcastTo(const Tensor& x, const Tensor& shape) { return math::broadcastTo(x, shapeOperand(shape)); }

Tensor broadcastArgs(const Tensor& a, const Tensor& b) {
  return fromVector(a.type(), math::broadcastShape(shapeOperand(a), shapeOperand(b)));
}

// The axes to sum each operand's gradient over: all where it has the length 1, unless the shapes are equal.
Tensors broadcastGradientArgs(const Tensor& a, const Tensor& b) {
  const std::array shapes{shapeOperand(a), shapeOperand(b)};
  const int64_t rank = std::ssize(math::broadcastShape(shapes[0], shapes[1]));
  Tensors results;
  for (Shape shape : shapes) {
    shape.insert(shape.begin(), rank - std::ssize(shape), 1);
    Ints axes = math::sequence(shapes[0] == shapes[1] ? 0 : rank);
    std::erase_if(axes, [&](int64_t axis) { return shape[axis] != 1; });
    results.push_back(fromVector(a.type(), axes));
  }
  return results;
}

// Where each part would start in a concatenation.
Tensors concatOffset(int64_t axis, Tensors shapes) {
  verify(!shapes.empty(), "needs at least one shape");
  Shape expected = shapeOperand(shapes[0]);
  axis = math::wrapAxis(axis, std::ssize(expected));
  Ints offset(expected.size());
  for (Tensor& part : shapes) {
    const Shape shape = shapeOperand(part);
    if (shape.size() == expected.size()) expected[axis] = shape[axis];
    require(shape == expected, "shapes ", expected, " and ", shape, " may differ only along axis ", axis);
    part = fromVector(part.type(), offset);
    offset[axis] += shape[axis];
  }
  return shapes;
}

// For each letter of `from`, its position in `to`.
Ints letterPositions(const std::string& from, const std::string& to) {
  Ints positions;
  for (const char letter : from) positions.push_back(static_cast<int64_t>(to.find(letter)));
  require(std::ranges::is_permutation(positions, math::sequence(std::ssize(to))), "the formats ", quoted(from), " and ",
          quoted(to), " must have the same letters, each once");
  return positions;
}

std::pair<std::string, std::string> dataFormats(OpView& op) {
  const std::string source = op.attr("src_format", "NHWC");
  const std::string target = op.attr("dst_format", "NCHW");
  require(source.size() == 4 || source.size() == 5, "the format ", quoted(source), " must have 4 or 5 letters");
  letterPositions(source, target);
  return {source, target};
}

// An axis below -rank is undefined.
Kernel dataFormatDimMap(OpView& op) {
  const auto [source, target] = dataFormats(op);
  return [positions = letterPositions(source, target)](const Tensor& x) {
    const int64_t rank = std::ssize(positions);
    Ints axes = integers(x);
    for (int64_t& axis : axes) axis = positions[(axis % rank + rank) % rank];
    Tensor result = fromVector(x.type(), x.shape(), axes);
    markWhere(result, Mark::free, [&](int64_t at) { return elementAt<int64_t>(x, at) < -rank; });
    return result;
  };
}

// The operand has a value, or a pair of them, for each letter or for each spatial letter alone.
Kernel dataFormatVecPermute(OpView& op) {
  return [formats = dataFormats(op)](const Tensor& x) {
    require(x.rank() == 1 || (x.rank() == 2 && x.dim(1) == 2), "expected a vector or a matrix of pairs, got ", x);
    auto [source, target] = formats;
    if (x.dim(0) == std::ssize(source) - 2) {
      const std::string_view spatial = source.size() == 5 ? "DHW" : "HW";
      for (std::string* format : {&source, &target}) {
        std::erase_if(*format, [&](char letter) { return spatial.find(letter) == std::string_view::npos; });
      }
    }
    require(x.dim(0) == std::ssize(source), x, " does not fit the format ", quoted(formats.first));
    return math::takeAlong(x, 0, letterPositions(target, source));
  };
}

}  // namespace

void addTfShapes(Registry& ops) {
  ops.add("tf.BroadcastArgs", broadcastArgs, {.types = kSigned});
  ops.add("tf.BroadcastGradientArgs", broadcastGradientArgs, {.types = kSigned});
  ops.add("tf.BroadcastTo", broadcastTo, moves({0}));
  ops.add("tf.ConcatOffset", concatOffset, {.types = kSigned});
  ops.add("tf.DataFormatDimMap", dataFormatDimMap, {.types = kSigned}, Flow::elementwise);
  ops.add("tf.DataFormatVecPermute", dataFormatVecPermute, {.types = kSigned});
  ops.add("tf.EnsureShape", ensureShape, moves({0}));
  ops.add("tf.ExpandDims", expandDims, moves({0}));
  ops.add("tf.Rank", rank, measures(OperandSet::all));
  ops.add("tf.Reshape", reshape, moves({0}) | Fact::reshape);
  ops.add("tf.Shape", shape, measures(OperandSet::all));
  ops.add("tf.ShapeN", shapeN, measures(OperandSet::all));
  ops.add("tf.Size", size, measures(OperandSet::all));
  ops.add("tf.Squeeze", squeeze, moves({0}));
}

}  // namespace assay
