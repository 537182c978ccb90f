// What is counted of a tensor over many inputs.
#pragma once

#include <cmath>

#include "harness/diff/layers/estimate.h"

namespace assay::layers {

// The energy of a signal and of its error.
struct Noise {
  // `error` takes a position in `want`.
  template <class Error>
  void add(const Floats& want, Error error) {
    const auto [signals, noises] = math::sumsOf(want.size(), [error, wanted = want.data()](size_t at) {
      const double x = wanted[at];
      const double square = error(at) * error(at);
      const bool counts = std::isfinite(x);
      return std::array{counts ? x * x : 0, !counts ? 0 : square < HUGE_VAL ? square : HUGE_VAL};
    });
    signal += signals;
    noise += noises;
  }
  void add(const Noise& other);
  // In dB. NaN without a signal, and infinite without an error.
  double sqnr() const;

  double signal = 0;
  double noise = 0;
};

// How a quantized tensor's range suits the values that it should hold.
struct RangeUse {
  // An element saturates if it lies outside by more than a step and its radius.
  void add(const Estimate& values, const Tensor& radius, ElementType type);
  void add(const RangeUse& other);

  int64_t samples = 0;
  int64_t saturatedSamples = 0;
  int64_t elements = 0;
  int64_t saturated = 0;
  Noise clipping;
  Interval seen;               // zero lies in it
  std::vector<Interval> each;  // the same of each sample
};

struct LayerFigures {
  void add(const LayerFigures& other);

  double error = 0;
  double share = 0;
  Noise alone;
  Noise total;
  RangeUse range;
};

struct ResultTally {
  void add(const Tensor& got, const Tensor& want);
  void add(const ResultTally& other);

  Noise noise;
  int64_t rows = 0;
  int64_t agreeing = 0;
};

}  // namespace assay::layers
