// A stack with room for the deepest calls, brackets and ranks that the limits can allow.
#pragma once

#include <cstdint>
#include <functional>

namespace assay {

inline constexpr int64_t kMostCallDepth = 50'000;
inline constexpr int64_t kMostNesting = 20'000;
inline constexpr int64_t kMostRank = 2'000;

// Calls `work` on such a stack, in the same thread. What it throws comes out here.
void onLargeStack(const std::function<void()>& work);

}  // namespace assay
