// A report as one page that needs no other file.
#pragma once

#include "reports/result.h"

namespace assay::reports {

std::string reportToHtml(const Report& report);

}  // namespace assay::reports
