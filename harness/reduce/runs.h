// The order in which a reduction offers to remove parts of a list.
#pragma once

#include <cstddef>
#include <functional>

namespace assay {

// Calls `remove` with ever shorter runs of the `count()` items, the last run first.
void removeRuns(const std::function<bool()>& hasBudget, const std::function<size_t()>& count,
                const std::function<void(size_t, size_t)>& remove);

}  // namespace assay
