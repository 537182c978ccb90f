// How the loops use the processor: its cores and its wider vectors. No result depends on either.
#pragma once

#include <cstdint>
#include <functional>

namespace assay::math {

// For the whole process.
struct CpuUse {
  int64_t threads = 0;  // one for each core
  bool avx2 = true;     // if the processor has it
  // The least work for a thread, which takes several times as long as starting one.
  int64_t productsPerThread = 1 << 24;
};
CpuUse& cpuUse();

// The cores that this process may run on.
int64_t coreCount();

// Calls `run` on ranges that together are [0, count), side by side if the items, of `products` multiplications each,
// repay starting threads. The threads end with the call, so a process can fork at any other time.
void inParallel(int64_t count, int64_t products, const std::function<void(int64_t first, int64_t end)>& run);

inline constexpr int64_t kVectorBytes = 32;
template <class T>
inline constexpr int64_t kLanes = kVectorBytes / sizeof(T);
template <class T, int64_t Lanes = kLanes<T>>
using Vector [[gnu::vector_size(Lanes * sizeof(T))]] = T;

#ifdef __x86_64__
template <auto Loop, class... Arguments>
[[gnu::target("avx2")]] void runWithAvx2(const Arguments&... arguments) {
  Loop(arguments...);
}
#endif

// The loop must be always_inline: it becomes part of a caller that is compiled for AVX2, and of one that is not.
template <auto Loop, class... Arguments>
void runVectorized(const Arguments&... arguments) {
#ifdef __x86_64__
  if (cpuUse().avx2 && __builtin_cpu_supports("avx2")) return runWithAvx2<Loop>(arguments...);
#endif
  Loop(arguments...);
}

}  // namespace assay::math
