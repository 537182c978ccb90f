// Reports as JUnit XML, which CI services show.
#pragma once

#include "reports/result.h"

namespace assay::reports {

// A case is red exactly when it makes the run fail: with a baseline, an expected failure shows as skipped.
std::string reportToJunit(const Report& report);

}  // namespace assay::reports
