// A conversion's layers in words.
#pragma once

#include "reports/result.h"

namespace assay::reports {

// One line, for a comparison that ended in this status.
std::string conversionReason(const Conversion& conversion, Status status);

// Adds the figures to a result that has its status. The layers get a table if the figures are of the user's samples.
void recordConversion(const Conversion& conversion, CaseResult& result);

}  // namespace assay::reports
