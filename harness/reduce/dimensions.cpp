#include "harness/reduce/dimensions.h"

#include <algorithm>
#include <set>

#include "harness/inputs/flow.h"
#include "harness/reduce/refit.h"
#include "interpreter/math/movement.h"
#include "interpreter/rewrite/slice.h"

namespace assay {
namespace {

// One axis of each dimension that the program sets, in a leaf or an op, instead of deriving it.
std::vector<std::pair<ir::Value, size_t>> freeAxes(const Specimen& specimen, const Extents& extents) {
  std::vector<ir::Value> values = specimen.leaves();
  for (const ir::Op op : specimen.ops()) {
    if (choosesShape(op, specimen)) values.push_back(op.results()[0]);
  }
  std::vector<std::pair<ir::Value, size_t>> axes;
  std::set<size_t> seen;
  for (const ir::Value value : values) {
    const Shape shape = extents.original(value);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] > 1 && seen.insert(extents.dimension(value, axis)).second) axes.emplace_back(value, axis);
    }
  }
  return axes;
}

// Returns the extent that is left.
int64_t shrink(ReductionSearch& search, const Extents& extents, ir::Value value, size_t axis) {
  const std::shared_ptr<const Specimen> base = search.hold();
  Shape shape = extents.original(value);
  const auto change = [&](Candidate& candidate, int64_t smaller) {
    Extents plan = extents;
    shape[axis] = smaller;
    plan.limit(value, shape);
    settlePlan(plan, *base, search.bounded());
    applyPlan(plan, *base, candidate);
  };
  return search.attemptLeast("shrink a dimension", *base, shape[axis], change);
}

}  // namespace

void applyPlan(const Extents& extents, const Specimen& specimen, Candidate& candidate) {
  for (const ir::Op op : specimen.ops()) refit(op, extents, specimen, candidate);
  const std::vector<ir::Value> leaves = specimen.leaves();
  for (const ir::Value value : extents.values()) {
    const Shape shape = extents.planned(value);
    if (shape == extents.original(value)) continue;
    if (std::ranges::count(leaves, value) > 0) {
      candidate.setValue(value, math::slice(specimen.traced(value), Ints(shape.size()), shape));
    } else if (const ir::Op op = value.definingOp(); op && isConstant(op)) {
      // It did not run, so it has no traced value.
      candidate.setValue(value, math::slice(op.attribute("value").as<Tensor>(), Ints(shape.size()), shape));
    }
    candidate.draft.setShape(value, shape);
  }
}

void settlePlan(Extents& extents, const Specimen& specimen, const RunOptions& options) {
  const auto isSettledBy = [&](const auto& step) {
    const int64_t before = extents.changes();
    step();
    return extents.changes() == before;
  };
  const auto followOps = [&] {
    for (const ir::Op op : specimen.ops()) constrain(op, extents);
  };
  const auto followRun = [&] {
    Candidate candidate(specimen);
    applyPlan(extents, specimen, candidate);
    // StableHLO's ops would refuse a result type that is out of date before they ran.
    for (const ir::Value value : extents.values()) {
      if (const ir::Op op = value.definingOp(); op && !isConstant(op) && !readsResultType(op))
        candidate.draft.setShape(value, Shape(extents.original(value).size(), kDynamic));
    }
    const Trace trace = candidate.run(options);
    for (const ir::Value value : extents.values()) {
      if (const Tensor seen = trace.traced(candidate.draft.counterpart(value))) extents.limit(value, seen.shape());
    }
  };
  for (bool isSettled = false; !isSettled;) isSettled = isSettledBy(followOps) && isSettledBy(followRun);
}

void shrinkDimensions(ReductionSearch& search) {
  for (const Ties ties : {Ties::everywhere, Ties::withinOps, Ties::byPosition, Ties::controlFlow}) {
    for (size_t i = 0; search.hasBudget();) {
      const Extents extents(search.best(), ties);
      const std::vector<std::pair<ir::Value, size_t>> axes = freeAxes(search.best(), extents);
      if (i >= axes.size()) break;
      // One that has become 1 is no longer counted.
      if (shrink(search, extents, axes[i].first, axes[i].second) > 1) ++i;
    }
  }
}

}  // namespace assay
