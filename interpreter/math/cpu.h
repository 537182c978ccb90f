// How the loops use the processor: its cores and its wider vectors. No result depends on either.
#pragma once

#include <cstdint>
#include <functional>

namespace assay::math {

enum class Vectors : uint8_t { portable, avx2, avx512 };

// For the whole process.
struct CpuUse {
  int64_t threads = 0;               // one for each core
  Vectors widest = Vectors::avx512;  // if the processor has them
  // The least work for a thread, which takes several times as long as starting one.
  int64_t productsPerThread = 1 << 24;
  // Elementwise ops on tensors of this size run together, and loops of this many trips may run on bare words.
  int64_t leastChained = 1 << 12;
  int64_t leastTrips = 4;
};
CpuUse& cpuUse();

// The widest that the processor has and cpuUse allows.
Vectors vectorsInUse();

// The cores that this process may run on.
int64_t coreCount();

// How many threads this one may share its work among.
int64_t threadsAtHand();

// Calls `run` with each number below `parts`, side by side. They share out this thread's threads. All end with the
// call, so a process can fork at any other time.
void sideBySide(int64_t parts, const std::function<void(int64_t part)>& run);

// Calls `run` on ranges that together are [0, count), side by side if the items, of `products` multiplications each,
// repay starting threads.
void inParallel(int64_t count, int64_t products, const std::function<void(int64_t first, int64_t end)>& run);

inline constexpr int64_t kVectorBytes = 32;
inline constexpr int64_t kWidestVectorBytes = 64;
template <class T, int64_t Bytes = kVectorBytes>
inline constexpr int64_t kLanes = Bytes / sizeof(T);
template <class T, int64_t Lanes = kLanes<T>>
using Vector [[gnu::vector_size(Lanes * sizeof(T))]] = T;

#ifdef __x86_64__
template <auto Loop, class... Arguments>
[[gnu::target("avx2")]] auto runWithAvx2(const Arguments&... arguments) {
  return Loop(arguments...);
}

template <auto Loop, class... Arguments>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] auto runWithAvx512(const Arguments&... arguments) {
  return Loop(arguments...);
}
#endif

// A loop must be always_inline: it becomes part of one caller for each kind of vectors. `WidestLoop` takes its place
// under AVX-512.
template <auto Loop, auto WidestLoop = Loop, class... Arguments>
auto runVectorized(const Arguments&... arguments) {
#ifdef __x86_64__
  const Vectors vectors = vectorsInUse();
  if (vectors == Vectors::avx512) return runWithAvx512<WidestLoop>(arguments...);
  if (vectors == Vectors::avx2) return runWithAvx2<Loop>(arguments...);
#endif
  return Loop(arguments...);
}

}  // namespace assay::math
