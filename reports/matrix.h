// Several backends' results for the same cases, side by side.
#pragma once

#include "reports/result.h"

namespace assay::reports {

// One report of all their cases. Each case names its backend, and its id gains that name and a colon in front.
Report combineBackends(std::vector<Report> reports);

// Whether the report was made by combineBackends.
bool isMatrix(const Report& report);

// Tables with a column for each backend: its totals, its passes by op, and the cases that not all of them pass.
std::string matrixText(const Report& report);
// The same tables as a page that needs no other file.
std::string matrixHtml(const Report& report);

}  // namespace assay::reports
