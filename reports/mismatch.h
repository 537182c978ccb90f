// Where two tensors of one shape differ, as a report keeps it.
#pragma once

#include "checkers/tensors.h"

namespace assay::reports {

struct ValueMismatch {
  int64_t result = 0;
  int64_t differing = 0;
  int64_t total = 0;
  ElementDifference first;
  ElementDifference worst;
  std::vector<std::vector<double>> heat;
  Shape shape;
};

inline ValueMismatch valueMismatch(size_t result, const Mismatch& mismatch) {
  return {static_cast<int64_t>(result),
          mismatch.differing,
          mismatch.total,
          mismatch.first,
          mismatch.worst,
          mismatch.heat,
          mismatch.shape};
}

}  // namespace assay::reports
