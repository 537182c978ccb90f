#include "interpreter/ops/tf/quantization/channels.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/value/marks.h"

namespace assay {

Channels::Channels(OpView& op, std::string_view attribute) {
  const int64_t axis = op.attr(attribute, -1);
  require(axis >= -1, attribute, " must be -1 or an axis, got ", axis);
  if (axis >= 0) axis_ = axis;
}

int64_t Channels::count(const Tensor& x) const { return axis_ ? x.dim(*axis_) : 1; }

Ints Channels::otherAxes(const Tensor& x) const {
  return math::otherAxes(axis_ ? Ints{math::wrapAxis(*axis_, x.rank())} : Ints{}, x.rank());
}

void Channels::requireParameter(const Tensor& parameter, const Tensor& x, std::string_view what) const {
  const Shape shape = axis_ ? Shape{count(x)} : Shape{};
  require(parameter.shape() == shape, what, " for ", x, " must have the shape ", shape, ", got ", parameter);
}

Tensor Channels::spread(const Tensor& parameter, const Tensor& x, std::string_view what) const {
  requireParameter(parameter, x, what);
  if (!axis_) return parameter;
  Shape shape(x.rank() - math::wrapAxis(*axis_, x.rank()), 1);
  shape[0] = count(x);
  return parameter.reshaped(shape);
}

int64_t Channels::runLength(const Tensor& x) const {
  return axis_ ? math::AxisSplit(x.shape(), *axis_).inner : x.size();
}

Tensor storeLevels(const Tensor& levels, ElementType type) {
  const auto lowest = static_cast<double>(type.lowestInteger());
  const auto highest = static_cast<double>(type.highestInteger());
  Tensor stored = convert(levels, type);
  const std::vector<double> values = toVector<double>(levels);
  markWhere(stored, Mark::free, [&](int64_t at) { return !(values[at] >= lowest && values[at] <= highest); });
  return stored;
}

ElementType resultElement(OpView& op, TypeSet types) {
  const ElementType type = op.resultType().element;
  verify(type.is(types), "cannot give elements of type ", type);
  return type;
}

}  // namespace assay
