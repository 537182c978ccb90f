#include "harness/reduce/runs.h"

#include <algorithm>
#include <bit>

namespace assay {

void removeRuns(const std::function<bool()>& hasBudget, const std::function<size_t()>& count,
                const std::function<void(size_t, size_t)>& remove) {
  for (size_t length = std::bit_floor(count()); length > 0; length /= 2) {
    for (size_t end = count(); end > 0 && hasBudget();) {
      const size_t begin = end - std::min(end, length);
      remove(begin, end);
      end = std::min(begin, count());
    }
  }
}

}  // namespace assay
