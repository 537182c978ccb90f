// What is counted of a tensor over many inputs.
#pragma once

#include "harness/diff/layers/estimate.h"

namespace assay::layers {

// The energy of a signal and of its error.
struct Noise {
  void add(double want, double error);
  // In dB. NaN without a signal, and infinite without an error.
  double sqnr() const;

  double signal = 0;
  double noise = 0;
};

// How a quantized tensor's range suits the values that it should hold.
struct RangeUse {
  // An element saturates if it lies outside by more than a step and its radius.
  void add(const Estimate& values, const Tensor& radius, ElementType type);

  int64_t samples = 0;
  int64_t saturatedSamples = 0;
  int64_t elements = 0;
  int64_t saturated = 0;
  Noise clipping;
  Interval seen;  // zero lies in it
};

struct LayerFigures {
  double error = 0;
  double share = 0;
  Noise alone;
  Noise total;
  RangeUse range;
};

struct ResultTally {
  void add(const Tensor& got, const Tensor& want);

  Noise noise;
  int64_t rows = 0;
  int64_t agreeing = 0;
};

}  // namespace assay::layers
