#include "interpreter/math/convolve.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/convolution_plan.h"
#include "interpreter/math/cpu.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/product.h"
#include "interpreter/math/scalar.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

using Plan = ConvolutionPlan;

Ints inverse(const Ints& permutation) {
  Ints inverted(permutation.size());
  for (int64_t axis = 0; axis < std::ssize(permutation); ++axis) inverted[permutation[axis]] = axis;
  return inverted;
}

Tensor arrangedOutput(const Tensor& given, const Plan& plan, ElementType accumulator) {
  const Shape expected = pick(plan.output, inverse(plan.outputAxes));
  require(given.shape() == expected, "the convolution gives the shape ", expected, ", not that of ", given);
  return transpose(convert(given, accumulator), plan.outputAxes);
}

Ints multiples(int64_t count, int64_t step) { return offsetTable({&count, 1}, {&step, 1}); }

Tensor paddedInput(const Tensor& input, const Plan& plan, ElementType accumulator) {
  return plan.paddedInput(convert(input, accumulator), Tensor(accumulator));
}

// The part that gives some outputs along one axis. Negative padding cuts the rest of the input off.
void narrow(Plan& plan, size_t axis, int64_t first, int64_t count) {
  WindowAxis& window = plan.window[axis];
  window.low -= first * window.stride;
  window.high -= (plan.output[axis] - first - count) * window.stride;
  plan.output[axis] = count;
}

// It does so little with each element that a padded copy would take as long, were it not made in bands that stay in
// the cache.
Tensor convolveDepthwise(const Tensor& input, const Tensor& filter, const Plan& plan) {
  constexpr int64_t kBandBytes = 1 << 17;
  Tensor sums = Tensor::uninitialized(input.type(), plan.output);
  const Tensor matrix = transpose(filter, plan.filterAxes).reshaped({filter.size() / sums.dim(-1), sums.dim(-1)});
  const Tensor ordered = transpose(input, plan.inputAxes);
  // Bands hold whole images, or else some rows of one.
  const int64_t rowBytes = std::max<int64_t>(ordered.byteSize() / plan.output[0] / plan.output[1], 1);
  const int64_t rowsOfBand = std::max(kBandBytes / rowBytes, 4 * plan.window[1].span() / plan.window[1].stride + 1);
  const int64_t rows = plan.output.size() > 2 ? std::min(rowsOfBand, plan.output[1]) : plan.output[1];
  const int64_t images = std::max<int64_t>(rowsOfBand / plan.output[1], 1);
  const int64_t bandsOfImage = ceilingQuotient(plan.output[1], rows);
  const int64_t bands = ceilingQuotient(plan.output[0], images) * bandsOfImage;
  inParallel(bands, sums.size() / bands * matrix.dim(0), [&](int64_t first, int64_t end) {
    for (int64_t band = first; band < end; ++band) {
      const int64_t image = band / bandsOfImage * images;
      const int64_t row = band % bandsOfImage * rows;
      Plan part = plan;
      narrow(part, 0, image, std::min(images, plan.output[0] - image));
      narrow(part, 1, row, std::min(rows, plan.output[1] - row));
      const Tensor padded = part.repeatFeatures(padForWindow(ordered, Tensor(input.type()), part.window));
      const Patches patches(part, padded.shape());
      multiplyChannels({padded, patches.windows, patches.taps}, matrix, sums,
                       (image * plan.output[1] + row) * (sums.size() / plan.output[0] / plan.output[1]));
    }
  });
  return sums;
}

Tensor convolveGroups(const Tensor& padded, const Tensor& filter, const Plan& plan) {
  Tensor sums = Tensor::uninitialized(padded.type(), plan.output);
  const Patches patches(plan, padded.shape());
  const FilterMatrix weights(plan, filter.shape());
  inParallel(plan.groups, sums.size() / plan.groups * std::ssize(patches.taps), [&](int64_t first, int64_t end) {
    for (int64_t group = first; group < end; ++group) {
      const int64_t feature = group * plan.groupOutputs;
      multiplyMatrices({padded, patches.windows, patches.taps, group * patches.groupStride},
                       {filter, weights.taps, std::span(weights.features).subspan(feature, plan.groupOutputs)}, sums,
                       feature, plan.output.back());
    }
  });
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
    const Tensor weights = convert(filter, accumulator);
    sums = plan.isDepthwise() ? convolveDepthwise(convert(input, accumulator), weights, plan)
                              : convolveGroups(paddedInput(input, plan, accumulator), weights, plan);
  }
  return transpose(convert(sums, result), inverse(plan.outputAxes));
}

Tensor convolveToInput(const Shape& inputShape, const Tensor& filter, const Tensor& output,
                       const Convolution& convolution, ElementType result) {
  const Plan plan(inputShape, filter.shape(), convolution);
  const ElementType accumulator = accumulatorType(result);
  const Tensor spread = arrangedOutput(output, plan, accumulator);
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
  const Tensor factors = arrangedOutput(output, plan, accumulator);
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
