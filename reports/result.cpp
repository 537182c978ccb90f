#include "reports/result.h"

#include <algorithm>

namespace assay::reports {

std::string_view statusName(Status status) { return kStatusNames[static_cast<size_t>(status)]; }

std::optional<Status> statusNamed(std::string_view name) {
  const auto* found = std::ranges::find(kStatusNames, name);
  if (found == kStatusNames.end()) return std::nullopt;
  return static_cast<Status>(found - kStatusNames.begin());
}

std::array<int64_t, kStatusNames.size()> Report::counts() const {
  std::array<int64_t, kStatusNames.size()> counts{};
  for (const CaseResult& result : cases) ++counts[static_cast<size_t>(result.status)];
  return counts;
}

void Report::sortCases() { std::ranges::sort(cases, {}, &CaseResult::id); }

}  // namespace assay::reports
