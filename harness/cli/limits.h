// The limits that a command line sets.
#pragma once

#include <optional>

#include "harness/cli/flags.h"
#include "interpreter/exec/context.h"
#include "interpreter/math/cpu.h"

namespace assay {

// Those that hold for the whole process.
struct ProcessLimits {
  static ProcessLimits current();
  void apply() const;

  TensorLimits tensor;
  int64_t fileBytes;
  int64_t nesting;
  math::CpuUse cpu;
};

struct Limits {
  void defineForLoading(Flags& flags);
  // With the seed, and those for loading.
  void defineForRunning(Flags& flags);

  RunOptions run;
  ProcessLimits process = ProcessLimits::current();
};

}  // namespace assay
