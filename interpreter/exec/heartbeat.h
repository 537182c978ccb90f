// By which a signal handler can tell that the process is still in the same run.
#pragma once

#include <atomic>
#include <cstdint>

namespace assay {

inline std::atomic<uint64_t> runsStarted = 0;

}  // namespace assay
