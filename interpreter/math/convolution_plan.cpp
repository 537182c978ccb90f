#include "interpreter/math/convolution_plan.h"

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/product.h"

namespace assay::math {
namespace {

Ints axisOrder(const Ints& axes, int64_t rank) {
  if (axes.empty()) return sequence(rank);
  requirePermutation(axes, rank);
  return axes;
}

}  // namespace

ConvolutionPlan::ConvolutionPlan(const Shape& inputShape, const Shape& filterShape, const Convolution& convolution) {
  const int64_t rank = std::ssize(convolution.window) + 2;
  require(std::ssize(inputShape) == rank && std::ssize(filterShape) == rank, "the input ", inputShape,
          " and the filter ", filterShape, " must have rank ", rank);
  elementCount(inputShape);
  elementCount(filterShape);
  inputAxes = axisOrder(convolution.inputAxes, rank);
  filterAxes = axisOrder(convolution.filterAxes, rank);
  outputAxes = axisOrder(convolution.outputAxes, rank);
  input = pick(inputShape, inputAxes);
  filter = pick(filterShape, filterAxes);
  splitIntoGroups(convolution.featureGroups, convolution.batchGroups);

  output = {input[0] / convolution.batchGroups};
  window.emplace_back();
  for (int64_t axis = 1; axis < rank - 1; ++axis) {
    window.push_back(convolution.window[axis - 1]);
    window.back().size = filter[axis - 1];
    output.push_back(window.back().outputLength(input[axis]));
  }
  window.emplace_back();
  output.push_back(filter.back());
}

void ConvolutionPlan::splitIntoGroups(int64_t featureGroups, int64_t batchGroups) {
  require(featureGroups > 0 && batchGroups > 0 && (featureGroups == 1 || batchGroups == 1), "cannot have ",
          featureGroups, " feature groups and ", batchGroups, " batch groups");
  groups = featureGroups * batchGroups;
  groupsBatch = batchGroups > 1;
  groupInputs = filter[filter.size() - 2];
  groupOutputs = filter.back() / groups;
  require(input.back() == checkedMultiply(groupInputs, featureGroups), "the input has ",
          counted(input.back(), "feature"), ", but the filter takes ", counted(featureGroups, "group"), " of ",
          groupInputs);
  require(filter.back() % groups == 0, "cannot split ", filter.back(), " output features into ", groups, " groups");
  require(input[0] % batchGroups == 0, "cannot split a batch of ", input[0], " into ", groups, " groups");
}

Tensor ConvolutionPlan::paddedInput(const Tensor& given, const Tensor& padding) const {
  return padForWindow(transpose(given, inputAxes), padding, window);
}

Tensor ConvolutionPlan::repeatFeatures(const Tensor& padded) const {
  if (groupOutputs == 1) return padded;
  Shape shape = padded.shape();
  shape.back() = output.back();
  return readStrided(padded, {0, {1, 0}}, {padded.size(), groupOutputs}).reshaped(shape);
}

Patches::Patches(const ConvolutionPlan& plan, const Shape& padded) {
  const Ints strides = stridesOf(padded);
  Ints windowStrides = strides;
  Ints tapStrides = strides;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    windowStrides[axis] *= plan.window[axis].stride;
    tapStrides[axis] *= plan.window[axis].dilation;
  }
  windows = offsetTable(std::span(plan.output).first(padded.size() - 1), windowStrides);
  taps = offsetTable(std::span(plan.filter).first(padded.size() - 1), std::span(tapStrides).subspan(1));
  groupStride = plan.groupsBatch ? plan.output[0] * strides[0] : plan.groupInputs;
}

FilterMatrix::FilterMatrix(const ConvolutionPlan& plan, const Shape& filter) {
  const Ints strides = pick(stridesOf(filter), plan.filterAxes);
  taps = offsetTable(std::span(plan.filter).first(filter.size() - 1), strides);
  features = offsetTable(std::span(plan.filter).last(1), std::span(strides).last(1));
}

}  // namespace assay::math
