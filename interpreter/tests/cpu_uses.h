// Runs a test's body in each way that the loops can use the processor.
#pragma once

#include <gtest/gtest.h>

#include "interpreter/math/cpu.h"
#include "interpreter/value/text.h"

namespace assay::math {

// The plainest comes first. The others give a thread to any work, however small.
template <class Body>
void forEachCpuUse(Body body) {
  const CpuUse usual = cpuUse();
  for (const CpuUse use : {CpuUse{1, false}, CpuUse{1, true}, CpuUse{3, true, 1}, CpuUse{7, false, 1}}) {
    SCOPED_TRACE(concat(counted(use.threads, "thread"), use.avx2 ? " with AVX2" : " without AVX2"));
    cpuUse() = use;
    body();
  }
  cpuUse() = usual;
}

}  // namespace assay::math
