#include "harness/reduce/refit.h"

#include <algorithm>
#include <numeric>

#include "harness/inputs/flow.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

// If the op has one result.
bool is(ir::Op op, Fact fact) { return op.results().size() == 1 && factsOf(op).is(fact); }

// An op that did not run may be ill-formed.
ir::Value operandOf(ir::Op op, size_t position) {
  verify(position < op.operands().size(), op.name(), " has too few operands");
  return op.operands()[position];
}

Ints listOf(ir::Op op, std::string_view name, size_t rank) {
  auto list = op.attribute(name).as<Ints>();
  verify(list.size() == rank, name, " does not have one entry for each axis");
  return list;
}

Ints stridesOf(ir::Op slice, size_t rank) {
  Ints strides = slice.attribute("strides") ? listOf(slice, "strides", rank) : Ints(rank, 1);
  verify(std::ranges::all_of(strides, [](int64_t stride) { return stride > 0; }), "a stride is not positive");
  return strides;
}

// The value of an argument or a constant that holds `count` integers. One that ops compute follows by itself.
Tensor fixedIntegers(ir::Value value, size_t count, const Specimen& specimen) {
  const Tensor tensor = specimen.traced(value);
  const bool isFixed = !value.definingOp() || isConstant(value.definingOp());
  return isFixed && tensor && tensor.type().is(kInteger) && std::cmp_equal(tensor.size(), count) ? tensor : Tensor();
}

// The operand that spells out the result's shape, where -1 stands for any extent.
std::optional<size_t> shapeOperand(ir::Op op, const Specimen& specimen) {
  const Tensor result = op.results().size() == 1 ? specimen.traced(op.results()[0]) : Tensor();
  const std::vector<ir::Value> operands = op.operands();
  for (size_t i = operands.size(); result.rank() > 0 && i-- > 0;) {
    const Tensor list = fixedIntegers(operands[i], result.rank(), specimen);
    if (list.rank() == 1 && compatible(integers(list), result.shape())) return i;
  }
  return std::nullopt;
}

// Shrinks the axes of `larger` that are its own until it has as many elements as `smaller`.
void matchSize(ir::Value larger, ir::Value smaller, Extents& extents) {
  std::vector<size_t> shared;
  for (size_t axis = 0; axis < extents.original(smaller).size(); ++axis)
    shared.push_back(extents.dimension(smaller, axis));
  const Shape original = extents.original(larger);
  Shape shape = extents.planned(larger);
  int64_t left = elementCount(extents.planned(smaller));
  for (const bool isSettled : {true, false}) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const bool isShared = std::ranges::count(shared, extents.dimension(larger, axis)) > 0;
      if (isSettled != (isShared || extents.planned(larger)[axis] != original[axis])) continue;
      shape[axis] = std::gcd(shape[axis], left);
      left /= shape[axis];
    }
  }
  // A factor that is left goes to any axis with room for it.
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] * left <= extents.planned(larger)[axis]) shape[axis] *= std::exchange(left, 1);
  }
  extents.limit(larger, shape);
}

// Takes what is too much from the high edge, and then from the low one.
void trimPadding(int64_t excess, int64_t& low, int64_t& high) {
  for (int64_t* edge : {&high, &low}) {
    const int64_t taken = std::max<int64_t>(0, std::min(excess, *edge));
    *edge -= taken;
    excess -= taken;
  }
}

// An op, with the planned shapes of its first operand and its result.
struct Site {
  void refitSlice() const {
    Ints starts = listOf(op, "start_indices", from.size());
    Ints limits = stridesOf(op, from.size());
    for (size_t axis = 0; axis < from.size(); ++axis) {
      const int64_t span = to[axis] == 0 ? 0 : (to[axis] - 1) * limits[axis] + 1;
      starts[axis] = std::min(starts[axis], from[axis] - span);
      limits[axis] = starts[axis] + span;
    }
    candidate.draft.setIntegers(op, "start_indices", starts);
    candidate.draft.setIntegers(op, "limit_indices", limits);
  }

  void refitPad() const {
    Ints low = listOf(op, "edge_padding_low", from.size());
    Ints high = listOf(op, "edge_padding_high", from.size());
    const Ints interior = listOf(op, "interior_padding", from.size());
    for (size_t axis = 0; axis < from.size(); ++axis) {
      const int64_t extent = low[axis] + from[axis] + (from[axis] - 1) * interior[axis] + high[axis];
      trimPadding(extent - to[axis], low[axis], high[axis]);
    }
    candidate.draft.setIntegers(op, "edge_padding_low", low);
    candidate.draft.setIntegers(op, "edge_padding_high", high);
  }

  // The second operand has `width` integers for each axis.
  void refitOperand(size_t width, const std::function<void(size_t, std::span<int64_t>)>& change) const {
    const Tensor was = fixedIntegers(operandOf(op, 1), width * from.size(), specimen);
    if (!was) return;
    Ints values = integers(was);
    for (size_t axis = 0; axis < from.size(); ++axis) change(axis, std::span(values).subspan(width * axis, width));
    if (values != integers(was)) candidate.setOperand(op, 1, fromVector(was.type(), was.shape(), values));
  }

  ir::Op op;
  Shape from;
  Shape to;
  const Specimen& specimen;
  Candidate& candidate;
};

}  // namespace

bool readsResultType(ir::Op op) { return is(op, Fact::shapeFromType); }

bool choosesShape(ir::Op op, const Specimen& specimen) {
  return is(op, Fact::slice) || is(op, Fact::pad) || readsResultType(op) || op.attribute("broadcast_sizes") ||
         shapeOperand(op, specimen);
}

void constrain(ir::Op op, Extents& extents) {
  if (is(op, Fact::slice)) {
    Shape most = extents.planned(operandOf(op, 0));
    const Ints strides = stridesOf(op, most.size());
    for (size_t axis = 0; axis < most.size(); ++axis) {
      if (most[axis] > 0) most[axis] = (most[axis] - 1) / strides[axis] + 1;
    }
    extents.limit(op.results()[0], most);
  } else if (is(op, Fact::sliceUpdate)) {
    extents.limit(operandOf(op, 1), extents.planned(operandOf(op, 0)));
  } else if (is(op, Fact::reshape)) {
    const ir::Value operand = operandOf(op, 0);
    const ir::Value result = op.results()[0];
    const auto isKnown = [&](ir::Value value) {
      return !extents.original(value).empty() && isStatic(extents.original(value));
    };
    if (!isKnown(operand) || !isKnown(result)) return;
    const int64_t growth = elementCount(extents.planned(result)) - elementCount(extents.planned(operand));
    if (growth != 0) matchSize(growth > 0 ? result : operand, growth > 0 ? operand : result, extents);
  }
}

void refit(ir::Op op, const Extents& extents, const Specimen& specimen, Candidate& candidate) {
  if (op.results().size() != 1 || op.operands().empty()) return;
  const Site site{op, extents.planned(op.operands()[0]), extents.planned(op.results()[0]), specimen, candidate};
  const bool resultShrinks = site.to != extents.original(op.results()[0]);
  if (!resultShrinks && site.from == extents.original(op.operands()[0])) return;

  if (const std::optional<size_t> position = shapeOperand(op, specimen)) {
    const Tensor was = specimen.traced(op.operands()[*position]);
    candidate.setOperand(op, *position, fromVector(was.type(), site.to));
  }
  if (op.attribute("broadcast_sizes") && site.to.size() >= site.from.size()) {
    candidate.draft.setIntegers(op, "broadcast_sizes", {site.to.begin(), site.to.end() - std::ssize(site.from)});
  } else if (op.attribute("slice_sizes")) {
    Ints sizes = listOf(op, "slice_sizes", site.from.size());
    std::ranges::transform(sizes, site.from, sizes.begin(), std::ranges::min);
    candidate.draft.setIntegers(op, "slice_sizes", is(op, Fact::slice) ? site.to : sizes);
  } else if (site.from.size() != site.to.size()) {
    return;
  } else if (op.attribute("limit_indices")) {
    site.refitSlice();
  } else if (op.attribute("edge_padding_low")) {
    site.refitPad();
  } else if (is(op, Fact::slice)) {
    site.refitOperand(1, [&](size_t axis, std::span<int64_t> start) {
      start[0] = std::min(start[0], site.from[axis] - site.to[axis]);
    });
  } else if (is(op, Fact::pad)) {
    site.refitOperand(2, [&](size_t axis, std::span<int64_t> edges) {
      trimPadding(edges[0] + site.from[axis] + edges[1] - site.to[axis], edges[0], edges[1]);
    });
  }
}

}  // namespace assay
