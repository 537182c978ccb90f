// The table of ops and the trace of a run's shapes, as they are written out.
#pragma once

#include "checkers/shape_trace.h"
#include "interpreter/exec/registry.h"

namespace assay::reports {

// A line for each op, by name.
std::string opsText(const Registry& registry);
std::string opsToJson(const Registry& registry);

std::string traceToJson(const std::vector<ValueTrace>& traces);

}  // namespace assay::reports
