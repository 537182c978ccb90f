// The comparisons of StableHLO's and IREE's tests, behind the check.* ops and the @check.* custom calls. Each raises an
// error of kind `check` that shows the first differing element. Shapes must agree; differing element types are
// ill-formed.
#pragma once

#include "interpreter/exec/lanes.h"

namespace assay::check {

// Under such an observer, a check that fails only on unspecified elements does not end the run.
class Listener : public LaneObserver {
 public:
  virtual void onOpenCheck(Error error) = 0;
};

// The zeros are equal, and NaN matches NaN.
void expectEqual(const Context& context, const Tensor& got, const Tensor& want);

// The same, but the zeros differ.
void expectSame(const Context& context, const Tensor& got, const Tensor& want);

// Floats, and each part of a complex number, differ by at most `tolerance + relative |want|`. NaN matches NaN, and an
// infinity only itself. Other types must be equal.
void expectAlmostEqual(const Context& context, const Tensor& got, const Tensor& want, double tolerance,
                       double relative = 0);

// Floats, or the farther parts of complex numbers, are `leastUlps` to `mostUlps` steps of their type apart. Two NaNs
// are 0 apart, and a NaN or an infinity is 2^64 - 1 from anything else.
void expectClose(const Context& context, const Tensor& got, const Tensor& want, uint64_t leastUlps, uint64_t mostUlps);

}  // namespace assay::check
