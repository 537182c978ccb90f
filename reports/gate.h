// Whether a run is green. The exit code, JUnit and the page all ask here.
#pragma once

#include <string>

#include "reports/baseline.h"

namespace assay::reports {

// Whether the case turns the gate red.
bool isRed(const CaseResult& result);

// Adds what is wrong with the run as a whole to its faults. A baseline must have been compared with it.
void judgeRun(Report& report, const Baseline* baseline);

bool isGreen(const Report& report);

// How a case that does not pass goes wrong, without what differs from one run or machine to the next.
std::string mannerOf(const CaseResult& result);

}  // namespace assay::reports
