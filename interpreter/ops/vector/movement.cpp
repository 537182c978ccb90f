// The `vector` ops that rearrange lanes. A position out of bounds gives poison, as it does in LLVM.
#include "interpreter/math/movement.h"

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/vector/lanes.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using vectors::poisonOf;
using vectors::shapeOf;

// In a list of static positions, stands for the next operand.
constexpr int64_t kFromOperand = INT64_MIN;

Kernel broadcast(OpView& op) {
  return [&type = op.resultType()](Context& context, const Tensor& x) {
    return math::broadcastTo(x, shapeOf(type, context));
  };
}

Kernel shapeCast(OpView& op) {
  return [&type = op.resultType()](Context& context, const Tensor& x) { return x.reshaped(shapeOf(type, context)); };
}

Kernel transpose(OpView& op) {
  return [permutation = op.attr<Ints>("permutation")](const Tensor& x) { return math::transpose(x, permutation); };
}

// The first lane of the part at a position, if that is in bounds.
std::optional<int64_t> firstLane(const Tensor& x, Ints position, std::span<const Tensor> dynamic) {
  verify(std::ssize(position) <= x.rank(), x, " has no position ", position);
  for (size_t axis = 0; axis < position.size(); ++axis) {
    if (position[axis] == kFromOperand) {
      verify(!dynamic.empty(), "has too few operands for its dynamic positions");
      position[axis] = scalarInteger(dynamic.front());
      dynamic = dynamic.subspan(1);
    }
    if (position[axis] < 0 || position[axis] >= x.dim(static_cast<int64_t>(axis))) return std::nullopt;
  }
  position.resize(x.rank());
  return math::positionOf(position, x.shape());
}

Kernel extract(OpView& op) {
  return [position = op.attr<Ints>("static_position")](const Tensor& x, const Tensors& dynamic) {
    const std::optional<int64_t> first = firstLane(x, position, dynamic);
    const Shape shape(x.shape().begin() + std::ssize(position), x.shape().end());
    return first ? math::takeRuns(x, Ints{*first}, elementCount(shape), shape) : poisonOf(x.type(), shape);
  };
}

Kernel insert(OpView& op) {
  return [position = op.attr<Ints>("static_position")](const Tensor& part, Tensor x, const Tensors& dynamic) {
    const std::optional<int64_t> first = firstLane(x, position, dynamic);
    if (!first) return poisonOf(x.type(), x.shape());
    const std::span<const int64_t> room = std::span(x.shape()).subspan(position.size());
    verify(part.type() == x.type() && part.size() == elementCount(room), "cannot put ", part, " at ", position, " of ",
           x);
    math::copyRun(part, 0, x, *first, part.size());
    return x;
  };
}

Kernel extractStridedSlice(OpView& op) {
  op.ignore({"sizes", "strides"});
  return [&type = op.resultType(), offsets = op.attr<Ints>("offsets")](Context& context, const Tensor& x) {
    Ints starts = offsets;
    starts.resize(x.rank());
    return math::slice(x, starts, shapeOf(type, context));
  };
}

Kernel insertStridedSlice(OpView& op) {
  op.ignore({"strides"});
  return [offsets = op.attr<Ints>("offsets")](const Tensor& part, Tensor x) {
    math::requireRankAtLeast(x, part.rank(), "the destination");
    Shape sizes = part.shape();
    sizes.insert(sizes.begin(), x.rank() - part.rank(), 1);
    return math::updateSlice(std::move(x), part.reshaped(sizes), offsets);
  };
}

// A scalable part's position scales with it.
int64_t startOf(const Type& part, int64_t position, const Context& context) {
  return part.multiples.empty() ? position : checkedMultiply(position, context.options().vscale);
}

Kernel scalableExtract(OpView& op) {
  return [&type = op.resultType(), position = op.attr<int64_t>("pos")](Context& context, const Tensor& x) {
    const int64_t start = startOf(type, position, context);
    const Shape shape = shapeOf(type, context);
    return start >= 0 && start <= x.size() - elementCount(shape) ? math::slice(x, {start}, shape)
                                                                 : poisonOf(x.type(), shape);
  };
}

Kernel scalableInsert(OpView& op) {
  return
      [&type = op.operandType(0), position = op.attr<int64_t>("pos")](Context& context, const Tensor& part, Tensor x) {
        const int64_t start = startOf(type, position, context);
        if (start < 0 || start > x.size() - part.size()) return poisonOf(x.type(), x.shape());
        return math::updateSlice(std::move(x), part, {start});
      };
}

Tensor atLeastOneAxis(const Tensor& x) { return x.rank() == 0 ? x.reshaped({1}) : x; }

Kernel shuffle(OpView& op) {
  return [mask = op.attr<Ints>("mask")](const Tensor& x, const Tensor& y) {
    verify(!mask.empty(), "the mask is empty");
    Ints rows = mask;
    std::ranges::replace(rows, -1, 0);
    Tensor result = math::takeAlong(math::concatenate(Tensors{atLeastOneAxis(x), atLeastOneAxis(y)}, 0), 0, rows);
    const int64_t width = result.size() / std::ssize(mask);
    markWhere(result, Mark::poison, [&](int64_t at) { return mask[at / width] == -1; });
    return result;
  };
}

Tensor interleave(const Tensor& x, const Tensor& y) {
  Shape shape = atLeastOneAxis(x).shape();
  shape.back() *= 2;
  return math::stack(Tensors{x, y}, x.rank()).reshaped(shape);
}

Tensors deinterleave(const Tensor& x) {
  math::requireRankAtLeast(x, 1, "the source");
  Shape pairs = x.shape();
  pairs.back() /= 2;
  pairs.push_back(2);
  return math::unstack(x.reshaped(pairs), x.rank());
}

Kernel fromLanes(OpView& op) {
  return [&type = op.resultType()](Context& context, const Tensors& lanes) {
    return math::stack(lanes, 0).reshaped(shapeOf(type, context));
  };
}

Tensors toLanes(const Tensor& x) { return math::unstack(x.reshaped({x.size()}), 0); }

// The lanes make one string of bits, from the low bit of the first on.
Kernel bitcast(OpView& op) {
  if (std::max(op.operandType(0).element.bits(), op.resultType().element.bits()) > 64)
    unsupported("lanes of over 64 bits are not supported");
  return [&type = op.resultType()](Context& context, const Tensor& x) {
    const int from = x.type().bits();
    const int to = type.element.bits();
    const auto words = toVector<uint64_t>(x.type().is(kReal) ? x.retyped(ElementType::integer(from, false)) : x);
    Shape shape = shapeOf(type, context);
    verify(to > 0 && checkedMultiply(elementCount(shape), to) == x.size() * from, x, " does not have as many bits as ",
           type);
    std::vector<uint64_t> lanes(elementCount(shape));
    MarkBuffer marks(std::ssize(lanes));
    for (int64_t bit = 0; bit < x.size() * from;) {
      const int count = static_cast<int>(std::min(from - bit % from, to - bit % to));
      lanes[bit / to] |= math::zeroExtended(words[bit / from] >> bit % from, count) << bit % to;
      marks.add(bit / to, x.markAt(bit / from));
      bit += count;
    }
    Tensor result = type.element.is(kReal)
                        ? fromVector(ElementType::integer(to, false), std::move(shape), lanes).retyped(type.element)
                        : fromVector(type.element, std::move(shape), lanes);
    marks.moveTo(result);
    return result;
  };
}

}  // namespace

void addVectorMovement(Registry& ops) {
  ops.add("vector.bitcast", bitcast, Flow::forwarding | Fact::readsBits);
  ops.add("vector.broadcast", broadcast, Flow::movement);
  ops.add("vector.deinterleave", deinterleave, Flow::movement);
  ops.add("vector.extract", extract, moves({0}) | indexedBy(OperandSet::from(1)));
  ops.add("vector.extract_strided_slice", extractStridedSlice, Flow::movement);
  ops.add("vector.from_elements", fromLanes, Flow::movement);
  ops.add("vector.insert", insert, moves({0, 1}) | indexedBy(OperandSet::from(2)));
  ops.add("vector.insert_strided_slice", insertStridedSlice, Flow::movement);
  ops.add("vector.interleave", interleave, Flow::movement);
  ops.add("vector.scalable.extract", scalableExtract, Flow::movement);
  ops.add("vector.scalable.insert", scalableInsert, Flow::movement);
  ops.add("vector.shape_cast", shapeCast, Flow::movement | Fact::reshape);
  ops.add("vector.shuffle", shuffle, Flow::movement);
  ops.add("vector.to_elements", toLanes, Flow::movement);
  ops.add("vector.transpose", transpose, Flow::movement);
}

}  // namespace assay
