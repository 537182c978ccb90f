#include "interpreter/math/cpu.h"

#include <algorithm>
#include <future>
#include <utility>
#include <vector>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Threading.h>

namespace assay::math {
namespace {

// Inside a part, its share of the threads.
thread_local int64_t threadsLeft = 0;

Vectors widestOfProcessor() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    return Vectors::avx512;
  if (__builtin_cpu_supports("avx2")) return Vectors::avx2;
#endif
  return Vectors::portable;
}

}  // namespace

CpuUse& cpuUse() {
  static CpuUse use;
  return use;
}

Vectors vectorsInUse() { return std::min(cpuUse().widest, widestOfProcessor()); }

int64_t coreCount() {
  static const int64_t kCores = llvm::hardware_concurrency().compute_thread_count();
  return kCores;
}

int64_t threadsAtHand() {
  return threadsLeft > 0 ? threadsLeft : cpuUse().threads > 0 ? cpuUse().threads : coreCount();
}

void sideBySide(int64_t parts, const std::function<void(int64_t part)>& run) {
  const auto runPart = [&, share = std::max<int64_t>(threadsAtHand() / parts, 1)](int64_t part) {
    const llvm::scope_exit restore([outer = std::exchange(threadsLeft, share)] { threadsLeft = outer; });
    run(part);
  };
  // A new thread inherits the floating-point mode. A part that gets no thread runs on this one.
  std::vector<std::future<void>> others;
  for (int64_t part = 1; part < parts; ++part) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, runPart, part));
  }
  runPart(0);
  for (std::future<void>& other : others) other.get();
}

void inParallel(int64_t count, int64_t products, const std::function<void(int64_t first, int64_t end)>& run) {
  const uint64_t work = llvm::SaturatingMultiply<uint64_t>(count, products);
  const auto worthwhile = static_cast<int64_t>(work / cpuUse().productsPerThread);
  if (worthwhile < 2) return run(0, count);
  const int64_t parts = std::min({threadsAtHand(), count, worthwhile});
  sideBySide(parts, [&](int64_t part) { run(count * part / parts, count * (part + 1) / parts); });
}

}  // namespace assay::math
