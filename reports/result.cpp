#include "reports/result.h"

#include <algorithm>
#include <numeric>
#include <utility>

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

void CaseResult::setKind(FindingKind kind) {
  Finding changed = *finding;
  changed.kind = kind;
  setFinding(std::move(changed));
}

// Each case is moved once, along the cycles of the order.
void Report::sortCases() {
  std::vector<size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) -> const std::string& { return cases[i].id; });
  for (size_t first = 0; first < order.size(); ++first) {
    if (order[first] == first) continue;
    CaseResult held = std::move(cases[first]);
    size_t to = first;
    for (; order[to] != first; to = std::exchange(order[to], to)) cases[to] = std::move(cases[order[to]]);
    cases[to] = std::move(held);
    order[to] = to;
  }
}

}  // namespace assay::reports
