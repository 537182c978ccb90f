#include "interpreter/exec/flows.h"

#include "interpreter/exec/probes.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// Absent unless `x` broadcasts to the shape.
Tensor spread(const Tensor& x, const Shape& shape, int64_t vectorAxis) {
  Shape placed = x.shape();
  if (x.rank() == 1 && vectorAxis >= 0 && vectorAxis < std::ssize(shape)) placed.resize(shape.size() - vectorAxis, 1);
  return math::broadcastShapeIfAny(placed, shape) == shape ? math::broadcastTo(x.reshaped(placed), shape) : Tensor();
}

void addElementwise(const Tensor& operand, Tensor& result, int64_t vectorAxis) {
  if (operand.size() == 1) return addMark(result, operand.worstMark());
  const Tensor mask = spread(maskOf(operand), result.shape(), vectorAxis);
  mask ? addMask(result, mask) : addMark(result, loosened(operand.worstMark()));
}

void addSelected(const Tensors& operands, Tensor& result, int64_t vectorAxis) {
  if (operands[0].size() == 1) {
    addElementwise(operands[elementAt<bool>(operands[0], 0) ? 1 : 2], result, -1);
    const bool setsShape = operands[1].rank() == operands[2].rank() && operands[1].shape() != operands[2].shape();
    return addMark(result, setsShape ? withShape(operands[0].worstMark()) : operands[0].worstMark());
  }
  const Tensor condition = spread(operands[0], result.shape(), vectorAxis);
  const Tensor onTrue = spread(maskOf(operands[1]), result.shape(), -1);
  const Tensor onFalse = spread(maskOf(operands[2]), result.shape(), -1);
  if (!condition || !onTrue || !onFalse) return addMark(result, loosened(worstMarkOf(operands)));
  addMask(result, math::select(condition, onTrue, onFalse));
  addElementwise(operands[0], result, vectorAxis);
}

Ints axesOf(const Flowing& run, int64_t rank) {
  const auto [attribute, operand, last] = run.facts.axes;
  Ints axes;
  if (operand >= 0) {
    axes = integers(run.operands.at(operand));
  } else if (attribute == nullptr) {
    for (int64_t axis = std::max<int64_t>(rank - last, 0); axis < rank; ++axis) axes.push_back(axis);
  } else if (const ir::Attribute given = run.op.attribute(attribute); !given) {
    axes = {-1};
  } else {
    axes = given.kind() == ir::Attribute::Kind::integer ? Ints{given.as<int64_t>()} : given.as<Ints>();
  }
  std::erase_if(axes, [&](int64_t axis) { return axis < -rank || axis >= rank; });
  for (int64_t& axis : axes) axis = math::wrapAxis(axis, rank);
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  return axes;
}

// Whether the data operands have the same lanes, with none broadcast. Scalars, such as initial values, aside.
bool shareLanes(const Flowing& run) {
  std::optional<Shape> common;
  for (size_t i = 0; i < run.operands.size(); ++i) {
    const Tensor& x = run.operands[i];
    if (x.rank() == 0 || !run.facts.data.contains(i, run.operands.size())) continue;
    const Shape others = math::pick(x.shape(), math::otherAxes(axesOf(run, x.rank()), x.rank()));
    if (common && common != others) return false;
    common = others;
  }
  return true;
}

// A result has the axes at any length, lacks them, or has others in place of the last ones.
void addLanes(const Tensor& operand, const Ints& axes, Tensor& result) {
  const Tensor lanes = math::reduce(maskOf(operand), axes, math::Fold::max);
  Shape shape = operand.shape();
  for (const int64_t axis : axes) shape[axis] = 1;
  const Shape others = math::pick(operand.shape(), math::otherAxes(axes, operand.rank()));
  if (result.shape() == others) return addMask(result, lanes);
  if (result.rank() != operand.rank()) {
    if (axes.empty() || axes[0] != std::ssize(others) || result.rank() < std::ssize(others))
      return addMark(result, loosened(operand.worstMark()));
    shape.resize(result.rank(), 1);
  }
  const Tensor mask = spread(lanes.reshaped(shape), result.shape(), -1);
  mask ? addMask(result, mask) : addMark(result, loosened(operand.worstMark()));
}

// A sort leaves an element's poison in one place, and not in all of its lane.
Tensor loosenedEach(Tensor x) {
  std::vector<Mark> marks = marksOf(x);
  std::ranges::transform(marks, marks.begin(), loosened);
  x.setMarks(marks);
  return x;
}

}  // namespace

bool followsIndices(const OpFacts& facts) {
  return facts.flow == Flow::movement && !facts.is(Fact::sizedByValues) && !facts.is(Fact::writes) &&
         !facts.is(Fact::slice) && !facts.is(Fact::sliceUpdate);
}

void flowMarks(const Flowing& run) {
  const OpFacts& facts = run.facts;
  if (facts.flow == Flow::select) return addSelected(run.operands, *run.results[0], facts.vectorAxis);
  if (facts.flow == Flow::movement || facts.flow == Flow::accumulation || facts.flow == Flow::contraction)
    return probeMarks(run);
  for (size_t i = 0; i < run.operands.size(); ++i) {
    const Tensor& operand = run.operands[i];
    if (!operand.unspecified() || !facts.data.contains(i, run.operands.size())) continue;
    for (Tensor* result : run.results) {
      if (facts.flow == Flow::elementwise) {
        addElementwise(operand, *result, facts.vectorAxis);
      } else if (facts.flow == Flow::lanes && operand.size() > 1 && shareLanes(run)) {
        addLanes(loosenedEach(operand), axesOf(run, operand.rank()), *result);
      } else {
        addMark(*result, loosened(operand.worstMark()));
      }
    }
  }
}

}  // namespace assay
