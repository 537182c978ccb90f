// Runs a test's body in each way that the loops can use the processor.
#pragma once

#include <gtest/gtest.h>

#include "interpreter/math/cpu.h"
#include "interpreter/value/text.h"

namespace assay::math {

// The plainest comes first. The others take each fast path for any work, however small.
template <class Body>
void forEachCpuUse(Body body) {
  using enum Vectors;
  const CpuUse usual = cpuUse();
  for (const CpuUse use : {CpuUse{1, portable, INT64_MAX, INT64_MAX, INT64_MAX}, CpuUse{1, avx512},
                           CpuUse{3, avx2, 1, 1, 1}, CpuUse{2, avx512, 1, 1, 1}, CpuUse{7, portable, 1, 1, 1}}) {
    SCOPED_TRACE(concat(counted(use.threads, "thread"), " with vectors of kind ", static_cast<int>(use.widest)));
    cpuUse() = use;
    body();
  }
  cpuUse() = usual;
}

}  // namespace assay::math
