// A convolution as one matrix product for each group, whose operands are read through tables of offsets.
#pragma once

#include "interpreter/math/convolve.h"

namespace assay::math {

// A checked convolution, with all shapes in the order NHWC or HWIO.
struct ConvolutionPlan {
  ConvolutionPlan(const Shape& inputShape, const Shape& filterShape, const Convolution& convolution);

  bool isEmpty() const { return elementCount(filter) == 0 || elementCount(output) == 0; }
  bool isDepthwise() const { return groups > 1 && !groupsBatch && groupInputs == 1; }

  // The input in the order NHWC, dilated and padded with a scalar.
  Tensor paddedInput(const Tensor& given, const Tensor& padding) const;
  // With each feature repeated for each of its outputs, every channel of a depthwise convolution stands alone.
  Tensor repeatFeatures(const Tensor& padded) const;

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

 private:
  void splitIntoGroups(int64_t featureGroups, int64_t batchGroups);
};

// The first group of a padded input as a matrix, with a row for each window and a column for each weight.
struct Patches {
  Patches(const ConvolutionPlan& plan, const Shape& padded);

  Ints windows;
  Ints taps;
  int64_t groupStride;
};

// The filter, in the order of axes that it has, as a matrix with a row for each tap and a column for each output
// feature.
struct FilterMatrix {
  FilterMatrix(const ConvolutionPlan& plan, const Shape& filter);

  Ints taps;
  Ints features;
};

}  // namespace assay::math
