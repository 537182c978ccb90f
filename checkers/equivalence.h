// Tells a result that is wrong from one that differs only by rounding. docs/design/floats.md gives the rule.
#pragma once

#include "checkers/finding.h"
#include "interpreter/value/tensor.h"

namespace assay {

// From the best to the worst.
enum class Agreement : uint8_t {
  identical,
  rounding,
  quantization,
  special,   // they differ only where the first has NaN, an infinity or the other zero, or the second overflows
  unstable,  // far apart, but rounding alone can do that, as when it flips a comparison
  wrong,
};

// What else a program gives for a result when it rounds otherwise. Any part may be absent.
struct Roundings {
  Tensor wide;             // with every float computed in f64; see ir::widened
  Tensors jittered;        // with every value moved by a few units in its last place
  bool quantizes = false;  // the jitter moved quantized values too
};

struct Judgement {
  Agreement agreement = Agreement::identical;
  Difference difference;  // at the element that agrees least
  double allowed = 0;     // the error that rounding explains there
};

// Neither tensor may hold handles. A quantized one stands for its real values. Marks are not looked at.
Judgement judgeResult(const Tensor& before, const Tensor& after, const Roundings& ofBefore,
                      const Roundings& ofAfter = {});

}  // namespace assay
