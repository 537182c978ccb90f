// Non-max suppression: picks the best-scoring items that are not too like those already picked. It computes in f32.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "interpreter/value/shape.h"

namespace assay::math {

struct Suppression {
  int64_t limit = 0;                 // on the number picked
  float scoreThreshold = -INFINITY;  // a score must be above it
  float overlapThreshold = 1;        // an item that overlaps a picked one by more is dropped
  bool dropsAtThreshold = false;     // as is one that overlaps it by just as much
  float softSigma = 0;               // if positive, each overlap scales a score by exp(-overlap^2 / (2 sigma))
};

struct Survivors {
  Ints indices;
  std::vector<float> scores;
};

// The best first; of equal scores, the lowest index first.
Survivors suppress(std::span<const float> scores, const std::function<float(int64_t item, int64_t picked)>& overlap,
                   const Suppression& options);

// Of two boxes among `boxes`, each given by two opposite corners as y, x, y, x. It is 0 if either has no area.
float intersectionOverUnion(std::span<const float> boxes, int64_t first, int64_t second);

}  // namespace assay::math
