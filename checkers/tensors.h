// Holds a result against its expected value.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interpreter/value/tensor.h"

namespace assay {

// Floats match when |got - want| <= atol + rtol |want|; complex numbers by their moduli. Quantized values match in
// the same way, counted in steps from their zero point, unless `steps` is set.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  bool signedZeros = false;
  std::optional<double> steps;  // that a quantized value may be off
};

struct ElementDifference {
  Ints index;
  std::string got;
  std::string want;
  // Infinite where there is no distance, as between strings or a NaN and a number.
  double absolute = 0;
  double relative = 0;
  double ulps = 0;  // steps between neighbouring values of the type
  bool isOfFloats = false;
};

struct Mismatch {
  std::string summary;
  // Only what is open in `got` differs. Otherwise the elements that are open are not counted.
  bool isExcused = false;
  // The rest is set only if shape and type agree.
  int64_t differing = 0;
  int64_t total = 0;
  ElementDifference first;
  ElementDifference worst;
  // The tensor as rows of its last axis, shrunk to a small grid: each cell is the largest absolute error of the
  // differing elements in it, or 0.
  std::vector<std::vector<double>> heat;
  Shape shape;

  // The summary, then a line each for the first and the worst element.
  std::string text() const;
};

std::optional<Mismatch> compareTensors(const Tensor& got, const Tensor& want, const Tolerance& tolerance);

// Whether it or a member of it has an element that is open.
bool holdsUnspecified(const Tensor& value);

}  // namespace assay
