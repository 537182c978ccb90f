#include "interpreter/ops/tf/nn/sliding.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/value/convert.h"

namespace assay {

Sliding::Sliding(OpView& op, int64_t rank, std::string_view dilationsName)
    : rank(rank),
      strides(op.attr("strides", Ints{})),
      dilations(dilationsName.empty() ? Ints(rank, 1) : op.attr(dilationsName, Ints(rank, 1))),
      paddings(op.attr("explicit_paddings", Ints{})) {
  if (op.attr("data_format", "") == "NCHW_VECT_C") unsupported("the data_format NCHW_VECT_C is not supported");
  featuresFirst =
      op.choice("data_format", {"NHWC", "NDHWC", "CHANNELS_LAST", "NCHW", "NCDHW", "CHANNELS_FIRST"}, "NHWC") >= 3;
  const size_t padding = op.choice("padding", {"SAME", "VALID", "EXPLICIT"});
  same = padding == 0;
  if (padding != 2) {
    require(paddings.empty(), "explicit_paddings must be empty unless padding is EXPLICIT");
    paddings.resize(2 * rank);
  }
  require(std::ssize(paddings) == 2 * rank && std::ranges::min(paddings) >= 0, "explicit_paddings ", paddings,
          " must be ", 2 * rank, " numbers that are not negative");
}

Ints Sliding::axes() const {
  Ints order = math::otherAxes(Ints{featureAxis()}, rank);
  order.push_back(featureAxis());
  return order;
}

math::Window Sliding::window(const Shape& input, const Ints& sizes) const {
  require(std::ssize(input) == rank, "the input must have rank ", rank, ", got the shape ", input);
  require(std::ssize(sizes) == rank, "the window sizes ", sizes, " must have ", rank, " entries");
  require(std::ssize(strides) == rank, "the strides ", strides, " must have ", rank, " entries");
  require(std::ssize(dilations) == rank, "the dilations ", dilations, " must have ", rank, " entries");
  math::Window window;
  for (int64_t i = 0; i < rank; ++i) {
    math::WindowAxis axis{sizes[i], strides[i], dilations[i], 1, paddings[2 * i], paddings[2 * i + 1]};
    if (same) axis.padSame(input[i]);
    // The engine's division rounds toward zero, so a window that is too large by less than two strides gives an
    // empty result and no error.
    const int64_t excess = checkedAdd(axis.span(), -checkedAdd(checkedAdd(input[i], axis.low), axis.high));
    require(same || excess / axis.stride < 2, "a window of sizes ", sizes, " does not fit in the shape ", input);
    window.push_back(axis);
  }
  return window;
}

math::Window Sliding::spatialWindow(const Shape& input, const Ints& sizes) const {
  math::Window all = window(input, sizes);
  require(all[0] == math::WindowAxis{} && all[featureAxis()] == math::WindowAxis{},
          "the window must not span, skip or pad the batch or the features");
  return all;
}

Tensor addAt(const Shape& shape, const Ints& positions, const Tensor& gradient) {
  return withComputeType<kInteger | kReal>(gradient.type(), [&]<class T>() {
    const std::vector<T> values = toVector<T>(gradient);
    std::vector<T> sums(elementCount(shape));
    for (size_t i = 0; i < positions.size(); ++i) sums[positions[i]] += values[i];
    return fromVector(gradient.type(), shape, sums);
  });
}

}  // namespace assay
