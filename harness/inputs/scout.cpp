#include "harness/inputs/scout.h"

#include <algorithm>

namespace assay {

Scout::Scout(std::array<Probe, 2>& probes, const std::array<std::vector<Boundary>, 2>& boundaries)
    : probes_(probes),
      counters_{SideCounter(probes[0].flow(), boundaries[0]), SideCounter(probes[1].flow(), boundaries[1])},
      insight_(probes[0].flow(), probes[1].flow()) {}

Scout::Report Scout::run(const Tensors& leaves, const Orders& orders) {
  Report report;
  if (const std::optional<Error> error = run(0, leaves, orders, report))
    return {.error = error->kind, .work = report.work};
  const bool isWatched = std::ranges::any_of(orders.watches[1], [](Watch watch) { return watch != Watch::none; });
  if (isWatched || insight_.hasTwins()) run(1, leaves, orders, report);
  if (!orders.wantsSigns) return report;
  report.signs = insight_.signs();
  report.work += report.signs->work;
  return report;
}

std::optional<Error> Scout::run(size_t side, const Tensors& leaves, const Orders& orders, Report& report) {
  Probe& probe = probes_[side];
  probe.limits() = orders.limits[side];
  counters_[side].begin(orders.watches[side]);
  std::optional<Error> error = probe.run(leaves, insight_.listener(side, counters_[side]));
  report.sides[side] = counters_[side].end();
  report.work += probe.lastWork();
  work_ += probe.lastWork();
  return error;
}

}  // namespace assay
