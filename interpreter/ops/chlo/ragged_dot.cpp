// ragged_dot: a dot product in which one axis of the left operand is cut into groups.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/lists.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"

namespace assay {
namespace {

using namespace hlo;
using math::contains;
using math::joined;

// Which indices along the ragged axis are in one group. `sizes` has the groups along its last axis; so has `starts`,
// which moves on to the next group.
struct Membership {
  Membership(const Tensor& sizes, int64_t group, int64_t length, Ints& starts) : first(length) {
    Shape shape = sizes.shape();
    shape.back() = length;
    mask = Tensor(dtype::i1, shape);
    const std::span<bool> flags = mask.mutableElements<bool>();
    for (int64_t row = 0; row < std::ssize(starts); ++row) {
      const auto size = elementAt<int64_t>(sizes, row * sizes.dim(-1) + group);
      require(size >= 0, "a group cannot have the size ", size);
      const int64_t start = std::exchange(starts[row], starts[row] + std::min(size, length - starts[row]));
      std::fill(flags.begin() + row * length + start, flags.begin() + row * length + starts[row], true);
      first = std::min(first, start);
      end = std::max(end, starts[row]);
    }
    first = std::min(first, end);
    mask = math::sliceAlong(mask, mask.rank() - 1, first, end - first);
  }

  // `x` within the group and `otherwise` elsewhere. The mask's axes are the last ones of `axes`.
  Tensor choose(const Tensor& x, const Tensor& otherwise, const Ints& axes) const {
    return math::select(math::broadcastInAxes(mask, x.shape(), Ints(axes.end() - mask.rank(), axes.end())), x,
                        otherwise);
  }
  Tensor cut(const Tensor& x, int64_t axis) const { return math::sliceAlong(x, axis, first, end - first); }

  // The group lies in [first, end) in every row, and the mask covers that range.
  int64_t first;
  int64_t end = 0;
  Tensor mask;
};

struct RaggedDot {
  explicit RaggedDot(OpView& op) : element(op.resultType().element) {
    op.ignore({"precision_config"});
    const auto numbers = op.attr<ir::Attribute>("ragged_dot_dimension_numbers");
    // MHLO nests the axes of the plain product in a record of their own.
    const auto dot = numbers.field("dot_dimension_numbers", numbers);
    axes = {dot.field("lhs_batching_dimensions", Ints()), dot.field("rhs_batching_dimensions", Ints()),
            dot.field("lhs_contracting_dimensions", Ints()), dot.field("rhs_contracting_dimensions", Ints())};
    const auto raggedAxes = numbers.field("lhs_ragged_dimensions", Ints());
    verify(raggedAxes.size() == 1, "needs one ragged dimension, got ", raggedAxes);
    ragged = raggedAxes[0];
    groupAxes = numbers.field("rhs_group_dimensions", Ints());
    const bool isFree = !contains(joined(axes.lhsBatch, axes.lhsContracting), ragged);
    verify(groupAxes.size() == (isFree ? 1 : 0),
           "needs one group dimension if the ragged one is neither batching nor contracting, and none otherwise");
  }

  Ints lhsFree(int64_t rank) const { return math::otherAxes(joined(axes.lhsBatch, axes.lhsContracting), rank); }

  // The axes of the left operand that the group sizes may vary along, and then the ragged one.
  Ints leadingAxes(int64_t rank) const {
    Ints leading = joined(axes.lhsBatch, contains(axes.lhsContracting, ragged) ? axes.lhsContracting : lhsFree(rank));
    leading.resize(math::positionIn(leading, ragged) + 1);
    return leading;
  }

  TensorType resultType(const TensorType& lhs, const TensorType& rhs, const TensorType& sizes) const {
    verifyElements(rhs, kBoolean | kNumeric, "the right operand");
    verifyElements(sizes, kInteger, "the group sizes");
    const Ints lhsPaired = joined(axes.lhsBatch, axes.lhsContracting);
    const Ints rhsPaired = joined(axes.rhsBatch, axes.rhsContracting);
    verify(axes.lhsBatch.size() == axes.rhsBatch.size() && lhsPaired.size() == rhsPaired.size(),
           "both operands need as many batching dimensions, and as many contracting ones");
    math::requireDistinctAxes(lhsPaired, lhs.rank(), "the left operand's dimensions");
    math::requireDistinctAxes(joined(rhsPaired, groupAxes), rhs.rank(), "the right operand's dimensions");
    verifyAxis(ragged, lhs.rank(), "the ragged dimension");
    Shape shape = mergeShapes(math::pick(lhs.shape, lhsPaired), math::pick(rhs.shape, rhsPaired),
                              "the batching and contracting dimensions of both operands");
    shape.resize(axes.lhsBatch.size());
    shape = joined(shape, math::pick(lhs.shape, lhsFree(lhs.rank())));
    shape = joined(shape, math::pick(rhs.shape, math::otherAxes(joined(rhsPaired, groupAxes), rhs.rank())));

    Shape wanted = sizes.rank() == 1 ? Shape(1) : math::pick(lhs.shape, leadingAxes(lhs.rank()));
    wanted.back() = groupAxes.empty() ? kDynamic : rhs.shape[groupAxes[0]];
    verify(compatible(sizes.shape, wanted), "the group sizes must have the shape ", shapeText(wanted), ", got ", sizes);
    if (contains(axes.lhsContracting, ragged)) shape.insert(shape.begin(), sizes.shape.back());
    return {element, shape};
  }

  Tensor operator()(Context& context, const Tensor& lhs, const Tensor& rhs, const Tensor& sizes) const {
    if (contains(axes.lhsBatch, ragged)) return math::dotGeneral(lhs, rhs, axes, element);
    Tensor result(element, resultType(typeOf(lhs), typeOf(rhs), typeOf(sizes)).shape);
    if (result.size() == 0 || sizes.size() == 0) return result;
    const Ints leading = leadingAxes(lhs.rank());
    Ints starts(sizes.size() / sizes.dim(-1));
    for (int64_t group = 0; group < sizes.dim(-1); ++group) {
      context.step();
      const Membership members(sizes, group, lhs.dim(ragged), starts);
      Ints corner(result.rank());
      Tensor part;
      if (groupAxes.empty()) {
        corner[0] = group;
        part = partialSum(lhs, rhs, members, leading);
      } else {
        const int64_t axis = std::ssize(leading) - 1;
        corner[axis] = members.first;
        part = members.choose(rowsProduct(members.cut(lhs, ragged), rhs, group), members.cut(result, axis),
                              math::sequence(axis + 1));
      }
      result = math::updateSlice(std::move(result), part, corner);
    }
    return result;
  }

  // The ragged axis is contracted: each group has its own sum.
  Tensor partialSum(const Tensor& lhs, const Tensor& rhs, const Membership& members, const Ints& leading) const {
    const auto within = [&](const Tensor& x, const Ints& maskAxes) {
      const Tensor part = members.cut(x, maskAxes.back());
      return members.choose(part, Tensor(part.type(), part.shape()), maskAxes);
    };
    Ints rhsLeading = joined(axes.rhsBatch, axes.rhsContracting);
    rhsLeading.resize(leading.size());
    const Tensor sum = math::dotGeneral(within(lhs, leading), within(rhs, rhsLeading), axes, element);
    return sum.reshaped(joined(Shape{1}, sum.shape()));
  }

  // The ragged axis is free: each group has its own right operand.
  Tensor rowsProduct(const Tensor& rows, const Tensor& rhs, int64_t group) const {
    math::DotAxes remaining = axes;
    for (Ints* list : {&remaining.rhsBatch, &remaining.rhsContracting}) {
      for (int64_t& axis : *list) axis -= axis > groupAxes[0] ? 1 : 0;
    }
    return math::dotGeneral(rows, math::itemAlong(rhs, groupAxes[0], group), remaining, element);
  }

  math::DotAxes axes;
  int64_t ragged = 0;
  Ints groupAxes;
  ElementType element;
};

Kernel raggedDot(OpView& op) {
  const RaggedDot dot(op);
  return constrained(
      op, [dot](const TensorTypes& in) { return TensorTypes{dot.resultType(in[0], in[1], in[2])}; }, dot);
}

}  // namespace

void addChloRaggedDot(Registry& ops) {
  ops.add("chlo.ragged_dot", raggedDot, {.types = kBoolean | kNumeric}, contracts(0, 1));
  ops.add("mhlo.ragged_dot", raggedDot, {.types = kBoolean | kNumeric}, contracts(0, 1));
}

}  // namespace assay
