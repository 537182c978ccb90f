#include "interpreter/math/convolve.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/product.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

Ints axisOrder(const Ints& axes, int64_t rank) {
  if (axes.empty()) return sequence(rank);
  requirePermutation(axes, rank);
  return axes;
}

Ints inverse(const Ints& permutation) {
  Ints inverted(permutation.size());
  for (int64_t axis = 0; axis < std::ssize(permutation); ++axis) inverted[permutation[axis]] = axis;
  return inverted;
}

// A checked convolution as one matrix product for each group, with all shapes in the order NHWC or HWIO.
struct Plan {
  Plan(const Shape& inputShape, const Shape& filterShape, const Convolution& convolution) {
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

  void splitIntoGroups(int64_t featureGroups, int64_t batchGroups) {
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

  bool isEmpty() const { return elementCount(filter) == 0 || elementCount(output) == 0; }

  Tensor arrangedOutput(const Tensor& given, ElementType accumulator) const {
    const Shape expected = pick(output, inverse(outputAxes));
    require(given.shape() == expected, "the convolution gives the shape ", expected, ", not that of ", given);
    return transpose(convert(given, accumulator), outputAxes);
  }

  Ints inputAxes;
  Ints filterAxes;
  Ints outputAxes;
  Shape input;
  Shape filter;
  Shape output;
  Window window;  // over all axes of the input
  int64_t groups = 1;
  bool groupsBatch = false;
  int64_t groupInputs = 0;
  int64_t groupOutputs = 0;
};

// The first group of a padded input as a matrix, with a row for each window and a column for each weight.
struct Patches {
  Patches(const Plan& plan, const Shape& padded) {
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

  Ints windows;
  Ints taps;
  int64_t groupStride;
};

Ints multiples(int64_t count, int64_t step) { return offsetTable({&count, 1}, {&step, 1}); }

Tensor paddedInput(const Tensor& input, const Plan& plan, ElementType accumulator) {
  return padForWindow(transpose(convert(input, accumulator), plan.inputAxes), Tensor(accumulator), plan.window);
}

// With each input feature repeated for each of its outputs, every channel stands alone.
Tensor convolveDepthwise(Tensor padded, const Tensor& weights, const Plan& plan) {
  if (plan.groupOutputs > 1) {
    Shape shape = padded.shape();
    shape.back() = plan.output.back();
    padded = readStrided(padded, {0, {1, 0}}, {padded.size(), plan.groupOutputs}).reshaped(shape);
  }
  const Patches patches(plan, padded.shape());
  const Tensor matrix = weights.reshaped({std::ssize(patches.taps), plan.output.back()});
  return multiplyChannels({padded, patches.windows, patches.taps}, matrix).reshaped(plan.output);
}

Tensor convolveGroups(const Tensor& padded, const Tensor& weights, const Plan& plan) {
  Tensor sums = Tensor::uninitialized(padded.type(), plan.output);
  const Patches patches(plan, padded.shape());
  const Ints rows = multiples(std::ssize(patches.taps), plan.output.back());
  const Ints columns = sequence(plan.groupOutputs);
  for (int64_t group = 0; group < plan.groups; ++group) {
    const int64_t feature = group * plan.groupOutputs;
    multiplyMatrices({padded, patches.windows, patches.taps, group * patches.groupStride},
                     {weights, rows, columns, feature}, sums, feature, plan.output.back());
  }
  return sums;
}

// Adds each element of a matrix of patches to the place in `target` that it stands for.
void addPatches(const Tensor& values, std::span<const int64_t> windows, const Ints& taps, int64_t start,
                Tensor& target) {
  withAccumulator(target.type(), [&]<class T>() {
    const T* in = values.elements<T>().data();
    T* out = target.mutableElements<T>().data() + start;
    for (const int64_t window : windows) {
      for (const int64_t tap : taps) out[window + tap] += *in++;
    }
  });
}

}  // namespace

Shape convolvedShape(const Shape& input, const Shape& filter, const Convolution& convolution) {
  const Plan plan(input, filter, convolution);
  return pick(plan.output, inverse(plan.outputAxes));
}

Tensor convolve(const Tensor& input, const Tensor& filter, const Convolution& convolution, ElementType result) {
  const Plan plan(input.shape(), filter.shape(), convolution);
  const ElementType accumulator = accumulatorType(result);
  Tensor sums;
  if (plan.isEmpty()) {
    sums = Tensor(accumulator, plan.output);
  } else {
    const Tensor padded = paddedInput(input, plan, accumulator);
    const Tensor weights = transpose(convert(filter, accumulator), plan.filterAxes);
    const bool depthwise = plan.groups > 1 && !plan.groupsBatch && plan.groupInputs == 1;
    sums = depthwise ? convolveDepthwise(padded, weights, plan) : convolveGroups(padded, weights, plan);
  }
  return transpose(convert(sums, result), inverse(plan.outputAxes));
}

Tensor convolveToInput(const Shape& inputShape, const Tensor& filter, const Tensor& output,
                       const Convolution& convolution, ElementType result) {
  const Plan plan(inputShape, filter.shape(), convolution);
  const ElementType accumulator = accumulatorType(result);
  const Tensor spread = plan.arrangedOutput(output, accumulator);
  if (plan.isEmpty() || elementCount(inputShape) == 0) return convert(Tensor(accumulator, inputShape), result);

  Tensor padded = paddedInput(Tensor(accumulator, inputShape), plan, accumulator);
  const Tensor weights = transpose(convert(filter, accumulator), plan.filterAxes);
  const Patches patches(plan, padded.shape());
  const int64_t windowCount = std::ssize(patches.windows);
  const int64_t tapCount = std::ssize(patches.taps);
  const Ints rows = multiples(windowCount, plan.output.back());
  const Ints features = sequence(plan.groupOutputs);
  const Ints columns = multiples(tapCount, plan.output.back());
  constexpr int64_t kWindowsAtOnce = 120;
  Tensor values = Tensor::uninitialized(accumulator, {std::min(windowCount, kWindowsAtOnce), tapCount});
  for (int64_t group = 0; group < plan.groups; ++group) {
    const int64_t feature = group * plan.groupOutputs;
    for (int64_t first = 0; first < windowCount; first += kWindowsAtOnce) {
      const int64_t count = std::min(kWindowsAtOnce, windowCount - first);
      multiplyMatrices({spread, std::span(rows).subspan(first, count), features, feature},
                       {weights, features, columns, feature}, values, 0, tapCount);
      addPatches(values, std::span(patches.windows).subspan(first, count), patches.taps, group * patches.groupStride,
                 padded);
    }
  }

  Window edges;
  Ints steps;
  for (const WindowAxis& axis : plan.window) {
    edges.push_back({.low = -axis.low, .high = -axis.high});
    steps.push_back(axis.inputDilation);
  }
  const Tensor sums = slice(padForWindow(padded, Tensor(accumulator), edges), Ints(steps.size()), plan.input, steps);
  return transpose(convert(sums, result), inverse(plan.inputAxes));
}

Tensor convolveToFilter(const Tensor& input, const Shape& filterShape, const Tensor& output,
                        const Convolution& convolution, ElementType result) {
  const Plan plan(input.shape(), filterShape, convolution);
  const ElementType accumulator = accumulatorType(result);
  const Tensor factors = plan.arrangedOutput(output, accumulator);
  Tensor sums(accumulator, plan.filter);
  if (!plan.isEmpty()) {
    const Tensor padded = paddedInput(input, plan, accumulator);
    const Patches patches(plan, padded.shape());
    const Ints rows = multiples(std::ssize(patches.windows), plan.output.back());
    const Ints columns = sequence(plan.groupOutputs);
    for (int64_t group = 0; group < plan.groups; ++group) {
      const int64_t feature = group * plan.groupOutputs;
      multiplyMatrices({padded, patches.taps, patches.windows, group * patches.groupStride},
                       {factors, rows, columns, feature}, sums, feature, plan.output.back());
    }
  }
  return transpose(convert(sums, result), inverse(plan.filterAxes));
}

}  // namespace assay::math
