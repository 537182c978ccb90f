// Runs both functions on a trial for the search's own sake, and tells what it saw inside them.
#pragma once

#include "harness/inputs/insight.h"
#include "harness/inputs/sides.h"

namespace assay {

// Each array is by function.
class Scout {
 public:
  struct Orders {
    std::array<Probe::Limits, 2> limits;
    std::array<std::vector<Watch>, 2> watches;
    bool wantsSigns = false;
  };
  struct Report {
    std::optional<ErrorKind> error;  // of BEFORE; then there is no more
    std::array<Sides, 2> sides;
    std::optional<Insight::Signs> signs;
    int64_t work = 0;
  };

  Scout(std::array<Probe, 2>& probes, const std::array<std::vector<Boundary>, 2>& boundaries);

  Report run(const Tensors& leaves, const Orders& orders);
  // What its runs have added to the probes' work.
  int64_t work() const { return work_; }

 private:
  std::optional<Error> run(size_t side, const Tensors& leaves, const Orders& orders, Report& report);

  std::array<Probe, 2>& probes_;
  std::array<SideCounter, 2> counters_;
  Insight insight_;
  int64_t work_ = 0;
};

}  // namespace assay
